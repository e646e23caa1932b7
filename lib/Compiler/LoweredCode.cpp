//===- LoweredCode.cpp - Times code from another compiler -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LoweredCode.h"

#include "bench/Analysis/EntryFunction.h"
#include "bench/Analysis/Globals.h"
#include "bench/Analysis/InputCaseGenerator.h"
#include "bench/Analysis/SourceOps.h"
#include "bench/CodeGen/Linker.h"
#include "bench/Dialect/Bench.h"
#include "bench/Frontend/DialectChecks.h"
#include "bench/Frontend/GeneratedWeights.h"
#include "bench/Pipelines/Passes.h"
#include "bench/Pipelines/Pipelines.h"
#include "bench/Schedule/Script.h"
#include "mlir/Dialect/Affine/IR/AffineMemoryOpInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace bench;

/// Returns whether a loop of branches in `function` accesses single elements or
/// vectors.
static bool hasUnstructuredLoop(FunctionOpInterface function) {
  auto hasAccess = [](Block *block) {
    return llvm::any_of(*block, [](Operation &op) {
      return isa<memref::LoadOp, memref::StoreOp, affine::AffineReadOpInterface,
                 affine::AffineWriteOpInterface>(op) ||
             isa_and_present<vector::VectorDialect>(op.getDialect());
    });
  };
  if (function.isExternal())
    return false;
  for (auto component = llvm::scc_begin(&function.getFunctionBody());
       !component.isAtEnd(); ++component)
    if (component.hasCycle() && llvm::any_of(*component, hasAccess))
      return true;
  return false;
}

/// Returns the definitions of the functions in `file` and its nested modules.
static SmallVector<FunctionOpInterface> listDefinitions(ModuleOp file) {
  SmallVector<FunctionOpInterface> functions;
  file.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (!function.isExternal() && isa<ModuleOp>(function->getParentOp()))
      functions.push_back(function);
    return WalkResult::skip();
  });
  return functions;
}

static FunctionOpInterface findDefinitionIn(ModuleOp file, StringRef name) {
  for (FunctionOpInterface function : listDefinitions(file))
    if (function.getName() == name)
      return function;
  return nullptr;
}

static bool isInLlvmDialect(ModuleOp file) {
  SmallVector<FunctionOpInterface> functions = listDefinitions(file);
  return !functions.empty() &&
         llvm::all_of(functions, llvm::IsaPred<LLVM::LLVMFuncOp>);
}

static bool isLoweredFile(ModuleOp file) {
  return isInLlvmDialect(file) ||
         llvm::any_of(listDefinitions(file), hasUnstructuredLoop);
}

/// Returns whether the inputs of `model` are valid for the first arguments of
/// `lowered`.
static bool acceptsInputsOf(func::FuncOp model, FunctionOpInterface lowered) {
  if (!lowered || lowered.getNumArguments() < model.getNumArguments())
    return false;
  return llvm::all_of(
      llvm::zip_first(model.getArgumentTypes(), lowered.getArgumentTypes()),
      [](auto types) {
        auto [expected, actual] = types;
        return !isUnranked(expected) &&
               getShape(expected) == getShape(actual) &&
               getElementTypeOrSelf(expected) == getElementTypeOrSelf(actual);
      });
}

static bool hasUnregisteredOp(ModuleOp file) {
  return file
      .walk([](Operation *op) {
        return op->isRegistered() ? WalkResult::advance()
                                  : WalkResult::interrupt();
      })
      .wasInterrupted();
}

/// Reduces the module of `function` to its signature and an external call, so
/// that its work counts as unknown.
static void keepOnlySignature(func::FuncOp function) {
  for (Operation &op : llvm::make_early_inc_range(*function->getBlock()))
    if (&op != function) {
      op.dropAllUses();
      op.erase();
    }
  auto locations =
      llvm::map_to_vector(function.getArguments(),
                          [](Value argument) { return argument.getLoc(); });
  outlineFunctionBody(function);
  for (auto [argument, location] :
       llvm::zip(function.getArguments(), locations))
    argument.setLoc(location);
  cast<func::FuncOp>(function->getBlock()->back()).eraseBody();
}

