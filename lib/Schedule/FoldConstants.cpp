//===- FoldConstants.cpp - Rearrange constants at compile time ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass first finds the values that depend only on constants, through data
// movement. It evaluates the last value of each such chain, so intermediate
// results never become attributes, which the context would keep.
//
//===----------------------------------------------------------------------===//

#include "ConstantEvaluator.h"
#include "DataMovement.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Schedule/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "bench-fold-constants"

namespace bench {
#define GEN_PASS_DEF_FOLDCONSTANTS
#include "bench/Schedule/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;

/// A result may have this many times the elements of its constant. A larger one
/// is mostly padding, which is faster to fill than to read.
static constexpr int64_t kMaxFoldedGrowth = 64;

namespace {
/// Describes an op whose results depend only on constants.
struct ConstantChain {
  /// The element count of the largest constant tensor that it depends on.
  int64_t sourceElementCount = 0;
  /// The op, or one before it, copies the elements of such a constant.
  bool copiesConstant = false;
};

struct FoldConstants : bench::impl::FoldConstantsBase<FoldConstants> {
  void runOnOperation() override;
};
} // namespace

using ConstantChains = llvm::MapVector<Operation *, ConstantChain>;

static std::optional<ConstantChain> extendChain(Operation *op,
                                                const ConstantChains &chains) {
  if (op->getNumResults() == 0 || !isMemoryEffectFree(op) ||
      !isDataMovement(op))
    return std::nullopt;
  ConstantChain chain;
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (op->hasTrait<OpTrait::ConstantLike>() && type && type.hasStaticShape())
    chain.sourceElementCount = type.getNumElements();
  SetVector<Value> operands(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), operands);
  for (Value operand : operands) {
    const auto *producer = chains.find(operand.getDefiningOp());
    if (producer == chains.end())
      return std::nullopt;
    if (!isa<ShapedType>(operand.getType()))
      continue;
    chain.sourceElementCount =
        std::max(chain.sourceElementCount, producer->second.sourceElementCount);
    chain.copiesConstant |= producer->second.copiesConstant;
  }
  chain.copiesConstant |=
      chain.sourceElementCount > 0 && getOpKind(op) != OpKind::NoCost;
  return chain;
}

static bool shouldFoldResult(Value result, const ConstantChain &chain) {
  auto type = dyn_cast<RankedTensorType>(result.getType());
  // If the function returns it, the copy is the work that is to be timed.
  return type && type.hasStaticShape() && type.getNumElements() > 0 &&
         chain.copiesConstant &&
         type.getNumElements() / kMaxFoldedGrowth <= chain.sourceElementCount &&
         llvm::none_of(result.getUsers(), [](Operation *user) {
           return user->hasTrait<OpTrait::ReturnLike>() &&
                  isa<FunctionOpInterface>(user->getParentOp());
         });
}

void FoldConstants::runOnOperation() {
  ConstantChains chains;
  getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::optional<ConstantChain> chain = extendChain(op, chains);
    if (chain)
      chains[op] = *chain;
    return chain ? WalkResult::skip() : WalkResult::advance();
  });

  // Going backwards, an op is dead once the end of its chain is folded. If that
  // fails, the preceding ops are tried.
  for (auto [op, chain] : llvm::reverse(chains)) {
    for (Value result : op->getResults()) {
      if (result.use_empty() || !shouldFoldResult(result, chain))
        continue;
      if (TypedAttr elements = evaluateConstant(result)) {
        LDBG() << "folded the " << op->getName() << " at " << op->getLoc();
        OpBuilder builder(op);
        result.replaceAllUsesWith(
            arith::ConstantOp::create(builder, op->getLoc(), elements));
      }
    }
    if (op->use_empty())
      op->erase();
  }
}
