//===- Harness.cpp - Building and finding harnesses -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A harness takes no typed arguments. It loads them from the runtime inside the
// inner loop, so no value, size or address is known at compile time.
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/DataDependence.h"
#include "bench/Analysis/EntryFunction.h"
#include "bench/Analysis/Globals.h"
#include "bench/Analysis/GpuOps.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Analysis/InputCaseGenerator.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/DebugLog.h"

#include <functional>

#define DEBUG_TYPE "bench-instrument-functions"

using namespace mlir;
using namespace bench;

static LogicalResult checkIsBufferized(func::FuncOp function) {
  auto isTensor = llvm::IsaPred<TensorType>;
  Operation *tensorOp = nullptr;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::none_of(op->getResultTypes(), isTensor))
      return WalkResult::advance();
    tensorOp = op;
    return WalkResult::interrupt();
  });
  if (llvm::any_of(function.getArgumentTypes(), isTensor))
    tensorOp = function;
  if (!tensorOp)
    return success();
  InFlightDiagnostic error = emitError(tensorOp->getLoc())
                             << "the bench passes take bufferized IR, but @"
                             << function.getName() << " has tensors";
  error.attachNote() << "run one-shot-bufferize{bufferize-function-boundaries} "
                        "first";
  return error;
}

static LogicalResult checkSignature(func::FuncOp function) {
  auto checkTypes = [&](StringRef valueKind,
                        ArrayRef<Type> types) -> LogicalResult {
    for (auto [index, type] : llvm::enumerate(types))
      if (!isPassable(type))
        return emitError(function.getLoc())
               << "cannot time @" << function.getName() << ": " << valueKind
               << " " << index << " has the unsupported type " << type;
    return success();
  };
  return failure(failed(checkTypes("argument", function.getArgumentTypes())) ||
                 failed(checkTypes("result", function.getResultTypes())));
}

static FailureOr<func::FuncOp> findPreproc(func::FuncOp entry, StringRef name) {
  if (name.empty())
    return func::FuncOp();
  auto module = entry->getParentOfType<ModuleOp>();
  auto function = module.lookupSymbol<func::FuncOp>(name);
  if (!function)
    return emitError(module.getLoc())
           << "there is no preprocessing function @" << name;
  if (function.getNumArguments() || function.getNumResults())
    return emitError(function.getLoc())
           << "the preprocessing function @" << name
           << " must have the type () -> ()";
  return function;
}

/// Creates the `bench.argument` for `argument`. `input` is null if a
/// `bench.capture` supplies the value.
static ArgumentOp createArgument(ImplicitLocOpBuilder &builder,
                                 BlockArgument argument, InputAttr input,
                                 SymbolTableCollection &symbols) {
  auto memref = dyn_cast<MemRefType>(argument.getType());
  BufferAccess access = memref ? getAccess(argument, symbols) : BufferAccess();
  auto op = ArgumentOp::create(
      builder, argument.getType(), argument.getArgNumber(),
      /*range=*/ArrayRef<double>{0, 0},
      /*restored=*/access.mayRead && access.mayWrite,
      /*output=*/access.mayWrite, /*diagonal=*/false, /*sizes=*/nullptr,
      /*memory=*/nullptr, /*pattern=*/nullptr);
  if (!input)
    return op;
  op.setRangeAttr(input.getRange());
  op.setDiagonal(input.getDiagonal());
  if (input.getTensor())
    op.setOutput(false);
  if (input.getOverwritten())
    op.setRestored(false);
  if (input.getPattern() != FillPattern::Uniform)
    op.setPattern(getFillPatternName(input.getPattern()));
  if (memref && !memref.hasStaticShape())
    op.setSizes(input.getSizes());
  return op;
}