OwningOpRef<ModuleOp> LoweredCode::parseOriginalModel(MLIRContext &context,
                                                      std::string &cause) {
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (cause.empty())
      cause = diagnostic.str();
  });
  // Try the tool's output, the file, and the file as printed by the tool
  // without its passes.
  const std::vector<std::string> &tool = options.frontend.optTool;
  std::vector<std::vector<std::string>> tools{{}};
  if (!tool.empty() && !options.frontend.passPipeline.empty())
    tools.insert(tools.begin(), tool);
  if (tool.size() > 1 && llvm::sys::path::filename(tool[0]).contains("-opt"))
    tools.push_back({tool[0]});
  FrontendOptions frontend = options.frontend;
  for (const std::vector<std::string> &command : tools) {
    frontend.optTool = command;
    if (OwningOpRef<ModuleOp> model = parser.parseModel(frontend);
        model && !isLoweredFile(*model))
      return model;
  }
  return nullptr;
}

LogicalResult LoweredCode::restoreModel(OwningOpRef<ModuleOp> &file) {
  const FrontendOptions &frontend = options.frontend;
  MLIRContext &context = *file->getContext();
  build.passPipeline = StringRef(frontend.passPipeline).trim();
  build.implementation = frontend.implementation;
  bool isLowered =
      (!frontend.optTool.empty() || !frontend.passPipeline.empty()) &&
      isLoweredFile(*file);
  if (!isLowered && frontend.implementation.empty())
    return success();

  bool isLlvm = isInLlvmDialect(*file);
  std::string cause;
  OwningOpRef<ModuleOp> model =
      isLowered ? parseOriginalModel(context, cause) : nullptr;
  if (isLowered && isLlvm && !model)
    return emitError(file->getLoc())
           << "the code is in the LLVM dialect, which has no shapes, and the "
              "model does not give them either: "
           << (cause.empty() ? "it is lowered too" : cause);
  if (model) {
    extractScript(*model);
    tagSourceOps(*model);
  }
  FailureOr<func::FuncOp> function =
      selectEntryFunction(model ? *model : *file, frontend.entry, "--entry");
  if (failed(function))
    return failure();
  for (auto [index, type] : llvm::enumerate(function->getArgumentTypes()))
    if (isUnranked(type))
      unrankedArguments.push_back(index);
  if (!model)
    return success();

  // Code with branches still has shapes, so it can be its own model.
  bool hasUnknownOps =
      !frontend.dialectPlugins.empty() || hasUnregisteredOp(*model);
  if (!isLlvm && (hasUnknownOps ||
                  !acceptsInputsOf(
                      *function, findDefinitionIn(*file, function->getName()))))
    return success();
  if (hasUnknownOps)
    keepOnlySignature(*function);
  loweredFile = std::exchange(file, std::move(model));
  return success();
}

static void replaceContents(ModuleOp module, ModuleOp source) {
  module.getBodyRegion().takeBody(source.getBodyRegion());
}

LogicalResult LoweredCode::replaceModel(func::FuncOp model) {
  auto module = model->getParentOfType<ModuleOp>();
  EntrySpecification &entry = specification.emplace(model);
  entry.unrankedArguments = unrankedArguments;
  for (Operation &op : module.getOps())
    if (isMutableGlobalDefinition(&op))
      mutableGlobal = SymbolTable::getSymbolName(&op).str();
  if (build.density && (loweredFile || !build.implementation.empty()))
    return emitError(entry.location)
           << "sparse arguments cannot be passed to --implementation, or to "
              "code that --pass-pipeline or --opt-tool has lowered; without "
              "these options, bench-opt runs the sparsifier itself";
  // The rounding error is estimated on the model, whose ops can be perturbed.
  if (!loweredFile || !build.implementation.empty() ||
      options.instrument.perturbsRounding)
    return success();

  FunctionOpInterface lowered = findDefinitionIn(*loweredFile, entry.name);
  if (!lowered)
    return emitError(entry.location)
           << "the lowered code has no function @" << entry.name;
  auto loweredModule = lowered->getParentOfType<ModuleOp>();
  for (NamedAttribute attribute : loweredModule->getDiscardableAttrs())
    module->setAttr(attribute.getName(), attribute.getValue());
  replaceContents(module, loweredModule);
  if (isa<LLVM::LLVMFuncOp>(lowered))
    return success();

  for (auto [index, input] : llvm::enumerate(entry.inputs))
    lowered.setArgAttr(index, kInputAttr, input);
  PreparePipelineOptions prepareOptions;
  prepareOptions.entry = entry.name;
  prepareOptions.preproc = options.instrument.preproc;
  prepareOptions.stubs = options.frontend.stubs;
  ToLinalgPipelineOptions linalgOptions;
  linalgOptions.gpu = options.target.isForGpu();
  return failure(
      failed(runner.run(module, populatePreparePipeline, prepareOptions)) ||
      failed(checkDialectsAreKnown(module)) ||
      failed(runner.run(module, populateToLinalgPipeline, linalgOptions)) ||
      failed(generateMissingWeights(module, options.input.seed)));
}

