//===- LowerProbes.cpp - Probes to clock reads and counters ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each node ends with one clock read, which is also the start timestamp of the
// next node. A fence before the read waits for the preceding instructions, so a
// node's work is not attributed to its successor. No fence follows the read.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Runtime/ABI.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace bench;
using bench::abi::Probes;
using bench::abi::ProbeSlot;

static constexpr StringLiteral kSharedProbeSymbol = "bench.probe";
/// Marks a `bench.node` that ends with a call of that function.
static constexpr StringLiteral kSharedProbeAttr = "bench.shared_probe";

static Value getProbesField(RuntimeBuilder &builder, size_t offset) {
  return builder.createByteOffset(builder.createAddressOf(kProbesSymbol),
                                  offset);
}

static Value readClock(RuntimeBuilder &builder, ProbeClock clock) {
  if (clock == ProbeClock::Call)
    return builder.createCall("bench_read_clock", builder.i64Type, {});
  if (clock == ProbeClock::Cntvct)
    return builder.createInlineAsm("isb; mrs $0, cntvct_el0", "=r,~{memory}",
                                   builder.i64Type);
  return builder.createInlineAsm("lfence; rdtsc; shl $$32, %rdx; or %rdx, %rax",
                                 "={rax},~{rdx},~{flags},~{memory}",
                                 builder.i64Type);
}

static void storeCurrentNode(RuntimeBuilder &builder, uint64_t id) {
  LLVM::StoreOp::create(builder,
                        builder.createConstant(static_cast<int64_t>(id)),
                        getProbesField(builder, offsetof(Probes, currentNode)),
                        /*alignment=*/0, /*isVolatile=*/true);
}

/// Adds `amount` to the counter at `address`. The store is volatile so that
/// LLVM does not vectorize two updates, whose latency would delay the next
/// clock read.
static void addToCounter(RuntimeBuilder &builder, Value address, Value amount) {
  LLVM::StoreOp::create(
      builder,
      LLVM::AddOp::create(builder, builder.createLoad(builder.i64Type, address),
                          amount),
      address, /*alignment=*/0, /*isVolatile=*/true);
}

/// Ends the node whose `ProbeSlot` is at `slot`.
static void emitProbe(RuntimeBuilder &builder, Value slot, ProbeClock clock) {
  Value now = readClock(builder, clock);
  Value lastTimestampAddress =
      getProbesField(builder, offsetof(Probes, lastTimestamp));
  Value ticks = LLVM::SubOp::create(
      builder, now, builder.createLoad(builder.i64Type, lastTimestampAddress));
  LLVM::StoreOp::create(builder, now, lastTimestampAddress);
  static_assert(offsetof(ProbeSlot, ticks) == 0);
  addToCounter(builder, slot, ticks);
  addToCounter(builder,
               builder.createByteOffset(slot, offsetof(ProbeSlot, hitCount)),
               builder.createConstant(1));
}

/// Passes `value` through an optimization barrier: it must be computed before
/// this point, and nothing can be derived from the result earlier. Scalar
/// arithmetic has no memory effects, so it could otherwise move across a probe.
static Value makeOpaque(RuntimeBuilder &builder, Value value,
                        ProbeClock clock) {
  Type type = value.getType();
  if (!type.isIntOrIndexOrFloat() && !isa<VectorType, ComplexType>(type))
    return value;
  Value converted = builder.castToLLVM(value);
  Type llvmType = converted.getType();
  bool isInVectorRegister =
      clock != ProbeClock::Call && (type.isF32() || type.isF64());
  StringRef vectorConstraint = clock == ProbeClock::Tsc ? "=x,0" : "=w,0";
  if (isInVectorRegister || llvmType.isInteger(32) || llvmType.isInteger(64))
    return builder.castTo(
        type, builder.createInlineAsm(
                  "", isInVectorRegister ? vectorConstraint : "=r,0", llvmType,
                  converted));
  Value slot = builder.spillToStack(converted);
  builder.createInlineAsm("", "r,~{memory}", {}, slot);
  return builder.castTo(type, builder.loadPacked(llvmType, slot));
}

