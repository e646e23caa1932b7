//===- ImplementationFile.cpp - Reads --implementation --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ImplementationFile.h"

#include "bench/CodeGen/CodeGen.h"
#include "mlir/Target/LLVMIR/TypeFromLLVM.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/InterfaceStub/ELFObjHandler.h"
#include "llvm/InterfaceStub/IFSStub.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace bench;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::MemoryBufferRef;
using llvm::StringRef;

static constexpr size_t kMaxListedSymbols = 5;

Error bench::makeMissingInterfaceError(
    StringRef entry, llvm::ArrayRef<std::string> definedNames) {
  std::string symbol = (kCInterfacePrefix + entry).str();
  std::string message = "the file does not export a function '" + symbol + "'";
  std::vector<std::string> interfaces;
  for (StringRef name : definedNames) {
    if (name.starts_with("_Z") && name.contains(symbol))
      return createStringError(message + "\nnote: it has the C++ symbol '" +
                               name + "'; declare it extern \"C\"");
    if (name.starts_with(kCInterfacePrefix) &&
        interfaces.size() < kMaxListedSymbols)
      interfaces.push_back(name.str());
  }
  if (!interfaces.empty())
    message += "\nnote: it exports " + llvm::join(interfaces, ", ") +
               "; the name must match the model's entry function";
  else if (llvm::is_contained(definedNames, entry))
    message += "\nnote: it exports '" + entry.str() +
               "'; to add the C interface, run llvm-request-c-wrappers before "
               "convert-func-to-llvm";
  return createStringError(message);
}

Expected<bool> bench::isNativeImplementation(MemoryBufferRef file) {
  StringRef bytes = file.getBuffer();
  StringRef extension = llvm::sys::path::extension(file.getBufferIdentifier());
  llvm::file_magic magic = llvm::identify_magic(bytes);
  if (bytes.starts_with("\177ELF") || magic == llvm::file_magic::bitcode ||
      extension == ".ll")
    return true;
  if (llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".s"}, extension))
    return createStringError("this is a source file; compile it first, as in "
                             "`cc -O3 -march=native -fPIC -c`");
  if (magic == llvm::file_magic::archive ||
      llvm::is_contained({".o", ".so", ".bc"}, extension))
    return createStringError("expected LLVM-dialect MLIR, LLVM IR, an ELF "
                             "object or an ELF shared library");
  return extension != ".mlir" &&
         llvm::Regex("^define .*@", llvm::Regex::Newline).match(bytes);
}

static Error checkArchitecture(llvm::Triple::ArchType architecture,
                               const Target &target) {
  llvm::Triple triple(target.getTriple());
  if (architecture == triple.getArch() ||
      (architecture == llvm::Triple::arm && triple.isThumb()))
    return Error::success();
  return createStringError("the file is for " +
                           llvm::Triple::getArchTypeName(architecture) +
                           ", but the target is " + triple.getArchName());
}

/// Compiles the LLVM IR in `file` into `implementation`.
static Error compileLlvmIr(MemoryBufferRef file, StringRef entry,
                           const Target &target, mlir::MLIRContext &context,
                           NativeImplementation &implementation) {
  StringRef text = file.getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  llvm::LLVMContext llvmContext;
  llvm::SMDiagnostic diagnostic;
  // The lexer needs a null terminator, which a copy has.
  std::unique_ptr<llvm::Module> module = llvm::parseIR(
      *llvm::MemoryBuffer::getMemBufferCopy(text, file.getBufferIdentifier()),
      diagnostic, llvmContext);
  std::string message;
  llvm::raw_string_ostream messageStream(message);
  if (!module && diagnostic.getLineNo() > 0)
    messageStream << "line " << diagnostic.getLineNo() << ": ";
  if (!module || llvm::verifyModule(*module, &messageStream))
    return createStringError("invalid LLVM IR: " + StringRef(message) +
                             diagnostic.getMessage());
  if (!module->getTargetTriple().empty())
    if (Error error =
            checkArchitecture(module->getTargetTriple().getArch(), target))
      return error;

  mlir::LLVM::TypeFromLLVMIRTranslator translator(context);
  auto getType = [&](const llvm::Twine &name) -> mlir::LLVM::LLVMFunctionType {
    llvm::Function *function = module->getFunction(name.str());
    if (!function || function->isDeclaration())
      return nullptr;
    return cast<mlir::LLVM::LLVMFunctionType>(
        translator.translateType(function->getFunctionType()));
  };
  implementation.interfaceType = getType(kCInterfacePrefix + entry);
  implementation.loweredType = getType(entry);

  std::unique_ptr<llvm::TargetMachine> machine = target.createMachine();
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  StringRef otherCpu;
  for (llvm::Function &function : *module) {
    if (function.isDeclaration())
      continue;
    // The model's functions have this alignment too.
    function.setAlignment(
        std::max(function.getAlign().valueOrOne(), llvm::Align(64)));
    if (!function.hasFnAttribute("target-cpu"))
      function.addFnAttr("target-cpu", machine->getTargetCPU());
    if (StringRef cpu =
            function.getFnAttribute("target-cpu").getValueAsString();
        cpu != target.getCpu())
      otherCpu = cpu;
  }
  if (!otherCpu.empty())
    implementation.notes.push_back("the implementation's target-cpu is " +
                                   otherCpu.str() + ", not " + target.getCpu());
  if (llvm::any_of(*module, std::mem_fn(&llvm::Function::hasOptNone)))
    implementation.notes.emplace_back(
        "the implementation has optnone functions, which are not optimized; "
        "clang adds the attribute at -O0");

  optimizeModule(*module, *machine);
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream os(object);
  writeModule(*module, *machine, CodeFormat::Object, os);
  implementation.object = object.str();
  return Error::success();
}