bool LoweredCode::needsAdapter(ModuleOp module) const {
  return !build.implementation.empty() ||
         (specification &&
          module.lookupSymbol<LLVM::LLVMFuncOp>(specification->name));
}

LogicalResult LoweredCode::checkOptions(MLIRContext *context) const {
  StringRef subject = build.implementation.empty()
                          ? "code that is lowered to the LLVM dialect"
                          : "--implementation";
  auto emitConflict = [&](const Twine &conflict) {
    return emitError(UnknownLoc::get(context))
           << subject << " cannot be combined with " << conflict;
  };
  if (options.target.isForGpu())
    return emitConflict("--device=cuda");
  if (!options.instrument.preproc.empty())
    return emitConflict("--preproc");
  if (options.instrument.countsBuffers)
    return emitConflict("--max-allocs or --max-copies");
  if (loweredFile && !options.frontend.stubs.empty())
    return emitConflict("--stub");
  if (!mutableGlobal.empty())
    return emitConflict("the mutable global @" + mutableGlobal +
                        ", which could not be restored or checked; pass the "
                        "state as an argument");
  return success();
}

/// Moves the function `entry` out of the way of its adapter.
static void renameLoweredEntry(ModuleOp module, StringRef entry) {
  SymbolTable symbols(module);
  if (Operation *function = symbols.lookup(entry))
    (void)symbols.rename(function, (entry + ".lowered").str());
  // The interfaces exist already, and the linker would look for others.
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    function->removeAttr("llvm.emit_c_interface");
}

LogicalResult LoweredCode::loadImplementation(ModuleOp module) {
  const std::string &path = build.implementation;
  const std::string &entry = specification->name;
  std::string symbol = kCInterfacePrefix.str() + entry;
  MLIRContext *context = module.getContext();
  Location location = FileLineColLoc::get(context, path, 0, 0);
  auto emitFileError = [&](llvm::Error error) {
    return emitError(location) << toString(std::move(error));
  };
  auto file = options.frontend.sources->read(path);
  if (!file)
    return emitError(location)
           << "cannot read the implementation: " << file.getError().message();
  llvm::MemoryBufferRef buffer((*file)->getBuffer(), path);
  llvm::Expected<bool> isNative = isNativeImplementation(buffer);
  if (!isNative)
    return emitFileError(isNative.takeError());

  if (*isNative) {
    auto loaded = loadNativeImplementation(buffer, entry, target, *context);
    if (!loaded)
      return emitFileError(loaded.takeError());
    native.emplace(std::move(*loaded));
    llvm::append_range(build.notes, native->notes);
    module.getBody()->clear();
    auto builder = OpBuilder::atBlockEnd(module.getBody());
    auto callee = LLVM::LLVMFuncOp::create(
        builder, location, symbol,
        native->interfaceType
            ? native->interfaceType
            : LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), {},
                                          /*isVarArg=*/true));
    return createAdaptedEntry(*specification, callee, native->loweredType,
                              /*isCInterface=*/true);
  }

  OwningOpRef<ModuleOp> code = parser.parse(path);
  if (!code)
    return failure();
  auto callee = dyn_cast_if_present<LLVM::LLVMFuncOp>(
      findDefinitionIn(*code, symbol).getOperation());
  if (!callee && !isInLlvmDialect(*code))
    return emitError(location)
           << "the file has no llvm.func @" << symbol
           << "; lower it to the LLVM dialect, or compare two models with "
              "--baseline";
  if (!callee)
    return emitFileError(makeMissingInterfaceError(
        entry, llvm::map_to_vector(listDefinitions(*code), [](auto function) {
          return function.getName().str();
        })));
  replaceContents(module, callee->getParentOfType<ModuleOp>());
  auto lowered = module.lookupSymbol<LLVM::LLVMFuncOp>(entry);
  renameLoweredEntry(module, entry);
  return createAdaptedEntry(*specification, callee,
                            lowered ? lowered.getFunctionType() : nullptr,
                            /*isCInterface=*/true);
}

