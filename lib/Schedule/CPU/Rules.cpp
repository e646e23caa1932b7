//===- Rules.cpp - Choosing the loop to vectorize -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Rules.h"

#include "EmitNest.h"
#include "bench/Analysis/Approximations.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/DebugLog.h"

using namespace mlir;
using namespace bench;

#define DEBUG_TYPE "bench-default-schedule"

// Costs are in units of one vector operation.
static constexpr double kScalarCost = 2;
static constexpr double kTransposeCost = 0.75;
static constexpr double kCombineCost = 8;

/// The number of independent accumulators that hide the latency of a reduction.
static constexpr int64_t kAccumulatorCount = 4;
static constexpr int64_t kTransposeTileSize = 8;
/// The loop overhead would dominate a reduction of up to this many terms.
static constexpr int64_t kMaxUnrolledTerms = 8;
/// Rule 4 applies to shorter rows, and to reductions of fewer terms.
static constexpr int64_t kMinRow = 4;
static constexpr int64_t kMinTransposedRow = 8;
static constexpr int64_t kMinFloatTerms = 16;
static constexpr int64_t kMinIntegerTerms = 64;

int64_t CpuTargetInfo::getLaneCount(const Nest &nest) const {
  auto getBits = [](Value value) {
    Type type = getElementTypeOrSelf(value);
    return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  };
  // A dynamic remainder needs masks, which few CPUs have for narrow elements.
  unsigned widest =
      nest.countElements(nest.getOutputIndex()).isStatic() ? 8 : 32;
  for (Value operand : nest.operands)
    widest = std::max(widest, operand ? getBits(operand) : 0);
  if (nest.body)
    for (Operation &op : nest.body->without_terminator())
      for (Value result : op.getResults())
        widest = std::max({widest, getBits(result),
                           isa<FloatType>(result.getType()) ? 32U : 0U});
  unsigned bits =
      std::min(widest, std::max(32U, getBits(nest.operands.back())));
  return std::max<int64_t>(1, vectorBits / bits);
}

static bool isShorterThan(Size extent, int64_t limit) {
  return extent.isStatic() && extent.getStatic() < limit;
}

/// Implements rule 4, and is the fallback for nests that no rule vectorizes.
static void emitScalarLoops(const EmitContext &context, Nest nest) {
  for (Loop &loop : llvm::reverse(nest.loops)) {
    loop.mayUnroll = true;
    if (loop.kind == Loop::Parallel &&
        !isShorterThan(loop.extent, kMinTransposedRow))
      break;
  }
  emitNest(context.builder, nest);
}

static SmallVector<unsigned> getStridedOperands(const Nest &nest,
                                                const Loop &loop) {
  return llvm::filter_to_vector(
      llvm::seq(nest.getOutputIndex()),
      [&](unsigned operand) { return !loop.hasSmallStride(operand); });
}

/// Emits an elementwise nest that transposes in registers. The parallel loop
/// `transposedLoop` moves just outside the last loop, and both are tiled.
static void emitTransposing(const EmitContext &context, Nest nest,
                            unsigned transposedLoop) {
  unsigned last = nest.loops.size() - 1;
  std::rotate(&nest.loops[transposedLoop], &nest.loops[transposedLoop + 1],
              &nest.loops[last]);
  int64_t tileSize =
      std::min(kTransposeTileSize, context.cpu.getLaneCount(nest));
  context.builder.buildParallelLoops(nest, last - 1, [&](const Nest &plane) {
    for (const Nest &band : plane.tileLoop(0, tileSize, Loop::Unrolled)) {
      context.builder.buildParallelLoops(band, 1, [&](const Nest &strip) {
        for (Nest &tile : strip.tileLoop(0, tileSize, Loop::Vectorized)) {
          // A register transposition needs static sizes, so a dynamic remainder
          // is scalar.
          if (!tile.loops.back().extent.isStatic() ||
              tile.findLoop(Loop::Unrolled)->extent == 1) {
            tile.loops.back().kind = Loop::Parallel;
            tile.normalize();
          }
          emitNest(context.builder, tile);
        }
      });
    }
  });
}

