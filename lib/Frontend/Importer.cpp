//===- Importer.cpp - Converts other formats and dialects -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The converters are built on other versions of MLIR, so each runs in its own
// process and prints generic syntax. ONNX and .pt2 files first go through the
// Python program in `python/importers`, which prints the torch dialect.
//
//===----------------------------------------------------------------------===//

#include "Importer.h"

#include "ImportedWeights.h"
#include "ToolProcess.h"
#include "bench/Support/TempFile.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <utility>
#include <vector>

using namespace bench;
using llvm::StringLiteral;
using llvm::StringRef;

namespace {
/// Lowers some dialects with either of two programs, which are tried in order.
struct DialectConversion {
  /// The names of the dialects, separated by spaces.
  StringLiteral dialects;
  /// The conversion applies only to a module that contains this string.
  StringLiteral marker;
  /// The arguments of each program, separated by `|`; empty if it has none.
  StringLiteral torchMlirArguments, ireeArguments;
};
} // namespace

#define BENCH_TORCH_PIPELINE(NAME)                                             \
  "--torch-match-quantized-custom-ops|--" NAME "-to-torch-backend-pipeline|"   \
  "--torch-backend-to-linalg-on-tensors-backend-pipeline"

/// A conversion can produce the dialects of those after it.
static constexpr DialectConversion kConversions[] = {
    {"torch", "torch.onnx_meta.", BENCH_TORCH_PIPELINE("torch-onnx"),
     BENCH_TORCH_PIPELINE("torch-onnx")},
    {"torch", "torch.class_type", BENCH_TORCH_PIPELINE("torchscript-module"),
     BENCH_TORCH_PIPELINE("torchscript-module")},
    {"torch", "", BENCH_TORCH_PIPELINE("torchdynamo-export"),
     BENCH_TORCH_PIPELINE("torchdynamo-export")},
    {"stablehlo chlo vhlo", "", "",
     "--iree-stablehlo-input-transformation-pipeline"},
    {"tm_tensor", "", "--tm-tensor-bufferize|--tm-tensor-to-loops",
     "--pass-pipeline=builtin.module(func.func(torch-iree-tm-tensor-to-linalg-"
     "ext))"},
    // Only buffers can be lowered to loops. The analysis of one-shot
    // bufferization does not see the other dialects, so each write needs a
    // copy. That must be a `memref.alloc`: loads from a `to_buffer` fold to the
    // tensor.
    {"iree_linalg_ext", "", "",
     "--pass-pipeline=builtin.module(one-shot-bufferize{dialect-filter="
     "iree_linalg_ext,bufferization copy-before-write allow-unknown-ops},"
     "func.func(iree-linalg-ext-to-loops))"},
};
#undef BENCH_TORCH_PIPELINE

/// The exit status with which `python/importers` reports a missing package.
static constexpr int kMissingPackageStatus = 69;

static std::string getToolDirectory() {
  return llvm::sys::path::parent_path(
             llvm::sys::fs::getMainExecutable("", nullptr))
      .str();
}

/// Returns the path of `name` in `PATH` or beside bench-opt, or an empty
/// string.
static std::string findConverter(StringRef name) {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  if (!path)
    path = llvm::sys::findProgramByName(name, {getToolDirectory()});
  return path ? *path : "";
}

/// Returns the command of `conversion`, or no words if no program is installed.
static std::vector<std::string>
findConversionCommand(const DialectConversion &conversion) {
  for (auto [program, arguments] :
       {std::pair("torch-mlir-opt", conversion.torchMlirArguments),
        std::pair("iree-opt", conversion.ireeArguments)}) {
    std::vector<std::string> command{findConverter(program)};
    if (arguments.empty() || command.front().empty())
      continue;
    for (StringRef argument : llvm::split(arguments, '|'))
      command.push_back(argument.str());
    return command;
  }
  return {};
}

static std::string describeInstallation(StringRef subject, StringRef packages) {
  return llvm::formatv("{0} needs a converter in PATH; install it with `pip "
                       "install {1}`, or with the extra `bench-opt[import]`",
                       subject, packages);
}