LogicalResult LoweredCode::adaptLoweredEntry(ModuleOp module) {
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(specification->name);
  renameLoweredEntry(module, specification->name);
  return createAdaptedEntry(*specification, callee, callee.getFunctionType(),
                            /*isCInterface=*/false);
}

/// Returns a note if `module` allocates more buffers than the new results of
/// `entry`, and frees none.
static std::optional<std::string>
describeLeak(ModuleOp module, const EntrySpecification &entry) {
  size_t resultCount = 0;
  for (auto [type, tiedArgument] :
       llvm::zip(entry.type.getResults(), entry.tiedArguments))
    resultCount += isa<MemRefType>(type) && !tiedArgument;
  size_t allocationCount = 0;
  bool hasDeallocation = false;
  module.walk([&](LLVM::CallOp call) {
    StringRef callee = call.getCallee().value_or("");
    allocationCount += callee == "malloc" || callee == "aligned_alloc";
    hasDeallocation |= callee == "free";
  });
  if (hasDeallocation || allocationCount <= resultCount)
    return std::nullopt;
  return "the lowered code frees none of its temporary buffers, so its time "
         "includes page faults; add buffer-deallocation-pipeline";
}

LogicalResult LoweredCode::adaptEntry(ModuleOp module) {
  bool isImplementation = !build.implementation.empty();
  module.getContext()->loadDialect<LLVM::LLVMDialect, memref::MemRefDialect>();
  if (failed(checkOptions(module.getContext())) ||
      failed(isImplementation ? loadImplementation(module)
                              : adaptLoweredEntry(module)) ||
      failed(checkDialectsAreKnown(module)) || failed(checkHasNoGpuOps(module)))
    return failure();
  if (std::optional<std::string> leak = describeLeak(module, *specification))
    build.notes.push_back(*leak);
  if (isImplementation || build.schedule == "default")
    build.schedule = "none";
  markAsSingleNode(isImplementation
                       ? "--implementation replaces all of its ops"
                       : "it was lowered to the LLVM dialect, where the "
                         "model's ops cannot be told apart");
  return runner.run(module, [&](OpPassManager &passes) {
    passes.addPass(createRaiseOpenMP());
    passes.addPass(createRemoveUnreachable({specification->name, ""}));
  });
}

void LoweredCode::mergeUnstructuredLoops(func::FuncOp function) {
  if (options.target.isForGpu() || !hasUnstructuredLoop(function))
    return;
  outlineFunctionBody(function);
  markAsSingleNode("its loops are `cf` branches, where the model's ops cannot "
                   "be told apart");
}

void LoweredCode::markAsSingleNode(StringRef reason) {
  hasSingleNode = true;
  if (options.instrument.instrumentNodes)
    build.notes.push_back(
        ("the function is one node, because " + reason).str());
}

LogicalResult LoweredCode::checkSymbols(ModuleOp module) const {
  if (!native)
    return checkExternalSymbols(module, options.target);
  MLIRContext *context = module.getContext();
  Location location = FileLineColLoc::get(context, build.implementation, 0, 0);
  OwningOpRef<ModuleOp> imports = ModuleOp::create(location);
  auto builder = OpBuilder::atBlockEnd(imports->getBody());
  for (const std::string &name : native->undefinedSymbols)
    LLVM::LLVMFuncOp::create(
        builder, location, name,
        LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), {}));
  return checkExternalSymbols(*imports, options.target);
}

void LoweredCode::appendObjects(std::vector<std::string> &objects) const {
  if (native && !native->object.empty())
    objects.push_back(native->object);
}

std::string LoweredCode::getImportStub() const {
  return native && native->importStub ? native->importStub->getPath() : "";
}
