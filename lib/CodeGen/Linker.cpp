//===- Linker.cpp - Links a kernel library --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/CodeGen/Linker.h"

#include "WeightSegment.h"
#include "bench/CodeGen/LibraryDigest.h"
#include "bench/Support/Cache.h"
#include "bench/Support/LoadedObjects.h"
#include "bench/Support/Subprocess.h"
#include "bench/Support/TempFile.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

/// Returns the paths of `--shared-libs` and then of the system libraries, which
/// are those of this process, or those in a foreign runner's directory. Without
/// linking against them, glibc would bind each unversioned symbol to its oldest
/// version, and the oldest `memcpy` and `expf` are slower.
static std::vector<std::string>
getLibraries(const bench::TargetOptions &options) {
  std::vector<std::string> paths;
  for (const std::string &library : options.sharedLibs) {
    SmallString<128> path(library);
    std::ignore = sys::fs::make_absolute(path);
    paths.emplace_back(path);
  }
  if (options.spec.isForeign()) {
    for (StringRef name : {"/libc.so.6", "/libm.so.6", "/libgcc_s.so.1"})
      paths.push_back((sys::path::parent_path(options.runner) + name).str());
    return paths;
  }
  for (const std::string &path : bench::getLoadedObjectPaths()) {
    StringRef name = sys::path::filename(path).split('.').first;
    if (is_contained({"libc", "libm", "libgcc_s"}, name))
      paths.push_back(path);
  }
  return paths;
}

static Error removeDefinedSymbols(StringRef path, StringSet<> &names) {
  auto file = object::ObjectFile::createObjectFile(path);
  if (!file)
    return createFileError(path, file.takeError());
  auto *elf = dyn_cast<object::ELFObjectFileBase>(file->getBinary());
  if (!elf || elf->isRelocatableObject())
    return createStringError("'" + path + "' is not a shared library");
  for (object::ELFSymbolRef symbol : elf->getDynamicSymbolIterators()) {
    StringRef name;
    uint32_t flags = 0;
    if (Error error = joinErrors(symbol.getName().moveInto(name),
                                 symbol.getFlags().moveInto(flags)))
      return createFileError(path, std::move(error));
    if (!(flags & object::SymbolRef::SF_Undefined))
      names.erase(name);
  }
  return Error::success();
}

/// Returns the symbol that the linker must resolve if `op` is a declaration,
/// and otherwise an empty string.
static std::string getImportedName(mlir::Operation &op) {
  auto symbol = dyn_cast<mlir::SymbolOpInterface>(op);
  bool isGlobal = op.getName().getStringRef() == "memref.global";
  // `llvm.func` does not implement `isDeclaration`.
  bool isExternalFunction =
      op.getName().getStringRef() == "llvm.func" && op.getRegion(0).empty();
  if (!symbol ||
      (isGlobal ? op.hasAttr("initial_value")
                : !symbol.isDeclaration() && !isExternalFunction) ||
      symbol.getName().starts_with("llvm."))
    return "";
  return (op.hasAttr("llvm.emit_c_interface") ? "_mlir_ciface_" : "") +
         symbol.getName().str();
}

mlir::LogicalResult bench::checkExternalSymbols(mlir::ModuleOp module,
                                                const TargetOptions &options) {
  StringSet<> missing;
  for (mlir::Operation &op : module.getOps())
    if (std::string name = getImportedName(op); !name.empty())
      missing.insert(name);
  if (missing.empty() && options.sharedLibs.empty())
    return mlir::success();

  std::vector<std::string> libraries = getLibraries(options);
  libraries.push_back(options.runner);
  for (const std::string &path : libraries)
    if (Error error = removeDefinedSymbols(path, missing))
      return mlir::emitError(mlir::UnknownLoc::get(module.getContext()))
             << toString(std::move(error));

  for (mlir::Operation &op : module.getOps()) {
    std::string name = getImportedName(op);
    if (!missing.contains(name))
      continue;
    auto uses = mlir::SymbolTable::getSymbolUses(&op, module);
    mlir::InFlightDiagnostic error =
        mlir::emitError(uses && !uses->empty()
                            ? uses->begin()->getUser()->getLoc()
                            : op.getLoc())
        << "the symbol '" << name << "' is declared, but nothing defines it";
    mlir::Diagnostic &note =
        error.attachNote(mlir::UnknownLoc::get(op.getContext()))
        << "pass its library with --shared-libs";
    if (op.getName().getStringRef() == "func.func")
      note << ", or --stub=" << mlir::SymbolTable::getSymbolName(&op).strref()
           << " to make it do nothing";
  }
  return mlir::success(missing.empty());
}

static Error writeObjects(ArrayRef<std::string> objects, StringRef path) {
  auto members = map_to_vector<0>(objects, [](const std::string &object) {
    return NewArchiveMember(MemoryBufferRef(object, "unit.o"));
  });
  auto archive = writeArchiveToBuffer(members, SymtabWritingMode::NoSymtab,
                                      object::Archive::K_GNU,
                                      /*Deterministic=*/true, /*Thin=*/false);
  if (!archive)
    return archive.takeError();
  return bench::overwriteFile(
      path, [&](raw_ostream &os) { os << (*archive)->getBuffer(); });
}

