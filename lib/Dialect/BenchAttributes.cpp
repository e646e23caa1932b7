//===- BenchAttributes.cpp - The bench attributes -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Dialect/Bench.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace bench;

std::optional<FillPattern> bench::lookupFillPattern(StringRef name) {
  for (auto [index, knownName] : llvm::enumerate(kFillPatternNames))
    if (name == knownName)
      return static_cast<FillPattern>(index);
  return std::nullopt;
}

StringRef bench::getFillPatternName(FillPattern pattern) {
  return kFillPatternNames[std::to_underlying(pattern)];
}

static FailureOr<FillPattern> parseFillPattern(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  std::string name;
  if (parser.parseKeywordOrString(&name))
    return failure();
  if (std::optional<FillPattern> pattern = lookupFillPattern(name))
    return *pattern;
  return parser.emitError(loc) << "unknown fill pattern '" << name << "'";
}

template <typename T>
static FailureOr<SmallVector<T>> parseList(AsmParser &parser) {
  SmallVector<T> elements;
  auto parseElement = [&]() -> ParseResult {
    FailureOr<T> element = FieldParser<T>::parse(parser);
    if (succeeded(element))
      elements.push_back(*element);
    return failure(failed(element));
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                     parseElement))
    return failure();
  return elements;
}

template <typename T>
static void printList(AsmPrinter &printer, ArrayRef<T> elements) {
  printer << '[';
  llvm::interleaveComma(elements, printer);
  printer << ']';
}

void bench::printRange(AsmPrinter &printer, Operation *,
                       DenseF64ArrayAttr range) {
  printer << '[';
  llvm::interleaveComma(range.asArrayRef(), printer, [&](double bound) {
    printer.printFloat(APFloat(bound));
  });
  printer << ']';
}

#define GET_ATTRDEF_CLASSES
#include "bench/Dialect/Attributes.cpp.inc"

void BenchDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "bench/Dialect/Attributes.cpp.inc"
      >();
}

using EmitErrorFn = function_ref<InFlightDiagnostic()>;

LogicalResult InputAttr::verify(EmitErrorFn emitError, DenseF64ArrayAttr range,
                                ArrayRef<int64_t> sizes, FillPattern, bool,
                                bool, bool) {
  // The negated comparison also rejects NaN.
  if (range.size() != 2 || !(range[0] <= range[1]))
    return emitError() << "expected a range of the form [low, high], but got "
                       << range;
  for (int64_t size : sizes)
    if (size < 0)
      return emitError() << "sizes must not be negative, but got " << size;
  return success();
}

LogicalResult NodeAttr::verify(EmitErrorFn emitError, StringRef, StringRef,
                               StringRef, StringRef, int64_t, int64_t parent,
                               int64_t probes, bool, bool, bool,
                               ArrayRef<int64_t> costs, ArrayRef<SourceOpAttr>,
                               StringRef) {
  if (parent < -1)
    return emitError() << "parent must be a node id or -1, but got " << parent;
  if (probes < 0)
    return emitError() << "probes must not be negative, but got " << probes;
  for (int64_t tag : costs)
    if (tag < 0)
      return emitError() << "costs must not be negative, but got " << tag;
  return success();
}

LogicalResult GlobalAttr::verify(EmitErrorFn emitError,
                                 FlatSymbolRefAttr symbol, Type type, bool,
                                 bool, bool, bool) {
  if (!isa<MemRefType>(type) || !isPassable(type))
    return emitError() << "the global " << symbol << " has the type " << type
                       << "; expected a strided memref of scalars";
  return success();
}

bool bench::isMemoryKind(Attribute attribute) {
  auto name = dyn_cast<StringAttr>(attribute);
  return name && (name == kDeviceMemory || name == kPinnedMemory);
}

LogicalResult BenchDialect::verifyOperationAttribute(Operation *op,
                                                     NamedAttribute attribute) {
  if (attribute.getName() == kBuildAttr)
    return verifyMetadata(op, attribute.getValue());
  if (attribute.getName() == kMemoryAttr && !isMemoryKind(attribute.getValue()))
    return op->emitError() << kMemoryAttr
                           << " must be `device` or `pinned`, but got "
                           << attribute.getValue();
  return success();
}

LogicalResult BenchDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                     unsigned argumentIndex,
                                                     NamedAttribute attribute) {
  if (attribute.getName() == kInputAttr &&
      !isa<InputAttr>(attribute.getValue()))
    return op->emitError() << kInputAttr << " of argument " << argumentIndex
                           << " must be a #bench.input, but got "
                           << attribute.getValue();
  return verifyOperationAttribute(op, attribute);
}