static Error createImportStub(const llvm::object::ELFObjectFileBase &library,
                              NativeImplementation &implementation) {
  llvm::SmallString<128> path;
  if (!llvm::sys::fs::is_regular_file(library.getFileName()) ||
      llvm::sys::fs::real_path(library.getFileName(), path))
    return createStringError("a shared library must be a regular file");
  Expected<TempFile> file = TempFile::create("so");
  if (!file)
    return file.takeError();
  llvm::ifs::IFSStub stub;
  stub.SoName = path.str().str();
  stub.Target.Arch = library.getEMachine();
  stub.Target.BitWidth = library.is64Bit() ? llvm::ifs::IFSBitWidthType::IFS64
                                           : llvm::ifs::IFSBitWidthType::IFS32;
  stub.Target.Endianness = llvm::ifs::IFSEndiannessType::Little;
  return llvm::ifs::writeBinaryStub(
      implementation.importStub.emplace(std::move(*file)).getPath(), stub);
}

/// Returns whether the linker or the dynamic loader defines `name`.
static bool isProvidedByLinker(StringRef name) {
  return llvm::is_contained({"_GLOBAL_OFFSET_TABLE_", "__dso_handle",
                             "__tls_get_addr", "__stack_chk_guard"},
                            name);
}

Expected<NativeImplementation>
bench::loadNativeImplementation(MemoryBufferRef file, StringRef entry,
                                const Target &target,
                                mlir::MLIRContext &context) {
  using llvm::object::SymbolRef;
  NativeImplementation implementation;
  if (!file.getBuffer().starts_with("\177ELF")) {
    if (Error error =
            compileLlvmIr(file, entry, target, context, implementation))
      return error;
    file = {implementation.object, file.getBufferIdentifier()};
  }
  auto parsed = llvm::object::ObjectFile::createELFObjectFile(file);
  if (!parsed)
    return parsed.takeError();
  const auto &elf = cast<llvm::object::ELFObjectFileBase>(**parsed);
  if (Error error = checkArchitecture(elf.getArch(), target))
    return error;

  bool isObject = elf.isRelocatableObject();
  std::vector<std::string> definedNames;
  for (llvm::object::ELFSymbolRef symbol :
       isObject ? elf.symbols() : elf.getDynamicSymbolIterators()) {
    StringRef name;
    uint32_t flags = 0;
    if (Error error = joinErrors(symbol.getName().moveInto(name),
                                 symbol.getFlags().moveInto(flags)))
      return error;
    if (!(flags & SymbolRef::SF_Global))
      continue;
    if (!(flags & SymbolRef::SF_Undefined)) {
      if (symbol.getELFType() != llvm::ELF::STT_OBJECT)
        definedNames.push_back(name.str());
    } else if (isObject && !(flags & SymbolRef::SF_Weak) &&
               !isProvidedByLinker(name)) {
      implementation.undefinedSymbols.push_back(name.str());
    }
  }
  if (!llvm::is_contained(definedNames, (kCInterfacePrefix + entry).str()))
    return makeMissingInterfaceError(entry, definedNames);
  if (isObject)
    implementation.object = file.getBuffer().str();
  else if (Error error = createImportStub(elf, implementation))
    return error;
  return implementation;
}