bool bench::emitElementwise(const EmitContext &context, const Nest &nest) {
  const Loop *row = nest.loops.empty() ? nullptr : &nest.loops.back();
  auto strided = row ? getStridedOperands(nest, *row) : SmallVector<unsigned>();
  const Loop *transposed = llvm::find_if(nest.loops, [&](const Loop &loop) {
    return llvm::all_of(strided,
                        [&](unsigned i) { return loop.strides[i] == 1; });
  });
  if (transposed == nest.loops.end() || row->strides.back() != 1 ||
      isShorterThan(row->extent,
                    strided.empty() ? kMinRow : kMinTransposedRow)) {
    emitScalarLoops(context, nest);
    return false;
  }
  if (!strided.empty()) {
    emitTransposing(context, nest, transposed - nest.loops.begin());
    return true;
  }
  // A polynomial is a long dependency chain, so interleave two of them.
  int64_t width = context.cpu.getLaneCount(nest);
  if (row->extent % (2 * width) == 0 ||
      (nest.body && row->extent.isStatic() &&
       row->extent.getStatic() > 8 * width &&
       llvm::any_of(llvm::make_pointer_range(*nest.body),
                    hasAccurateApproximation)))
    width *= 2;
  // The loop's overhead would be a large part of one cheap operation.
  if (row->extent % (2 * width) == 0 && nest.body &&
      nest.body->getOperations().size() <= 2 &&
      !hasAccurateApproximation(&nest.body->front()))
    width *= 2;
  context.builder.buildParallelLoops(
      nest, nest.loops.size() - 1, [&](const Nest &line) {
        for (Nest &tile : line.tileLoop(0, width, Loop::Vectorized))
          emitNest(context.builder, tile);
      });
  return true;
}

void bench::emitEpilogue(const EmitContext &context, const Nest &nest) {
  if (nest.epilogue)
    emitElementwise(context, nest.getEpilogueNest());
}

bool bench::reusesVectors(const Nest &nest, const Loop &loop,
                          const Loop &lanes) {
  return loop.kind == Loop::Parallel && &loop != &lanes &&
         llvm::none_of(llvm::seq(nest.getInputCount()), [&](unsigned input) {
           return lanes.isVariant(input) && loop.isVariant(input);
         });
}

/// Returns the cost of `nest` with the loop `lanes` vectorized, or nullopt if
/// that loop cannot be vectorized.
static std::optional<double> estimateVectorCost(const EmitContext &context,
                                                const Nest &nest,
                                                const Loop &lanes) {
  double extent = lanes.extent.getEstimate();
  double vectorCount =
      nest.estimateIterations() / extent *
      std::ceil(extent / static_cast<double>(context.cpu.getLaneCount(nest)));
  double reuse = 1;
  for (const Loop &loop : nest.loops)
    if (reusesVectors(nest, loop, lanes))
      reuse *= loop.extent.getEstimate();
  // Each vector is loaded, and then serves `reuse` operations.
  double cost = vectorCount * (1 + (1 / reuse));

  if (lanes.kind == Loop::Reduction) {
    if (!getCombiner(nest.body) || !getStridedOperands(nest, lanes).empty())
      return std::nullopt;
    // A vectorized reduction has small tiles, so it needs more loads.
    return cost + (vectorCount / 2) +
           (nest.countElements(nest.getOutputIndex()).getEstimate() *
            kCombineCost);
  }
  for (unsigned operand = 0; operand <= nest.getOutputIndex(); ++operand) {
    Size stride = lanes.strides[operand];
    if (stride == 0 || stride == 1 || nest.isEpilogueOperand(operand) ||
        context.constants.canPack(nest, operand))
      continue;
    bool isOutput = operand == nest.getOutputIndex();
    bool canTranspose = llvm::any_of(nest.loops, [&](const Loop &loop) {
      return loop.strides[operand] == 1 && loop.extent.getEstimate() >= 4;
    });
    if (lanes.hasSmallStride(operand) && !isOutput)
      cost += vectorCount / reuse * stride.getEstimate();
    else
      cost += nest.countElements(operand).getEstimate() *
              (canTranspose ? kTransposeCost : kScalarCost) *
              (operand == nest.getInitIndex() && isOutput ? 2 : 1);
  }
  return cost;
}

