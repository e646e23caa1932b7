//===- Bench.cpp - The bench dialect --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Dialect/Bench.h"

#include "bench/Runtime/ABI.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace bench;

#include "bench/Dialect/Dialect.cpp.inc"

static ParseResult parseRange(OpAsmParser &parser, DenseF64ArrayAttr &range) {
  return parser.parseCustomAttributeWithFallback(range, Type());
}

#define GET_OP_CLASSES
#include "bench/Dialect/Ops.cpp.inc"

void BenchDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "bench/Dialect/Ops.cpp.inc"
      >();
}

MeasureOp bench::findHarness(ModuleOp module) {
  for (Operation &function : module.getOps())
    for (Region &body : function.getRegions())
      for (auto measure : body.getOps<MeasureOp>())
        if (!measure.getProbed() && !measure.getIsolated())
          return measure;
  return nullptr;
}

std::optional<Element> bench::getElement(Type type) {
  uint8_t partCount = 1;
  if (auto complex = dyn_cast<ComplexType>(type)) {
    type = complex.getElementType();
    partCount = 2;
  }
  if (!type.isIntOrIndexOrFloat())
    return std::nullopt;
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  if (bits == 0 || bits > 64)
    return std::nullopt;

  if (isa<FloatType>(type) && bits <= 8) {
    Element element =
        Element::getNarrowFloatByName(llvm::to_string(type).c_str());
    return element.partBytes == 1 && partCount == 1 ? std::optional(element)
                                                    : std::nullopt;
  }
  ElementKind kind = ElementKind::Signed;
  if (type.isBF16())
    kind = ElementKind::BFloat;
  else if (type.isF16() || type.isF32() || type.isF64())
    kind = ElementKind::Float;
  else if (isa<FloatType>(type))
    return std::nullopt;
  else if (bits == 1)
    kind = ElementKind::Bool;
  else if (type.isUnsignedInteger())
    kind = ElementKind::Unsigned;
  auto bytes = llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8));
  return Element{kind, static_cast<uint8_t>(bytes), partCount,
                 static_cast<uint8_t>(bits)};
}

bool bench::isPassable(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return getElement(vector.getElementType()) && !vector.isScalable() &&
           vector.getRank() <= bench::abi::kMaxRank;
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return getElement(type).has_value();
  return memref.getRank() <= bench::abi::kMaxRank && memref.isStrided() &&
         getElement(memref.getElementType());
}

bool bench::hasStaticIdentityLayout(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.hasStaticShape() && memref.getLayout().isIdentity();
}

LogicalResult MeasureOp::verifyRegions() {
  if (!getSetup().getOps<ArgumentOp>().empty() ||
      !getSetup().getOps<KeepOp>().empty())
    return emitOpError(
        "must not have a bench.argument or bench.keep in its setup region");
  for (auto [index, argument] : llvm::enumerate(getBody().getOps<ArgumentOp>()))
    if (argument.getIndex() != index)
      return argument.emitOpError("should have the index ") << index;
  if (llvm::hasNItemsOrMore(getBody().getOps<KeepOp>(), 2))
    return emitOpError("has more than one bench.keep");
  if (ArrayAttr nodes = getNodesAttr())
    for (auto [id, node] : llvm::enumerate(nodes.getAsRange<NodeAttr>()))
      if (node.getParent() >= static_cast<int64_t>(id))
        return emitOpError("lists node ")
               << id << " before its parent " << node.getParent();
  return success();
}

static LogicalResult verifyPassable(Operation *op, TypeRange types) {
  for (Type type : types)
    if (!isPassable(type))
      return op->emitOpError("cannot pass ") << type << " to the runtime";
  return success();
}

FillPattern ArgumentOp::getFillPattern() {
  return lookupFillPattern(getPattern().value_or(""))
      .value_or(FillPattern::Uniform);
}

LogicalResult ArgumentOp::verify() {
  ArrayRef<double> range = getRange();
  if (range.size() != 2 || !(range[0] <= range[1]))
    return emitOpError("needs a range of the form [low, high], but got ")
           << getRangeAttr();
  return verifyPassable(*this, getType());
}

LogicalResult KeepOp::verify() {
  return verifyPassable(*this, getValues().getTypes());
}

LogicalResult CaptureOp::verify() {
  return verifyPassable(*this, getValues().getTypes());
}

LogicalResult NodeOp::verifyRegions() {
  auto yield = dyn_cast<YieldOp>(getBody().front().back());
  if (!yield || !llvm::equal(yield.getValues().getTypes(), getResultTypes()))
    return emitOpError("must end with a bench.yield of its result types");
  return success();
}
