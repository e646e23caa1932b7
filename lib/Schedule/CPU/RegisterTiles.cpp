//===- RegisterTiles.cpp - A reduction as tiles of outputs ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A register tile is a block of rows by columns of vectors. A panel is the data
// that its columns load over the whole reduction. From the outside in, the
// loops select a panel, iterate over the rows that reuse it, and reduce. So a
// panel is packed just before its use, and stays in the per-core cache.
//
//===----------------------------------------------------------------------===//

#include "EmitNest.h"
#include "Rules.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/DebugLog.h"

using namespace mlir;
using namespace bench;

#define DEBUG_TYPE "bench-default-schedule"

static constexpr int64_t kMaxColumns = 8;
/// Rows with a large stride compete for the ways of one cache set.
static constexpr int64_t kMaxStridedRows = 8;
static constexpr int64_t kMaxContiguousRows = 14;
/// The number of independent operations that saturates the arithmetic units.
static constexpr double kMinOpsInFlight = 8;
/// The cost of loading one vector of a panel, in vector operations.
static constexpr double kCachedLoadCost = 4;
static constexpr double kUncachedLoadCost = 8;
/// A remainder tile is more code to compile, so its cost is scaled by this.
static constexpr double kRemainderPenalty = 1.02;

/// A contiguous operand is packed too if it is this large and read this often.
static constexpr double kMinPackElements = 8192;
static constexpr double kMinPackReuse = 32;
/// This limits the scratch buffer of an input that is extended to f32.
static constexpr double kMaxWidenedElements = 1 << 22;
/// The prefetch distance for a weight that is read only once.
static constexpr double kPrefetchDistanceBits = 8 * 4096;
/// A packed output is copied out in parts of at most this many elements.
static constexpr double kMaxPackedOutputElements = 16384;

namespace {
/// A tile size in one dimension, and its estimated cost.
struct TileSizeChoice {
  int64_t size = 1;
  double cost = HUGE_VAL;
};
} // namespace

/// Returns the cheapest size up to `maxTileSize` by which to tile `extent`.
static TileSizeChoice
chooseTileSize(Size extent, int64_t maxTileSize,
               function_ref<double(int64_t)> getTileCost) {
  auto tripCount = static_cast<int64_t>(std::min(extent.getEstimate(), 1e9));
  TileSizeChoice best;
  for (int64_t size = std::min(tripCount, maxTileSize); size > 0; --size) {
    int64_t tileCount = tripCount / size;
    double cost = static_cast<double>(tileCount) * getTileCost(size);
    if (tripCount % size != 0)
      cost = (cost + getTileCost(tripCount % size)) * kRemainderPenalty;
    if (cost < best.cost)
      best = {size, cost};
  }
  return best;
}

namespace {
class RegisterTiler {
public:
  RegisterTiler(const EmitContext &context, Nest nest, unsigned index);
  void emit();

private:
  TileSizeChoice chooseRows(int64_t columns) const;
  bool shouldPack(const Nest &tile, unsigned operand) const;
  void emitPanels(Nest tile, int64_t columns);
  void emitRows(Nest subNest, int64_t rows, bool withEpilogue);

  const EmitContext &context;
  Nest nest;
  /// The index of the vectorized loop. The parallel loops after it are the
  /// rows.
  unsigned vectorLoop;
  bool isPanelReused;
};
} // namespace

RegisterTiler::RegisterTiler(const EmitContext &context, Nest originalNest,
                             unsigned index)
    : context(context), nest(std::move(originalNest)) {
  Loop lanes = nest.loops[index];
  assert(lanes.kind == Loop::Parallel && "expected a parallel loop");
  nest.loops.erase(&nest.loops[index]);
  auto *parallelEnd = nest.loops.begin() + nest.countLoops(Loop::Parallel);
  auto *rows = std::stable_partition(
      nest.loops.begin(), parallelEnd,
      [&](const Loop &loop) { return !reusesVectors(nest, loop, lanes); });
  isPanelReused = rows != parallelEnd;
  // Rows that share no operand still hide each other's latency.
  if (!isPanelReused && rows != nest.loops.begin())
    --rows;
  vectorLoop = rows - nest.loops.begin();
  nest.loops.insert(rows, lanes);

  // If the innermost loop slides along the rows, LLVM keeps each loaded value
  // for the next iteration, and spills the accumulators. Move that loop out.
  const Loop &row = nest.loops[nest.countLoops(Loop::Parallel) - 1];
  Loop &innermost = nest.loops.back();
  if (nest.countLoops(Loop::Reduction) > 1 && getCombiner(nest.body) &&
      &row != &nest.loops[vectorLoop] && innermost.isVariant(0) &&
      row.strides[0] == innermost.strides[0])
    std::swap(innermost, nest.loops[nest.loops.size() - 2]);
}