std::string bench::describeMissingConverter(StringRef dialect) {
  for (const DialectConversion &conversion : kConversions)
    if (llvm::is_contained(llvm::split(conversion.dialects, ' '), dialect) &&
        findConversionCommand(conversion).empty())
      return describeInstallation(
          dialect.ends_with("hlo") ? "StableHLO"
                                   : ("the " + dialect + " dialect").str(),
          conversion.torchMlirArguments.empty() ? "iree-base-compiler"
                                                : "torch-mlir");
  return "";
}

/// Identifies a build of `program`. pip rewrites a package's scripts whenever
/// it installs another version, although their text stays the same.
static std::string getConverterIdentity(const std::string &program) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(program, status))
    return "";
  return llvm::formatv(
      "{0} {1} {2} {3}\n", program, status.getUniqueID().getFile(),
      status.getSize(),
      status.getLastModificationTime().time_since_epoch().count());
}

/// Returns the Python interpreter that runs the console script at `script`.
static std::string findInterpreter(const std::string &script) {
  if (auto file = llvm::MemoryBuffer::getFile(script)) {
    StringRef line = (*file)->getBuffer().split('\n').first;
    if (line.consume_front("#!") && line.contains("python") &&
        llvm::sys::fs::can_execute(line.trim()))
      return line.trim().str();
  }
  // pip starts a shell instead if the path is long or has spaces, and so do the
  // shims of pyenv. Both have an interpreter in the same directory.
  llvm::SmallString<128> path;
  std::ignore = llvm::sys::fs::real_path(script, path);
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, "python3");
  return llvm::sys::fs::can_execute(path) ? path.str().str()
                                          : findConverter("python3");
}

/// Returns a hash of the files in `paths`, which are separated by null
/// characters. A relative path is in `directory`.
static std::string hashDependencies(StringRef paths, StringRef directory) {
  std::string hashes;
  for (StringRef dependency : llvm::split(paths.rtrim('\0'), '\0')) {
    llvm::SmallString<128> path(dependency);
    llvm::sys::path::make_absolute(directory, path);
    auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
    hashes += file ? computeHash((*file)->getBuffer()) : "missing";
  }
  return computeHash(hashes);
}

Cache &Importer::getCache() {
  return cache ? *cache : cache.emplace(useCache, "import");
}

llvm::Error Importer::makeImportError(const llvm::Twine &cause) const {
  return llvm::createStringError(
      "cannot import " +
      (options.model == "-" ? "<stdin>" : "'" + options.model + "'") + ": " +
      cause);
}

/// The cache has two entries. The first lists the files that the model depends
/// on. The key of the second covers their contents, and it holds the result.
llvm::Expected<std::optional<std::string>>
Importer::runPythonImporter(const std::string &python, StringRef bytes,
                            StringRef formatName) {
  std::vector<TempFile> files;
  for (StringRef extension :
       {StringRef("weights"), StringRef("deps"), formatName}) {
    llvm::Expected<TempFile> file = TempFile::create(extension);
    if (!file)
      return file.takeError();
    files.push_back(std::move(*file));
  }
  TempFile &weightsFile = files[0];
  const TempFile &dependenciesFile = files[1];
  const TempFile &modelCopy = files[2];
  bool isStream = options.sources->getStreams().contains(options.model);
  llvm::SmallString<128> directory(
      isStream ? "" : llvm::sys::path::parent_path(options.model));
  std::ignore = llvm::sys::fs::make_absolute(directory);

  std::string modelKey = python + "\n" + computeHash(bytes);
  auto getResultKey = [&](StringRef dependencies) {
    std::string key = modelKey + hashDependencies(dependencies, directory);
    keyComment = "// weights " + computeHash(key) + "\n";
    return key;
  };
  if (std::optional<std::string> dependencies = getCache().load(modelKey)) {
    std::string entry =
        getCache().load(getResultKey(*dependencies)).value_or("");
    auto [checksum, text] = StringRef(entry).split('\n');
    if (!entry.empty() &&
        getCache().loadFile(checksum, weightsFile.getPath())) {
      setImportedWeights(options, std::move(weightsFile));
      return text.str();
    }
  }

  if (isStream)
    if (llvm::Error error = overwriteFile(
            modelCopy.getPath(), [&](llvm::raw_ostream &os) { os << bytes; }))
      return error;
  llvm::Expected<ToolResult> result = captureTool(
      {python, getToolDirectory() + "/../share/bench-opt/importers",
       formatName.str(), isStream ? modelCopy.getPath() : options.model,
       directory.str().str(), weightsFile.getPath(),
       dependenciesFile.getPath()});
  if (!result)
    return result.takeError();
  if (result->status.exitCode == kMissingPackageStatus) {
    missingPackageLog += result->log;
    return std::nullopt;
  }
  if (llvm::Error error = result->check()) {
    printToolLog(result->log, diagnostics);
    return makeImportError("the importer " + toString(std::move(error)));
  }
  auto dependencies = dependenciesFile.read();
  if (!dependencies)
    return dependencies.takeError();
  if (getCache().isEnabled()) {
    std::string key = getResultKey((*dependencies)->getBuffer());
    getCache().store(modelKey, (*dependencies)->getBuffer());
    if (auto checksum = getCache().storeFile(weightsFile.getPath()))
      getCache().store(key, *checksum + "\n" + result->output);
  }
  setImportedWeights(options, std::move(weightsFile));
  return std::move(result->output);
}

