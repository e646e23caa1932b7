//===- Nodes.cpp - The units of work in a function ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/Nodes.h"

#include "bench/Analysis/Layers.h"
#include "bench/Analysis/OpNames.h"
#include "bench/Dialect/Bench.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <map>

using namespace mlir;
using namespace bench;

static constexpr double kMaxTinyIterations = 256;

/// Returns whether `copy` implements its source op. Padding, concatenation and
/// some TOSA ops lower to copies, which then count as computation.
static bool implementsSourceOp(Operation *copy) {
  return llvm::any_of(getSourceOps(copy->getLoc()), [](const SourceOp &source) {
    return source.isCompute && (source.name.starts_with("tensor.") ||
                                source.name.starts_with("tosa."));
  });
}

static bool isTransfer(Operation *op) {
  return op->getName().getStringRef() == "bench.transfer";
}

OpKind bench::getOpKind(Operation *op) {
  if (isTransfer(op))
    return OpKind::Copy;
  if (isa<memref::AllocOp>(op))
    return OpKind::Allocation;
  if (isa<memref::DeallocOp>(op))
    return OpKind::Deallocation;
  if (isa<memref::CopyOp>(op))
    return implementsSourceOp(op) ? OpKind::Compute : OpKind::Copy;
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>() ||
      op->getName().getDialectNamespace() == "bench" ||
      op->getName().getStringRef() == "tosa.reshape" ||
      isa<memref::AllocaOp, tensor::EmptyOp, tensor::ExtractSliceOp,
          tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::CastOp,
          tensor::ReshapeOp, bufferization::ToBufferOp,
          bufferization::ToTensorOp>(op))
    return OpKind::NoCost;
  bool computesOnlyAddresses =
      llvm::all_of(op->getResultTypes(), [](Type type) {
        return isa<BaseMemRefType, IndexType>(type) || type.isInteger(1) ||
               type.getDialect().getNamespace() == "llvm";
      });
  return computesOnlyAddresses && op->getNumRegions() == 0 &&
                 isMemoryEffectFree(op)
             ? OpKind::NoCost
             : OpKind::Compute;
}

static bool isTinyIterationSpace(ArrayRef<int64_t> sizes) {
  double iterations = 1;
  for (int64_t size : sizes)
    iterations *= static_cast<double>(size);
  return ShapedType::isStaticShape(sizes) && iterations <= kMaxTinyIterations;
}

static bool isInBounds(MemRefType type, ValueRange indices) {
  for (auto [index, size] : llvm::zip(indices, type.getShape())) {
    std::optional<int64_t> value = getConstantIntValue(index);
    if (!value || *value < 0 || *value >= size)
      return false;
  }
  return true;
}

bool bench::isTinyOp(Operation *op) {
  if (auto linalg = dyn_cast<linalg::LinalgOp>(op))
    return isTinyIterationSpace(linalg.getStaticLoopRanges()) &&
           llvm::all_of(linalg.getBlock()->without_terminator(),
                        [](Operation &scalar) { return isTinyOp(&scalar); });
  if (auto copy = dyn_cast<memref::CopyOp>(op)) {
    auto type = dyn_cast<MemRefType>(copy.getSource().getType());
    return type && isTinyIterationSpace(type.getShape());
  }
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return isInBounds(load.getMemRefType(), load.getIndices());
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return isInBounds(store.getMemRefType(), store.getIndices());
  return getOpKind(op) == OpKind::NoCost ||
         (op->getNumRegions() == 0 && isPure(op));
}

bool bench::isDispatcherFunction(Operation *function) {
  auto attributes = function->getAttrOfType<ArrayAttr>("passthrough");
  return attributes &&
         llvm::is_contained(attributes, StringAttr::get(function->getContext(),
                                                        kDispatcherAttr));
}

SmallVector<SourceOp> bench::getOrigins(ArrayRef<Operation *> ops) {
  std::map<int64_t, SourceOp> sourcesById;
  // The ops of a loop nest share a few locations.
  llvm::SmallDenseSet<Attribute, 16> seenLocations;
  for (Operation *op : ops)
    op->walk([&](Operation *nested) {
      if (seenLocations.contains(LocationAttr(nested->getLoc())) ||
          getOpKind(nested) == OpKind::NoCost)
        return;
      seenLocations.insert(LocationAttr(nested->getLoc()));
      for (const SourceOp &source : getSourceOps(nested->getLoc()))
        if (source.isCompute)
          sourcesById.emplace(source.id, source);
    });
  SmallVector<SourceOp> origins;
  for (const auto &[id, source] : sourcesById)
    if (!sourcesById.count(source.parent))
      origins.push_back(source);
  return origins;
}

OriginIds bench::getOriginIds(Operation *op) {
  return llvm::map_to_vector(getOrigins(op), [](const SourceOp &source) {
    return std::pair(source.id, source.step);
  });
}

static bool isContraction(const SourceOp &source) {
  return source.name.contains("matmul") || source.name.contains("conv") ||
         source.name.contains("contract");
}

NodeName bench::getNodeName(ArrayRef<Operation *> ops) {
  Operation *firstOp = ops.front();
  SmallVector<SourceOp> origins = getOrigins(ops);
  if (getOpKind(firstOp) != OpKind::Compute || origins.empty()) {
    StringRef label = isTransfer(firstOp)
                          ? firstOp->getAttrOfType<StringAttr>("label").strref()
                          : "";
    std::string name = label.empty() ? describeOp(firstOp) : label.str();
    SmallVector<SourceOp, 1> sources = getSourceOps(firstOp->getLoc());
    Location location =
        sources.empty() ? firstOp->getLoc() : sources.front().location;
    if (origins.empty())
      origins.push_back(sources.empty()
                            ? SourceOp{-1, -1,
                                       label.empty()
                                           ? firstOp->getName().getStringRef()
                                           : label,
                                       "", location, false}
                            : sources.front());
    return {name,
            label.empty() ? name : label.split(' ').first.str(),
            describeShapes(firstOp),
            location,
            origins,
            getLayer(origins.front())};
  }

  SmallVector<SourceOp> sources = origins;
  // Omit a fused fill, which only supplies the initial value of another op.
  auto isFill = [](const SourceOp &op) { return op.name.ends_with("fill"); };
  if (!llvm::all_of(origins, isFill))
    llvm::erase_if(origins, isFill);
  // Put contractions first, so that they survive truncation of the name.
  std::stable_partition(origins.begin(), origins.end(), isContraction);
  std::string name = llvm::join(
      llvm::map_range(origins, [](const SourceOp &op) { return op.name; }),
      "+");
  SourceOp primarySource = origins.front();
  llvm::stable_sort(origins, [](const SourceOp &a, const SourceOp &b) {
    return std::pair(isContraction(a), a.cost) >
           std::pair(isContraction(b), b.cost);
  });
  std::string layer;
  for (const SourceOp &origin : origins)
    if (layer.empty())
      layer = getLayer(origin);
  return {name,
          origins.front().name.str(),
          primarySource.shapes.str(),
          primarySource.location,
          sources,
          layer};
}