TileSizeChoice RegisterTiler::chooseRows(int64_t columns) const {
  Size rows = 1;
  int64_t maxTileSize = kMaxStridedRows;
  auto panelBytes = static_cast<double>(columns * context.cpu.vectorBits) / 8;
  for (const Loop &loop :
       llvm::reverse(ArrayRef(nest.loops).drop_front(vectorLoop + 1))) {
    if (loop.kind == Loop::Reduction) {
      panelBytes *= loop.extent.getEstimate();
    } else if (rows.getEstimate() * 2 <= static_cast<double>(maxTileSize)) {
      if (rows == 1 && isPanelReused && loop.hasSmallStride(0) &&
          loop.hasSmallStride(1))
        maxTileSize = kMaxContiguousRows;
      rows = rows * loop.extent;
    }
  }
  double loadCost =
      panelBytes * 3 / 2 <= static_cast<double>(context.cpu.cacheBytes)
          ? kCachedLoadCost
          : kUncachedLoadCost;
  // Reserve registers for one iteration's input vectors and one scalar.
  maxTileSize =
      std::min(maxTileSize, (context.cpu.registers - columns - 2) / columns);
  return chooseTileSize(rows, maxTileSize, [&](int64_t size) {
    auto outputs = static_cast<double>(size * columns);
    double loads = isPanelReused ? static_cast<double>(size) +
                                       (loadCost * static_cast<double>(columns))
                                 : outputs;
    return std::max({outputs, loads, kMinOpsInFlight}) + 1 + (loads / 16);
  });
}

bool RegisterTiler::shouldPack(const Nest &tile, unsigned operand) const {
  const Loop &lanes = tile.loops.back();
  if (!lanes.isVariant(operand) || lanes.extent == 1 ||
      tile.isEpilogueOperand(operand))
    return false;
  if (operand == tile.getOutputIndex())
    return lanes.strides[operand] != 1;
  double elements = tile.countElements(operand).getEstimate();
  bool isProfitable = context.constants.canPack(tile, operand) ||
                      tile.estimateIterations() >= kMinPackReuse * elements;
  return !lanes.hasSmallStride(operand) ||
         (isProfitable && operand < tile.getInputCount() &&
          (lanes.strides[operand] != 1 || elements >= kMinPackElements));
}

/// Returns whether to extend a narrow input to f32 once, and not on each load.
static bool shouldWiden(const Nest &nest, unsigned operand) {
  if (operand >= nest.getInputCount() || !nest.operands[operand] ||
      !isa<MemRefType>(nest.operands[operand].getType()))
    return false;
  double elements = nest.countElements(operand).getEstimate();
  return nest.estimateIterations() >= kMinPackReuse * elements &&
         elements <= kMaxWidenedElements &&
         llvm::all_of(nest.body->getArgument(operand).getUsers(),
                      [](Operation *user) {
                        return isa<arith::ExtFOp>(user) &&
                               user->getResult(0).getType().isF32();
                      });
}

