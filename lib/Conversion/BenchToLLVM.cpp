//===- BenchToLLVM.cpp - Lower the bench dialect --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Lowerings.h"
#include "bench/Conversion/Passes.h"
#include "bench/Runtime/ABI.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#define DEBUG_TYPE "convert-bench-to-llvm"

namespace bench {
#define GEN_PASS_DEF_CONVERTBENCHTOLLVM
#include "bench/Conversion/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;

static ProbeClock getDefaultClock(ModuleOp module) {
  auto name = module->getAttrOfType<StringAttr>(
      LLVM::LLVMDialect::getTargetTripleAttrName());
  llvm::Triple triple(name ? name.str() : llvm::sys::getProcessTriple());
  if (triple.isAArch64())
    return ProbeClock::Cntvct;
  return triple.isX86_64() ? ProbeClock::Tsc : ProbeClock::Call;
}

static LLVM::GlobalOp addGlobal(RuntimeBuilder &builder, StringRef name,
                                Type type, bool isConstant,
                                Attribute value = {}) {
  builder.setInsertionPointToEnd(builder.module.getBody());
  auto global =
      LLVM::GlobalOp::create(builder, type, isConstant, LLVM::Linkage::Internal,
                             name, value, bench::abi::kAlignment);
  if (!value)
    builder.createBlock(&global.getInitializerRegion());
  return global;
}

static StringRef getHarnessName(MeasureOp measure) {
  return measure ? measure->getParentOfType<FunctionOpInterface>().getName()
                 : "";
}

static Type getBytesType(RuntimeBuilder &builder, size_t byteCount) {
  return LLVM::LLVMArrayType::get(builder.getI8Type(), byteCount);
}

static void addConstantBytes(RuntimeBuilder &builder, StringRef name,
                             StringRef bytes) {
  addGlobal(builder, name, getBytesType(builder, bytes.size()), true,
            builder.getStringAttr(bytes));
}

static bool hasGlobals(MeasureOp measure) {
  return measure.getGlobals() && !measure.getGlobals()->empty();
}

/// Emits the `abi::Library` and the table of its probes.
static void emitLibrary(RuntimeBuilder &builder, MeasureOp uninstrumented,
                        MeasureOp probed, int64_t nodeCount) {
  Type tableType = getBytesType(
      builder, sizeof(bench::abi::Probes) +
                   ((nodeCount + 1) * sizeof(bench::abi::ProbeSlot)));
  // The table is external because separately compiled functions share it.
  LLVM::GlobalOp probes = addGlobal(builder, kProbesSymbol, tableType, false);
  probes.setLinkage(LLVM::Linkage::External);
  probes.setVisibility_(LLVM::Visibility::Hidden);
  LLVM::ReturnOp::create(builder, LLVM::ZeroOp::create(builder, tableType));

  std::string manifest = getManifestSymbol(getHarnessName(uninstrumented));
  StringRef fields[] = {
      manifest,
      kProbesSymbol,
      getHarnessName(uninstrumented),
      getHarnessName(probed),
      probed ? addCalibrationProbes(builder, nodeCount) : "",
      hasGlobals(uninstrumented) ? StringRef(kGlobalTableSymbol) : "",
      hasGlobals(uninstrumented) ? StringRef(kGlobalLocatorSymbol) : ""};
  static_assert(std::size(fields) * sizeof(void *) ==
                sizeof(bench::abi::Library));
  Type type = LLVM::LLVMArrayType::get(builder.pointerType, std::size(fields));
  addGlobal(builder, bench::abi::kLibrarySymbol, type, true)
      .setLinkage(LLVM::Linkage::External);
  Value library = LLVM::ZeroOp::create(builder, type);
  for (auto [index, symbol] : llvm::enumerate(fields))
    if (!symbol.empty())
      library = LLVM::InsertValueOp::create(
          builder, library, builder.createAddressOf(symbol), index);
  LLVM::ReturnOp::create(builder, library);
}

namespace {
struct ConvertBenchToLLVM
    : bench::impl::ConvertBenchToLLVMBase<ConvertBenchToLLVM> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(convertModule(getOperation())))
      signalPassFailure();
  }

  LogicalResult convertModule(ModuleOp module);
};
} // namespace

LogicalResult ConvertBenchToLLVM::convertModule(ModuleOp module) {
  auto probeClock = llvm::StringSwitch<std::optional<ProbeClock>>(clock)
                        .Case("", getDefaultClock(module))
                        .Case("tsc", ProbeClock::Tsc)
                        .Case("cntvct", ProbeClock::Cntvct)
                        .Case("call", ProbeClock::Call)
                        .Default(std::nullopt);
  if (!probeClock)
    return emitError(module.getLoc())
           << "clock must be `tsc`, `cntvct` or `call`; got `" << clock << "`";

  MeasureOp uninstrumented;
  MeasureOp probed;
  SmallVector<MeasureOp> measures;
  module.walk([&](MeasureOp measure) { measures.push_back(measure); });
  for (MeasureOp measure : measures) {
    MeasureOp &slot = measure.getProbed() ? probed : uninstrumented;
    if (slot && !measure.getIsolated())
      return measure.emitOpError("is a duplicate; a module has at most one "
                                 "probed and one unprobed harness");
    if (!isa<FunctionOpInterface>(measure->getParentOp()))
      return measure.emitOpError("must be at the top level of a function");
    if (!measure.getIsolated())
      slot = measure;
  }
  if (!uninstrumented)
    return emitError(module.getLoc())
           << "there is no harness to lower; run bench-instrument-functions "
              "first";

  auto nodeCount = static_cast<int64_t>(
      uninstrumented.getNodes() ? uninstrumented.getNodes()->size() : 0);
  WalkResult walk = module.walk([&](NodeOp node) -> WalkResult {
    if (node.getId() >= static_cast<uint64_t>(nodeCount))
      return node.emitOpError("has the id ")
             << node.getId() << ", but the harness lists " << nodeCount
             << " nodes";
    return success();
  });
  if (walk.wasInterrupted())
    return failure();

  LDBG() << "lowering " << measures.size() << " harnesses with " << nodeCount
         << " nodes";
  RuntimeBuilder builder(module);
  if (hasGlobals(uninstrumented)) {
    addGlobalLocator(builder, uninstrumented.getGlobalsAttr());
    addConstantBytes(builder, kGlobalTableSymbol,
                     serializeGlobalTable(uninstrumented.getGlobalsAttr()));
  }
  if (builder.hasDevice() && failed(lowerDeviceOps(builder)))
    return failure();
  bool isolatesNodes =
      llvm::any_of(measures, [](MeasureOp op) { return op.getIsolated(); });
  for (MeasureOp measure : measures)
    if (!measure.getProbed())
      addConstantBytes(builder, getManifestSymbol(getHarnessName(measure)),
                       serializeManifest(measure, isolatesNodes));
  module->removeDiscardableAttr(kBuildAttr);
  emitLibrary(builder, uninstrumented, probed, nodeCount);
  for (MeasureOp measure : measures)
    lowerHarness(builder, measure);
  shareProbes(builder, *probeClock);
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isa<NodeOp, StartOp, MarkOp, CaptureOp, BarrierOp>(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    if (!isa<BarrierOp>(op)) {
      lowerProbe(builder, op, *probeClock);
      continue;
    }
    builder.setInsertionPointAndLoc(op);
    builder.createInlineAsm("", "");
    op->erase();
  }
  return success();
}
