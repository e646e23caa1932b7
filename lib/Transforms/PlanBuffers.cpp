//===- PlanBuffers.cpp - Static memory planning in one arena --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A buffer is live from its first use to its deallocation. Buffers are visited
// in order of first use, and each gets the lowest free offset (first fit). All
// ops of one node share a program point, because the arguments of a node's
// outlined function are `noalias`.
//
//===----------------------------------------------------------------------===//

#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/Globals.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Dialect/Bench.h"
#include "bench/Runtime/ABI.h"
#include "bench/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/DebugLog.h"

#include <map>

#define DEBUG_TYPE "bench-plan-buffers"

namespace bench {
#define GEN_PASS_DEF_PLANBUFFERS
#include "bench/Transforms/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;

/// A larger buffer stays an allocation, whose failure the runner reports.
static constexpr double kMaxPlannedBytes = 1 << 30;

namespace {
struct Temporary {
  memref::AllocOp alloc;
  Operation *dealloc;
  int64_t bytes;
  /// These program points delimit the live range, inclusively.
  int64_t firstUse, deallocPoint;
  int64_t offset = 0;
};
} // namespace

static DenseMap<Operation *, int64_t> computeProgramPoints(Block &block) {
  DenseMap<Operation *, int64_t> programPoints;
  int64_t currentPoint = 0;
  OriginIds previousOrigins;
  for (Operation &op : block) {
    OpKind kind = getOpKind(&op);
    if (kind == OpKind::Compute || kind == OpKind::Copy) {
      OriginIds origins = getOriginIds(&op);
      if (origins.empty() || origins != previousOrigins)
        ++currentPoint;
      previousOrigins = std::move(origins);
    }
    programPoints[&op] = currentPoint;
  }
  return programPoints;
}

static std::optional<Temporary>
getTemporary(memref::AllocOp alloc,
             const DenseMap<Operation *, int64_t> &programPoints) {
  MemRefType type = alloc.getType();
  if (!hasStaticIdentityLayout(type) || type.getMemorySpace() ||
      !type.getElementType().isIntOrIndexOrFloat() ||
      alloc.getAlignment().value_or(1) > bench::abi::kAlignment)
    return std::nullopt;
  auto bytes = static_cast<double>(llvm::PowerOf2Ceil(
      DataLayout::closest(alloc).getTypeSize(type.getElementType())));
  for (int64_t size : type.getShape())
    bytes *= static_cast<double>(size);
  if (bytes == 0 || bytes > kMaxPlannedBytes)
    return std::nullopt;

  Block *block = alloc->getBlock();
  Temporary temporary{
      alloc, nullptr,
      static_cast<int64_t>(
          llvm::alignTo(static_cast<uint64_t>(bytes), bench::abi::kAlignment)),
      INT64_MAX};
  for (OpOperand *use : getAliasUses(alloc)) {
    Operation *user = use->getOwner();
    int64_t point = programPoints.lookup(block->findAncestorOpInBlock(*user));
    if (!isa<ViewLikeOpInterface>(user))
      temporary.firstUse = std::min(temporary.firstUse, point);
    if (isa<memref::DeallocOp>(user) && user->getBlock() == block &&
        use->get() == alloc) {
      temporary.dealloc = user;
      temporary.deallocPoint = point;
    }
  }
  return temporary.dealloc ? std::optional(temporary) : std::nullopt;
}

/// Sets the offset of each temporary, and returns the arena size in bytes.
static int64_t assignOffsets(MutableArrayRef<Temporary> temporaries) {
  llvm::stable_sort(temporaries,
                    [](const Temporary &left, const Temporary &right) {
                      return left.firstUse < right.firstUse;
                    });
  int64_t size = 0;
  std::map<int64_t, const Temporary *> live;
  for (Temporary &next : temporaries) {
    for (auto entry = live.begin(); entry != live.end();) {
      const Temporary &other = *entry->second;
      if (other.deallocPoint < next.firstUse) {
        entry = live.erase(entry);
        continue;
      }
      if (next.offset + next.bytes <= other.offset)
        break;
      next.offset = other.offset + other.bytes;
      ++entry;
    }
    assert(llvm::none_of(llvm::make_second_range(live),
                         [&](const Temporary *other) {
                           return other->deallocPoint >= next.firstUse &&
                                  other->offset < next.offset + next.bytes &&
                                  next.offset < other->offset + other->bytes;
                         }) &&
           "two live buffers overlap");
    LDBG() << next.bytes << " bytes at offset " << next.offset << ", live in ["
           << next.firstUse << ", " << next.deallocPoint << "]";
    live[next.offset] = &next;
    size = std::max(size, next.offset + next.bytes);
  }
  return size;
}

static void planFunction(func::FuncOp function, SymbolTable &symbols) {
  Block &block = function.front();
  DenseMap<Operation *, int64_t> programPoints = computeProgramPoints(block);
  std::vector<Temporary> temporaries;
  for (auto alloc : block.getOps<memref::AllocOp>())
    if (std::optional<Temporary> temporary = getTemporary(alloc, programPoints))
      temporaries.push_back(*temporary);
  if (temporaries.empty())
    return;

  ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
  auto type = MemRefType::get(assignOffsets(temporaries), builder.getI8Type());
  auto global = memref::GlobalOp::create(
      builder, (function.getName() + ".arena").str(),
      builder.getStringAttr("private"), type,
      builder.getZeroAttr(
          RankedTensorType::get(type.getShape(), type.getElementType())),
      /*constant=*/false, builder.getI64IntegerAttr(bench::abi::kAlignment));
  global->setAttr(kArenaAttr, builder.getUnitAttr());
  symbols.insert(global, function->getIterator());
  builder.setInsertionPointToStart(&block);
  Value arena = memref::GetGlobalOp::create(builder, type, global.getName());
  for (Temporary &temporary : temporaries) {
    builder.setInsertionPoint(temporary.alloc);
    auto view = memref::ViewOp::create(
        builder, temporary.alloc.getType(), arena,
        arith::ConstantIndexOp::create(builder, temporary.offset),
        ValueRange());
    view->setAttr(kPlannedAttr, builder.getUnitAttr());
    temporary.dealloc->erase();
    temporary.alloc.replaceAllUsesWith(view.getResult());
    temporary.alloc.erase();
  }
}

namespace {
struct PlanBuffers : bench::impl::PlanBuffersBase<PlanBuffers> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    // A function with callers could be re-entered while its arena is in use.
    for (auto function : module.getOps<func::FuncOp>())
      if (function.isPublic() && function.getBody().hasOneBlock() &&
          countSymbolUses(function) == 0)
        planFunction(function, symbols);
  }
};
} // namespace