/// Adds a harness for `function`. `preproc` may be null.
static MeasureOp createHarness(func::FuncOp function, func::FuncOp preproc,
                               SymbolTableCollection &symbols) {
  SymbolTable &symbolTable = symbols.getSymbolTable(function->getParentOp());
  assert(!function.isExternal() && "cannot time a declaration");
  std::string name = function.getName().str();
  // `main` would collide with that of the program that links this code.
  if (name == "main")
    (void)symbolTable.rename(function, "main.model");

  ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
  Type contextType = LLVM::LLVMPointerType::get(builder.getContext());
  auto harness = func::FuncOp::create(builder, name + ".bench",
                                      builder.getFunctionType(contextType, {}));
  symbolTable.insert(harness, std::next(function->getIterator()));
  builder.setInsertionPointToStart(harness.addEntryBlock());
  MeasureOp::Properties properties;
  properties.setFunction(builder.getStringAttr(name));
  auto measure = MeasureOp::create(builder, TypeRange(), harness.getArgument(0),
                                   properties);
  measure.setOnDevice(function->getParentOp()->hasAttr(kDeviceAttr) &&
                      getExecutionEffects(function, symbols).isAsynchronous());
  func::ReturnOp::create(builder);

  builder.createBlock(&measure.getSetup());
  if (preproc)
    func::CallOp::create(builder, preproc);
  YieldOp::create(builder);

  builder.createBlock(&measure.getBody());
  SmallVector<Value> arguments;
  SmallVector<DictionaryAttr> argumentAttrs;
  function.getAllArgAttrs(argumentAttrs);
  for (auto [argument, dictionary] :
       llvm::zip(function.getArguments(), argumentAttrs)) {
    NamedAttrList attributes(dictionary);
    auto input = cast_if_present<InputAttr>(attributes.erase(kInputAttr));
    ArgumentOp op = createArgument(builder, argument, input, symbols);
    op.setMemoryAttr(
        cast_if_present<StringAttr>(attributes.erase(kMemoryAttr)));
    arguments.push_back(op);
    dictionary = attributes.getDictionary(builder.getContext());
  }
  function.setAllArgAttrs(argumentAttrs);
  auto call = func::CallOp::create(builder, function, arguments);
  if (call.getNumResults())
    KeepOp::create(builder, call.getResults());
  YieldOp::create(builder);

  builder.setInsertionPointToStart(&function.front());
  BarrierOp::create(builder);
  return measure;
}

static bool writesGlobal(const CallEffects &effects) {
  return llvm::any_of(llvm::make_second_range(effects.globals),
                      std::mem_fn(&BufferAccess::mayWrite));
}

MeasureOp bench::createNodeHarness(func::FuncOp function, func::FuncOp preproc,
                                   SymbolTableCollection &symbols) {
  CallEffects effects = getCallEffects(function, symbols);
  bool ignoresData = !mayTimeDependOnData(function, symbols);
  bool ignoresIntegers = !mayTimeDependOnIntegers(function, symbols);
  MeasureOp measure = createHarness(function, preproc, symbols);
  measure.setIsolated(true);
  // Most nodes receive globals as operands, which are restored as arguments.
  measure.setKeepsState(!writesGlobal(effects));
  measure.setRepeatable(!effects.isNondeterministic);
  measure.setIgnoresData(ignoresData);
  measure.setIgnoresIntegers(ignoresIntegers);
  return measure;
}

/// Records on `measure` how `function` and `preproc` access mutable globals.
static void annotateGlobalState(MeasureOp measure, func::FuncOp function,
                                func::FuncOp preproc, bool keepsState,
                                SymbolTableCollection &symbols) {
  auto module = function->getParentOfType<ModuleOp>();
  CallEffects callEffects = getCallEffects(function, symbols);
  CallEffects setupEffects =
      preproc ? getCallEffects(preproc, symbols) : CallEffects();
  DenseSet<Attribute> residentNames;
  module.walk([&](ResidentOp resident) {
    if (auto read = resident.getSource().getDefiningOp<memref::GetGlobalOp>())
      residentNames.insert(read.getNameAttr().getAttr());
  });

  Builder builder(module);
  SmallVector<Attribute> globals;
  for (auto global : module.getOps<memref::GlobalOp>()) {
    MemRefType type = getStorageType(global.getType());
    if (!isStateGlobal(global) || !type || !isPassable(type))
      continue;
    StringAttr name = global.getSymNameAttr();
    BufferAccess callAccess = callEffects.globals.lookup(name);
    BufferAccess setupAccess = setupEffects.globals.lookup(name);
    globals.push_back(builder.getAttr<GlobalAttr>(
        FlatSymbolRefAttr::get(name), type, /*output=*/callAccess.mayWrite,
        /*restored=*/callAccess.mayWrite &&
            (callAccess.mayRead || setupAccess.mayRead),
        /*restored_for_setup=*/setupAccess.mayWrite && setupAccess.mayRead,
        /*on_device=*/residentNames.contains(name)));
  }
  if (!globals.empty())
    measure.setGlobalsAttr(builder.getArrayAttr(globals));
  bool setupWrites = writesGlobal(setupEffects);
  measure.setKeepsState(keepsState);
  measure.setSetsUpState(setupWrites && !keepsState);
  measure.setRepeatable(
      !callEffects.isNondeterministic &&
      !(setupWrites && setupEffects.isNondeterministic) &&
      !(keepsState && (setupWrites || writesGlobal(callEffects))));
}