llvm::Expected<std::string> Importer::importFile(StringRef bytes,
                                                 ModelFormat format) {
  if (format == ModelFormat::Zip)
    return makeImportError(
        "it is a zip archive, but not a complete .pt2 archive\nnote: save a "
        "PyTorch model with torch.export.save(torch.export.export(model, "
        "inputs), 'model.pt2')");
  bool isOnnx = format == ModelFormat::Onnx;
  // These scripts only locate the Python environments that have a converter.
  for (StringRef name : {"torch-mlir-import-onnx", "iree-import-onnx"}) {
    std::string script = findConverter(name);
    if (script.empty() || (!isOnnx && name.starts_with("iree")))
      continue;
    std::optional<std::string> text;
    if (llvm::Error error = runPythonImporter(findInterpreter(script), bytes,
                                              isOnnx ? "onnx" : "pt2")
                                .moveInto(text))
      return error;
    if (text)
      return std::move(*text);
  }
  printToolLog(missingPackageLog, diagnostics);
  return makeImportError(
      isOnnx ? describeInstallation("ONNX", "torch-mlir onnx")
             : describeInstallation("a .pt2 archive", "torch-mlir torch"));
}

llvm::Error Importer::lowerDialects(StringRef model,
                                    std::optional<std::string> &text) {
  llvm::StringSet<> names = findDialectNames(text ? *text : model);
  for (const DialectConversion &conversion : kConversions) {
    ToolInput input{text ? *text : model, /*isModel=*/!text};
    auto dialects = llvm::to_vector(llvm::split(conversion.dialects, ' '));
    const StringRef *dialect = llvm::find_if(
        dialects, [&](StringRef name) { return names.contains(name); });
    if (dialect == dialects.end() || !input.bytes.contains(conversion.marker))
      continue;
    std::vector<std::string> command = findConversionCommand(conversion);
    if (command.empty() && detectModelFormat(model) == ModelFormat::Text)
      continue;
    if (command.empty())
      return makeImportError(describeMissingConverter(*dialect));

    std::string commandText = llvm::join(command, " ");
    std::string key =
        llvm::formatv("{0}{1}\n{2} {3}", getConverterIdentity(command.front()),
                      commandText, input.isModel, computeHash(input.bytes));
    std::optional<std::string> output = getCache().load(key);
    if (!output) {
      // A cache hit would omit warnings, so the log is printed only on failure.
      std::string log;
      llvm::raw_string_ostream os(log);
      if (llvm::Error error = transformModule(command, input, options.model,
                                              /*timeoutSeconds=*/0, os)
                                  .moveInto(output)) {
        diagnostics << log;
        return makeImportError("`" + commandText + "` " +
                               toString(std::move(error)));
      }
      getCache().store(key, *output);
    }
    text = std::move(output);
    names = findDialectNames(*text);
  }
  return llvm::Error::success();
}