/// Implements rule 3. The independent accumulators come from unrolling a
/// parallel loop if there is one, and otherwise from a wider vector.
static void emitAlongReduction(const EmitContext &context, const Nest &nest,
                               unsigned index) {
  unsigned parallelCount = nest.countLoops(Loop::Parallel);
  int64_t lanes = std::max<int64_t>(2, context.cpu.getLaneCount(nest));
  SmallVector<Nest, 2> bands{nest};
  if (parallelCount > 0)
    bands = nest.tileLoop(parallelCount - 1, kAccumulatorCount, Loop::Unrolled);
  else
    lanes *= kAccumulatorCount;
  for (const Nest &band : bands) {
    context.builder.buildParallelLoops(
        band, parallelCount, [&](const Nest &rows) {
          SmallVector<Nest, 2> tiles =
              rows.tileLoop(index - parallelCount, lanes, Loop::Vectorized);
          tiles.back().loops.back().width = tiles.front().loops.back().width;
          emitLaneReduction(context.builder, tiles);
        });
  }
}

/// Returns whether `nest` reduces short runs of one input, which are too short
/// to repay the shuffles that vectorizing `lanes` needs.
static bool isShortReduction(const Nest &nest, const Loop &lanes,
                             Size termCount) {
  auto inputs = llvm::filter_to_vector(
      llvm::seq(nest.getInputCount()), [&](unsigned input) {
        return llvm::any_of(nest.loops, [&](const Loop &loop) {
          return loop.kind == Loop::Parallel && loop.isVariant(input);
        });
      });
  if (inputs.size() != 1 ||
      (lanes.kind == Loop::Parallel && lanes.strides[inputs[0]] == 1))
    return false;
  // LLVM may reorder the terms of an integer reduction, but only in one loop.
  if (isa<FloatType>(nest.body->getArguments().back().getType()))
    return isShorterThan(termCount, kMinFloatTerms);
  return nest.countLoops(Loop::Reduction) == 1 &&
         isShorterThan(termCount, kMinIntegerTerms);
}

bool bench::emitReduction(const EmitContext &context, Nest nest) {
  Size termCount = 1;
  for (const Loop &loop : nest.loops)
    termCount = termCount * (loop.kind == Loop::Reduction ? loop.extent : 1);
  for (Loop &loop : nest.loops)
    loop.mayUnroll = loop.kind == Loop::Reduction && termCount.isStatic() &&
                     termCount.getStatic() <= kMaxUnrolledTerms;

  std::optional<unsigned> best;
  double bestCost = nest.estimateIterations() * kScalarCost * 2;
  for (auto [index, loop] : llvm::enumerate(nest.loops)) {
    std::optional<double> cost = estimateVectorCost(context, nest, loop);
    LDBG() << "Vectorizing loop " << index << " costs "
           << cost.value_or(HUGE_VAL) << "; the best so far is " << bestCost;
    if (cost && *cost <= bestCost) {
      best = index;
      bestCost = *cost;
    }
  }
  if (best && isShortReduction(nest, nest.loops[*best], termCount))
    best.reset();
  if (best && nest.loops[*best].kind == Loop::Parallel) {
    emitRegisterTiles(context, nest, *best);
    return true;
  }
  if (best)
    emitAlongReduction(context, nest, *best);
  else
    emitScalarLoops(context, nest);
  emitEpilogue(context, nest);
  return best.has_value();
}