/// Inserts the transfers that `transferOptions` requires, if the module has a
/// device, and records the options in the metadata.
static LogicalResult
addDeviceTransfers(func::FuncOp function,
                   const TransferOptions &transferOptions) {
  auto module = function->getParentOfType<ModuleOp>();
  auto device = module->getAttrOfType<StringAttr>(kDeviceAttr);
  if (!device) {
    Operation *op = findGpuOp(module);
    return op ? emitError(op->getLoc())
                    << "the module has GPU ops; run bench-prepare-gpu and "
                       "bench-place-buffers first"
              : success();
  }
  LibraryMetadata metadata = readMetadata(module);
  metadata.build.device = device.str();
  metadata.build.scope = transferOptions.isEndToEnd ? "end-to-end" : "compute";
  metadata.build.hostMemory =
      transferOptions.isPageable ? "pageable" : "pinned";
  metadata.build.resident.assign(transferOptions.resident.begin(),
                                 transferOptions.resident.end());
  writeMetadata(module, metadata);
  return insertTransfers(function, transferOptions);
}

FailureOr<MeasureOp>
bench::getOrCreateHarness(ModuleOp module, StringRef entry, StringRef preproc,
                          const TransferOptions &transferOptions,
                          bool keepsState) {
  if (MeasureOp measure = findHarness(module)) {
    if (!entry.empty() && entry != measure.getFunction())
      return emitError(measure.getLoc())
             << "the module already times @" << measure.getFunction();
    if (!preproc.empty())
      return emitError(measure.getLoc())
             << "the module already has a harness; pass `preproc` to the first "
                "bench pass";
    return measure;
  }

  FailureOr<func::FuncOp> function =
      selectEntryFunction(module, entry, "entry");
  if (failed(function))
    return failure();
  if ((*function)->getParentOp() != module)
    return emitError(function->getLoc())
           << "@" << function->getName()
           << " is in a nested module; run the pass on that module";
  FailureOr<func::FuncOp> preprocFunction = findPreproc(*function, preproc);
  if (failed(preprocFunction) || failed(checkIsBufferized(*function)) ||
      failed(checkSignature(*function)))
    return failure();
  auto lacksInput = [&](unsigned index) {
    return !function->getArgAttr(index, kInputAttr);
  };
  if (llvm::any_of(llvm::seq(function->getNumArguments()), lacksInput)) {
    FailureOr<std::vector<InputCase>> cases = generateInputCases(*function, {});
    if (failed(cases))
      return failure();
    annotateArguments(*function, cases->front());
  }
  if (failed(addDeviceTransfers(*function, transferOptions)))
    return failure();
  preventInlining(*function);
  SymbolTableCollection symbols;
  MeasureOp measure = createHarness(*function, *preprocFunction, symbols);
  annotateGlobalState(measure, *function, *preprocFunction, keepsState,
                      symbols);
  LDBG() << "created the harness " << *measure.getOperation();
  return measure;
}

func::CallOp bench::getTimedCall(MeasureOp measure) {
  auto calls = measure.getBody().getOps<func::CallOp>();
  return calls.empty() ? nullptr : *calls.begin();
}
