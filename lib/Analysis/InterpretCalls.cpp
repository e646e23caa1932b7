//===- InterpretCalls.cpp - Interpreting calls, with summaries ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Within one run, a second visit of a function with the same abstract arguments
// would repeat the checks of the first, and add the same work. So it reuses the
// summary of the first, and a tree of calls takes time linear in its functions.
//
//===----------------------------------------------------------------------===//

#include "ShapeInterpreter.h"
#include "mlir/IR/TypeUtilities.h"

#include <bit>

using namespace mlir;
using namespace bench;

static void appendToKey(std::vector<int64_t> &key, const void *pointer) {
  key.push_back(static_cast<int64_t>(reinterpret_cast<uintptr_t>(pointer)));
}

static void appendToKey(std::vector<int64_t> &key, const IntegerRange &range) {
  const LoopDependence &dependence = range.dependence;
  llvm::append_values(key, range.low, range.high, range.isExact, range.variable,
                      dependence.loops, dependence.nonlinearLoops,
                      dependence.piece, range.sources.count());
  llvm::append_range(key, range.sources.set_bits());
  appendToKey(key, range.load);
}

/// A summary has no stores to a buffer of integers, and no sizes of a returned
/// allocation, which later visits of the function overwrite.
static bool canSummarize(func::FuncOp function) {
  auto isBuffer = llvm::IsaPred<BaseMemRefType>;
  return llvm::none_of(function.getResultTypes(), isBuffer) &&
         llvm::none_of(function.getArgumentTypes(), [&](Type type) {
           return isBuffer(type) &&
                  getElementTypeOrSelf(getElementTypeOrSelf(type))
                      .isIntOrIndex();
         });
}

std::vector<int64_t>
ShapeInterpreter::getCallKey(func::FuncOp callee,
                             ArrayRef<AbstractValue> arguments) const {
  std::vector<int64_t> key;
  appendToKey(key, callee.getOperation());
  llvm::append_values(key, conditionalDepth > 0, sizeGuardDepth > 0, loopDepth,
                      std::bit_cast<int64_t>(reductionLength),
                      runResult.rowPointerVars.count());
  for (const AbstractValue &argument : arguments) {
    llvm::append_values(key, argument.sizes.size(), argument.window.size(),
                        argument.isView, argument.elements != nullptr);
    appendToKey(key, argument.root.getAsOpaquePointer());
    for (const IntegerRange &size : argument.sizes)
      appendToKey(key, size);
    for (auto [low, high] : argument.window)
      llvm::append_values(key, low, high);
    if (argument.elements)
      appendToKey(key, *argument.elements);
  }
  return key;
}

ShapeInterpreter::AbstractValues
ShapeInterpreter::visitCallee(func::FuncOp callee,
                              ArrayRef<AbstractValue> arguments) {
  if (!launchValues.empty() || !canSummarize(callee))
    return visitBody(callee.getBody(), arguments);
  auto [entry, isNew] =
      callSummaries.try_emplace(getCallKey(callee, arguments));
  CallSummary &summary = entry->second;
  if (isNew) {
    double workBefore = runResult.work;
    summary.workCount = measureWork(
        [&] { summary.results = visitBody(callee.getBody(), arguments); });
    summary.work = runResult.work - workBefore;
  } else {
    runResult.work += summary.work;
  }
  workCount.add(summary.workCount);
  return summary.results;
}

void ShapeInterpreter::visitCall(func::CallOp call) {
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  if (callee && !callee.isExternal() && remainingVisits > 0 &&
      activeCalls.insert(callee).second) {
    bindValue(call.getResults(),
              visitCallee(callee, lookupValue(call.getOperands())));
    activeCalls.erase(callee);
    return;
  }
  if (!callee || !callee.isExternal() ||
      llvm::any_of(call.getOperandTypes(),
                   llvm::IsaPred<MemRefType, RankedTensorType>))
    workCount.areFlopsExact = false;
  workCount.areBytesKnown &= callee && callee.isExternal();
  for (Value operand : call.getOperands())
    recordFullAccess(operand);
  // An external function is likely to expect buffers of equal size.
  for (const AbstractValue &operand : lookupValue(call.getOperands()))
    runResult.uncheckedVars |= IntegerRange::getUnknown(operand.sizes).sources;
  for (Value result : call.getResults())
    bindValue(result,
              IntegerRange::getUnknown(getIntegers(call.getOperands())));
}