/// Returns the lld that an archive or a wheel bundles, or else the one that the
/// build found. Its version then matches the LLVM that compiled the objects.
static std::string findLinker() {
  SmallString<128> path(sys::path::parent_path(
      sys::path::parent_path(sys::fs::getMainExecutable("", nullptr))));
  sys::path::append(path, "libexec", "ld.lld");
  return sys::fs::can_execute(path) ? path.str().str() : BENCH_LINKER;
}

/// Returns the digest of everything that determines a library's behavior.
static std::string computeLinkDigest(ArrayRef<std::string> objects,
                                     ArrayRef<bench::Weight> weights,
                                     ArrayRef<std::string> libraries) {
  std::string text = bench::computeObjectDigest(objects);
  raw_string_ostream os(text);
  for (const bench::Weight &weight : weights)
    os << weight.symbol << ' ' << weight.alignment << ' ' << weight.checksum
       << '\n';
  os << join(libraries, "\n");
  return bench::computeHash(text);
}

Error bench::LibraryLinker::start(const TargetOptions &options,
                                  StringRef path) {
  if (process)
    return Error::success();
  Expected<TempFile> logFile = TempFile::create("log");
  if (!logFile)
    return logFile.takeError();
  log.emplace(std::move(*logFile));
  if (pipe2(pipeFds, O_CLOEXEC) != 0)
    return errorCodeToError(errnoAsErrorCode());
  // Without `-m`, lld reads the response file twice, first to find that option.
  const char *emulation =
      options.spec.getTriple().isAArch64() ? "aarch64linux" : "elf_x86_64";
  Expected<Subprocess> spawned = Subprocess::spawn(
      {findLinker(), "-m", emulation, "@/proc/self/fd/0"},
      {.input = pipeFds[0], .output = path.str(), .error = log->getPath()});
  if (!spawned)
    return createStringError("cannot link the kernel library: " +
                             toString(spawned.takeError()));
  process.emplace(std::move(*spawned));
  return Error::success();
}

void bench::LibraryLinker::closePipe() {
  for (int &fd : pipeFds)
    if (fd >= 0)
      close(std::exchange(fd, -1));
}

bench::ProcessStatus
bench::LibraryLinker::finish(ArrayRef<std::string> arguments) {
  // In a response file, a backslash quotes the next character.
  std::string text;
  for (StringRef argument : arguments) {
    for (char character : argument)
      text += isAlnum(character) ? std::string{character}
                                 : std::string{'\\', character};
    text += '\n';
  }
  // After a failed write, lld reports that its arguments are incomplete.
  std::ignore = writeToDescriptor(pipeFds[1], {text});
  closePipe();
  ProcessStatus status = process->wait();
  process.reset();
  return status;
}

Error bench::LibraryLinker::link(ArrayRef<std::string> objects,
                                 ArrayRef<Weight> weights,
                                 const TargetOptions &options, StringRef path,
                                 StringRef importStub) {
  if (Error error = start(options, path))
    return error;
  std::vector<TempFile> files;
  for (StringRef extension : {"a", "ld"}) {
    Expected<TempFile> file = TempFile::create(extension);
    if (!file)
      return file.takeError();
    files.push_back(std::move(*file));
  }
  const std::string &archive = files[0].getPath();
  const std::string &script = files[1].getPath();
  // Linux on AArch64 has pages of up to 64 KiB.
  WeightSegment segment(weights,
                        options.spec.getTriple().isAArch64() ? 65536 : 4096);
  if (Error error = joinErrors(writeObjects(objects, archive),
                               overwriteFile(script, [&](raw_ostream &os) {
                                 segment.printScript(os);
                               })))
    return error;

  // `-z now` prevents lazy binding during the first timed call.
  std::vector<std::string> args{"-shared",        "-Bsymbolic",  "-z", "now",
                                "--eh-frame-hdr", "--as-needed", "-o", "-"};
  // Code starts on a separate page, so that its alignment does not depend on
  // the length of the file names in the manifest.
  append_values(args, "-z", "separate-code");
  append_values(args, "--whole-archive", archive, "-T", script);
  std::vector<std::string> libraries = getLibraries(options);
  // The stub has no symbols, and the library that it stands for may need any of
  // the others.
  if (!importStub.empty()) {
    args.emplace_back("--no-as-needed");
    libraries.push_back(importStub.str());
  }
  args.push_back("--build-id=0x" +
                 computeLinkDigest(objects, weights, libraries));
  size_t userLibraryCount = options.sharedLibs.size();
  for (size_t i = 0; i < userLibraryCount && !options.areLibsPreloaded; ++i)
    append_values(args, "-rpath", sys::path::parent_path(libraries[i]).str());
  append_range(
      args,
      drop_begin(libraries, options.areLibsPreloaded ? userLibraryCount : 0));

  ProcessStatus status = finish(args);
  // lld ignores write errors on standard output. The section headers come last,
  // so a truncated library does not parse.
  if (status.isSuccess() &&
      !errorToBool(object::ObjectFile::createObjectFile(path).takeError()))
    return segment.appendTo(path);
  if (Error error = checkFreeSpace(path.str()))
    return error;
  std::string cause;
  if (status.isSuccess())
    cause = "the linker's output is truncated";
  else if (status.signal)
    cause = "the linker was killed by signal " + std::to_string(status.signal) +
            "\n";
  auto output = log->read();
  if (!output)
    return output.takeError();
  return createStringError("cannot link the kernel library: " + cause +
                           (*output)->getBuffer().rtrim());
}