/// Unrolls the innermost parallel loops by a total factor of `rows`.
void RegisterTiler::emitRows(Nest subNest, int64_t rows, bool withEpilogue) {
  SmallVector<Nest, 2> tiles{subNest};
  for (unsigned index = subNest.countLoops(Loop::Parallel);
       index-- > 0 && rows > 1;) {
    Size extent = subNest.loops[index].extent;
    bool isFullyUnrolled = extent.isStatic() && extent.getStatic() <= rows;
    tiles = tiles.front().tileLoop(index, rows, Loop::Unrolled);
    rows = isFullyUnrolled ? rows / extent.getStatic() : 1;
  }
  for (Nest &tile : tiles) {
    // Nest the columns inside the rows, so that adjacent ops share a broadcast.
    auto *columns = llvm::find_if(tile.loops, [](const Loop &loop) {
      return loop.kind == Loop::Unrolled;
    });
    std::rotate(columns, columns + 1, tile.loops.end() - 1);
    context.builder.buildParallelLoops(tile, tile.countLoops(Loop::Parallel),
                                       [&](const Nest &outputs) {
                                         emitNest(context.builder, outputs);
                                         if (withEpilogue)
                                           emitEpilogue(context, outputs);
                                       });
  }
}

/// Makes the tiles of `panel` prefetch the next panel of `weight`, spread over
/// their iterations. Otherwise the first tile of each panel would stall on
/// memory.
static void prefetchNextPanel(Nest &panel, unsigned weight,
                              int64_t rowsPerTile) {
  double rows = 1;
  for (const Loop &loop : panel.loops)
    rows *= loop.kind == Loop::Parallel ? loop.extent.getEstimate() : 1;
  double rowFraction = std::min(1.0, static_cast<double>(rowsPerTile) / rows);
  double size = panel.countElements(weight).getEstimate();
  double rowStride = size / rows;
  double stepSize = 1;
  for (Loop &loop : llvm::reverse(panel.loops)) {
    if (loop.kind > Loop::Reduction)
      stepSize *= loop.extent.getEstimate();
    double stride = loop.kind == Loop::Parallel
                        ? rowStride
                        : loop.strides[weight].getEstimate() * rowFraction;
    loop.prefetchStride = std::llround(stride * Prefetch::kFixedPointScale);
    rowStride *= loop.kind == Loop::Parallel ? loop.extent.getEstimate() : 1;
  }
  Value buffer = panel.operands[weight];
  double bits = getElementTypeOrSelf(buffer).getIntOrFloatBitWidth();
  double prefetchDistance =
      rowFraction < 1 ? size : kPrefetchDistanceBits / bits;
  panel.prefetch = {buffer,
                    (panel.offsets[weight] + std::llround(prefetchDistance)) *
                        Prefetch::kFixedPointScale,
                    std::llround(std::ceil(stepSize * rowFraction * bits /
                                           Prefetch::kLineBits))};
}

/// Makes each tile prefetch the rows of the next, if the rows are contiguous
/// and exceed the cache, and so would miss again for each panel.
static void prefetchRows(Nest &panel, int64_t rowsPerTile, int64_t cacheBytes) {
  if (panel.countLoops(Loop::Parallel) != 1 ||
      panel.countLoops(Loop::Reduction) != 1)
    return;
  Loop &rows = panel.loops[0];
  Loop &reductionLoop = panel.loops[1];
  for (unsigned input = 0; input < panel.getInputCount(); ++input) {
    if (!reductionLoop.extent.isStatic() || reductionLoop.strides[input] != 1 ||
        rows.strides[input] != reductionLoop.extent)
      continue;
    Value buffer = panel.operands[input];
    double bytes = panel.countElements(input).getEstimate() *
                   getElementTypeOrSelf(buffer).getIntOrFloatBitWidth() / 8;
    if (bytes <= static_cast<double>(cacheBytes))
      continue;
    int64_t rowSize = reductionLoop.extent.getStatic();
    rows.prefetchStride = rowSize * Prefetch::kFixedPointScale;
    reductionLoop.prefetchStride = rowsPerTile * Prefetch::kFixedPointScale;
    panel.prefetch = {buffer,
                      (panel.offsets[input] + (rowsPerTile * rowSize)) *
                          Prefetch::kFixedPointScale,
                      /*lineCount=*/1};
  }
}