static void lowerNode(RuntimeBuilder &builder, NodeOp node, ProbeClock clock) {
  if (builder.hasDevice())
    builder.createCall(
        "bench_device_enter", {},
        {builder.createConstant(static_cast<int64_t>(node.getId())),
         builder.createConstant(node.getWaits())});
  else
    storeCurrentNode(builder, node.getId());
  SetVector<Value> inputs;
  getUsedValuesDefinedAbove(node.getBody(), inputs);
  // Index values are skipped, because affine ops require valid dims and
  // symbols.
  for (Value input : inputs) {
    Operation *source = input.getDefiningOp();
    if (!input.getType().isIndex() &&
        !(source && source->hasTrait<OpTrait::ConstantLike>()))
      replaceAllUsesInRegionWith(input, makeOpaque(builder, input, clock),
                                 node.getBody());
  }

  Block &body = node.getBody().front();
  Operation *yield = body.getTerminator();
  node->getBlock()->getOperations().splice(node->getIterator(),
                                           body.getOperations(), body.begin(),
                                           yield->getIterator());
  for (auto [result, value] :
       llvm::zip(node.getResults(), yield->getOperands()))
    result.replaceAllUsesWith(makeOpaque(builder, value, clock));

  if (builder.hasDevice()) {
    builder.createCall("bench_device_leave", {}, {});
    return;
  }
  Value slot = getProbesField(builder, sizeof(Probes) +
                                           (node.getId() * sizeof(ProbeSlot)));
  if (node->hasAttr(kSharedProbeAttr))
    func::CallOp::create(builder, kSharedProbeSymbol, TypeRange(), slot);
  else
    emitProbe(builder, slot, clock);
}

static void lowerCapture(RuntimeBuilder &builder, CaptureOp op) {
  Value values = builder.createStackSlot(
      LLVM::LLVMArrayType::get(builder.pointerType, op.getValues().size()));
  for (auto [index, value] : llvm::enumerate(op.getValues()))
    LLVM::StoreOp::create(builder, builder.spillToStack(value),
                          builder.createPointerOffset(values, index));
  builder.createCall(
      "bench_capture", {},
      {builder.createAddressOf(kProbesSymbol),
       builder.createConstant(static_cast<int64_t>(op.getId())),
       builder.createAddressOf(op.getHarness()),
       builder.createAddressOf(getManifestSymbol(op.getHarness())), values});
}

void bench::lowerProbe(RuntimeBuilder &builder, Operation *op,
                       ProbeClock clock) {
  builder.setInsertionPointAndLoc(op);
  if (auto node = dyn_cast<NodeOp>(op)) {
    lowerNode(builder, node, clock);
  } else if (auto capture = dyn_cast<CaptureOp>(op)) {
    lowerCapture(builder, capture);
  } else if (auto markOp = dyn_cast<MarkOp>(op)) {
    storeCurrentNode(builder, markOp.getId());
  } else if (!builder.hasDevice()) {
    Value now = readClock(builder, clock);
    LLVM::StoreOp::create(
        builder, now, getProbesField(builder, offsetof(Probes, lastTimestamp)));
  }
  op->erase();
}

void bench::shareProbes(RuntimeBuilder &builder, ProbeClock clock) {
  SmallVector<NodeOp> nodes;
  size_t dispatchedCount = 0;
  auto isDispatched = [](NodeOp node) {
    return isDispatcherFunction(node->getParentOfType<FunctionOpInterface>());
  };
  builder.module.walk([&](NodeOp node) {
    if (!isa<LLVM::LLVMFuncOp>(node->getParentOp()))
      dispatchedCount += isDispatched(nodes.emplace_back(node));
  });
  if (dispatchedCount == 0 || clock == ProbeClock::Call || builder.hasDevice())
    return;
  // The calibration, which is in the only LLVM function, follows the majority.
  builder.module.walk([&](NodeOp node) {
    if (isa<LLVM::LLVMFuncOp>(node->getParentOp())
            ? 2 * dispatchedCount > nodes.size()
            : isDispatched(node))
      node->setAttr(kSharedProbeAttr, builder.getUnitAttr());
  });

  builder.clearInsertionPoint();
  auto function =
      func::FuncOp::create(builder, kSharedProbeSymbol,
                           builder.getFunctionType(builder.pointerType, {}));
  function.setPrivate();
  preventInlining(function);
  builder.symbols.insert(function, builder.module.getBody()->begin());
  builder.setInsertionPointToStart(function.addEntryBlock());
  emitProbe(builder, function.getArgument(0), clock);
  func::ReturnOp::create(builder);
}

StringRef bench::addCalibrationProbes(RuntimeBuilder &builder, int64_t slot) {
  builder.clearInsertionPoint();
  auto function = LLVM::LLVMFuncOp::create(
      builder, "bench.empty_probes",
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(builder.getContext()),
                                  {}),
      LLVM::Linkage::Internal);
  builder.symbols.insert(function);
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  StartOp::create(builder);
  for (int i = 0; i < bench::abi::kEmptyProbes; ++i) {
    auto node = NodeOp::create(builder, TypeRange(), slot, /*waits=*/false);
    OpBuilder::InsertionGuard guard(builder);
    builder.createBlock(&node.getBody());
    YieldOp::create(builder);
  }
  LLVM::ReturnOp::create(builder, ValueRange());
  return function.getName();
}
