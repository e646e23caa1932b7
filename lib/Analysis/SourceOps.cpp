//===- SourceOps.cpp - Tracing lowered ops to the user's ops --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/SourceOps.h"

#include "OpCost.h"
#include "bench/Analysis/Nodes.h"
#include "bench/Analysis/OpNames.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace bench;

static constexpr StringLiteral kSourceKey = "bench.source";

/// Returns whether the region of `op` computes a single element, so that its
/// ops are not source ops themselves.
static bool hasScalarBody(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  return dialect == "linalg" || dialect == "tensor" || dialect == "vector";
}

namespace {
struct DescribedOp {
  Operation *op;
  int64_t parentId;
  std::string name, shapes;
};
} // namespace

/// Appends the source ops of `region`. An op's id is its index in `ops`.
static void describeRegion(Region &region, int64_t parentId,
                           std::vector<DescribedOp> &ops) {
  for (Operation &op : region.getOps()) {
    if (op.hasTrait<OpTrait::ConstantLike>() ||
        op.hasTrait<OpTrait::IsTerminator>())
      continue;
    auto id = static_cast<int64_t>(ops.size());
    ops.push_back({&op, parentId, describeOp(&op), describeShapes(&op)});
    if (!hasScalarBody(&op))
      for (Region &nested : op.getRegions())
        describeRegion(nested, id, ops);
  }
}

/// The hash has 52 bits, so that a JSON number holds it exactly.
static int64_t hashModel(ArrayRef<DescribedOp> ops) {
  std::string text;
  llvm::raw_string_ostream os(text);
  for (const DescribedOp &described : ops)
    os << described.parentId << ' ' << described.name << ' ' << described.shapes
       << '\n';
  return static_cast<int64_t>(llvm::xxh3_64bits(text) >> 12);
}

static Attribute makeSourceTag(const SourceOp &source) {
  Builder builder(source.location.getContext());
  Attribute fields = builder.getArrayAttr(
      {builder.getI64IntegerAttr(source.id),
       builder.getI64IntegerAttr(source.parent),
       builder.getStringAttr(source.name), builder.getStringAttr(source.shapes),
       LocationAttr(source.location), builder.getBoolAttr(source.isCompute),
       builder.getF64FloatAttr(source.cost),
       builder.getI64IntegerAttr(source.modelHash),
       builder.getI64IntegerAttr(source.step)});
  return builder.getDictionaryAttr({{kSourceKey, fields}});
}

void bench::tagSourceOps(ModuleOp module) {
  std::vector<DescribedOp> ops;
  module.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    describeRegion(function.getFunctionBody(), -1, ops);
    return WalkResult::skip();
  });
  Builder builder(module);
  int64_t modelHash = hashModel(ops);
  for (auto [id, described] : llvm::enumerate(ops)) {
    Operation *op = described.op;
    Attribute tag = makeSourceTag(
        {static_cast<int64_t>(id), described.parentId, described.name,
         described.shapes, op->getLoc(), getOpKind(op) != OpKind::NoCost,
         estimateOpCost(op), modelHash});
    auto tagOp = [&](Operation *nested) {
      if (!nested->hasTrait<OpTrait::ConstantLike>())
        nested->setLoc(builder.getFusedLoc(nested->getLoc(), tag));
    };
    // Fusion keeps only the bodies' ops, so they carry the tag too.
    if (hasScalarBody(op))
      op->walk(tagOp);
    else
      tagOp(op);
  }
}

void bench::setSourceOp(Operation *op, const SourceOp &source) {
  Location location =
      FusedLoc::get(op->getContext(), source.location, makeSourceTag(source));
  for (Location caller : source.callers)
    location = CallSiteLoc::get(location, caller);
  op->walk([&](Operation *nested) {
    if (!nested->hasTrait<OpTrait::ConstantLike>())
      nested->setLoc(location);
  });
}

static void collectSourceOps(Location location,
                             SmallVectorImpl<SourceOp> &sources) {
  if (auto call = dyn_cast<CallSiteLoc>(location)) {
    size_t previousCount = sources.size();
    collectSourceOps(call.getCallee(), sources);
    for (SourceOp &source : llvm::drop_begin(sources, previousCount))
      source.callers.push_back(call.getCaller());
    return;
  }
  auto fused = dyn_cast<FusedLoc>(location);
  if (!fused)
    return;
  auto tag = dyn_cast_if_present<DictionaryAttr>(fused.getMetadata());
  auto fields = tag ? tag.getAs<ArrayAttr>(kSourceKey) : nullptr;
  if (!fields) {
    for (Location nested : fused.getLocations())
      collectSourceOps(nested, sources);
    return;
  }
  sources.push_back({cast<IntegerAttr>(fields[0]).getInt(),
                     cast<IntegerAttr>(fields[1]).getInt(),
                     cast<StringAttr>(fields[2]), cast<StringAttr>(fields[3]),
                     cast<LocationAttr>(fields[4]),
                     cast<BoolAttr>(fields[5]).getValue(),
                     cast<FloatAttr>(fields[6]).getValueAsDouble(),
                     cast<IntegerAttr>(fields[7]).getInt(), /*callers=*/{},
                     cast<IntegerAttr>(fields[8]).getInt()});
}

SmallVector<SourceOp, 1> bench::getSourceOps(Location location) {
  SmallVector<SourceOp, 1> sources;
  collectSourceOps(location, sources);
  return sources;
}

std::string bench::formatLineColumn(Location location) {
  auto fileLocation = location->findInstanceOf<FileLineColLoc>();
  return fileLocation ? (Twine(fileLocation.getLine()) + ":" +
                         Twine(fileLocation.getColumn()))
                            .str()
                      : "";
}