void RegisterTiler::emitPanels(Nest tile, int64_t columns) {
  LoopBuilder &builder = context.builder;
  // A vector may span several registers.
  columns *= llvm::divideCeilSigned(tile.loops.back().width,
                                    context.cpu.getLaneCount(nest));
  int64_t rows = chooseRows(columns).size;
  LDBG() << "The register tile has " << rows << " rows of " << columns
         << " vectors";
  SmallVector<unsigned> runtimePackedOperands;
  std::optional<unsigned> weight;
  for (unsigned operand = 0; operand < tile.getOutputIndex(); ++operand) {
    bool isPacked = shouldPack(tile, operand);
    bool isConstant = isPacked && context.constants.canPack(tile, operand);
    if ((isPacked && !isConstant) ||
        (tile.loops.back().isVariant(operand) && shouldWiden(tile, operand)))
      runtimePackedOperands.push_back(operand);
    if (!isConstant)
      continue;
    context.constants.pack(tile, operand, context.region);
    if (tile.countElements(operand).getEstimate() >= kMinPackElements)
      weight = operand;
  }

  auto emitPacked = [&](Nest subNest) {
    Nest copy = packInScratch(builder, subNest, subNest.getOutputIndex());
    if (subNest.getInitIndex() == subNest.getOutputIndex())
      emitElementwise(context, copy);
    emitRows(subNest, rows, /*withEpilogue=*/false);
    emitElementwise(context, reverseCopy(copy));
    emitEpilogue(context, subNest);
    memref::DeallocOp::create(builder, subNest.operands.back());
  };
  builder.buildParallelLoops(tile, vectorLoop + 1, [&](Nest panel) {
    if (weight)
      prefetchNextPanel(panel, *weight, rows);
    else if (isPanelReused)
      prefetchRows(panel, rows, context.cpu.cacheBytes);
    for (unsigned operand : runtimePackedOperands)
      emitElementwise(context, packInScratch(builder, panel, operand,
                                             shouldWiden(panel, operand)));
    if (shouldPack(panel, panel.getOutputIndex())) {
      unsigned outerLoopCount = 0;
      for (double elementCount =
               panel.countElements(panel.getOutputIndex()).getEstimate();
           elementCount > kMaxPackedOutputElements &&
           outerLoopCount + 1 < panel.countLoops(Loop::Parallel);)
        elementCount /= panel.loops[outerLoopCount++].extent.getEstimate();
      builder.buildParallelLoops(panel, outerLoopCount, emitPacked);
    } else {
      emitRows(panel, rows, /*withEpilogue=*/true);
    }
    for (unsigned operand : runtimePackedOperands)
      memref::DeallocOp::create(builder, panel.operands[operand]);
  });
}

void RegisterTiler::emit() {
  // An input that is broadcast to the lanes serves all panels.
  SmallVector<Value> scratchBuffers;
  for (unsigned input = 0; input < nest.getInputCount(); ++input) {
    if (nest.loops[vectorLoop].isVariant(input) || !shouldWiden(nest, input))
      continue;
    emitElementwise(
        context, packInScratch(context.builder, nest, input, /*widen=*/true));
    scratchBuffers.push_back(nest.operands[input]);
  }
  // A remainder would need a second pass over a narrow input.
  int64_t width = context.cpu.getLaneCount(nest);
  if (Size extent = nest.loops[vectorLoop].extent;
      !isPanelReused && extent.isStatic() && extent.getStatic() < 4 * width &&
      extent % width != 0 && nest.getInputCount() == 1)
    width *= 4;
  for (const Nest &vectorized :
       nest.tileLoop(vectorLoop, width, Loop::Vectorized)) {
    TileSizeChoice columns =
        chooseTileSize(vectorized.loops[vectorLoop].extent,
                       std::min(kMaxColumns, (context.cpu.registers - 2) / 2),
                       [&](int64_t size) { return chooseRows(size).cost; });
    for (Nest &tile :
         vectorized.tileLoop(vectorLoop, columns.size, Loop::Unrolled))
      emitPanels(tile, tile.findLoop(Loop::Unrolled)->extent.getStatic());
  }
  for (Value buffer : scratchBuffers)
    memref::DeallocOp::create(context.builder, buffer);
}

void bench::emitRegisterTiles(const EmitContext &context, Nest nest,
                              unsigned index) {
  RegisterTiler(context, std::move(nest), index).emit();
}
