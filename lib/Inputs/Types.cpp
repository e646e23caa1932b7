//===- Types.cpp - Naming and matching elements and shapes ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Types.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;
using namespace bench;

std::string bench::quoteText(StringRef text) {
  constexpr size_t kMaxQuotedLength = 80;
  std::string quoted = "'";
  raw_string_ostream os(quoted);
  printEscapedString(text.take_front(kMaxQuotedLength), os);
  os << (text.size() > kMaxQuotedLength ? "...'" : "'");
  return quoted;
}

std::string bench::formatElement(Element element) {
  if (const NarrowFloat *format = element.getNarrowFloat())
    return format->name;
  static constexpr const char *kPrefixes[] = {"i", "ui", "i", "f", "bf"};
  std::string part = kPrefixes[static_cast<size_t>(element.kind)] +
                     std::to_string(element.bits);
  return element.partCount == 2 ? "complex<" + part + ">" : part;
}

std::string bench::formatElement(const InputType &type) {
  std::string name = formatElement(type.element);
  if (type.element.kind == ElementKind::Signed && !type.isSignless)
    name.insert(name.rfind('i'), "s");
  return name;
}

std::string bench::formatShape(ArrayRef<int64_t> shape) {
  auto format = [](int64_t size) { return size < 0 ? "?" : itostr(size); };
  return "[" + join(map_range(shape, format), ", ") + "]";
}

uint64_t bench::countElements(ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t size : shape)
    if (size >= 0)
      count = SaturatingMultiply<uint64_t>(count, size);
  return count;
}

Error bench::checkShape(ArrayRef<int64_t> shape, const InputType &type) {
  auto isCompatible = [](int64_t size, int64_t expected) {
    return expected < 0 || size == expected;
  };
  if (type.hasRank &&
      !std::equal(shape.begin(), shape.end(), type.shape.begin(),
                  type.shape.end(), isCompatible))
    return makeError("expected shape {0}, but got {1}", formatShape(type.shape),
                     formatShape(shape));
  // Even an empty tensor has strides, and they must not overflow.
  uint64_t extent = type.element.getByteSize();
  for (int64_t size : shape)
    extent = SaturatingMultiply<uint64_t>(extent, std::max<int64_t>(size, 1));
  if (extent > INT64_MAX)
    return makeError("shape {0} is too large for any memory",
                     formatShape(shape));
  return Error::success();
}

Expected<std::vector<int64_t>> bench::inferShape(uint64_t count,
                                                 const InputType &type) {
  auto isDynamic = [](int64_t size) { return size < 0; };
  std::vector<int64_t> shape = type.shape;
  uint64_t staticCount = countElements(shape);
  int64_t dynamicDimCount = count_if(shape, isDynamic);
  if (dynamicDimCount > 1 || (dynamicDimCount == 1 && staticCount == 0))
    return makeError("a count of elements cannot fix the sizes of {0}; put the "
                     "type first, as in 2x3xf32=VALUE",
                     formatShape(shape));
  if (dynamicDimCount == 0 ? count != staticCount : count % staticCount != 0)
    return makeError("expected {0}{1} element{2} for shape {3}, but got {4}",
                     dynamicDimCount ? "a multiple of " : "", staticCount,
                     staticCount == 1 ? "" : "s", formatShape(shape), count);
  if (dynamicDimCount == 1)
    *find_if(shape, isDynamic) = static_cast<int64_t>(count / staticCount);
  return shape;
}

bool bench::isInRange(uint64_t magnitude, bool isNegative,
                      const InputType &type) {
  bool isSigned = type.element.kind == ElementKind::Signed;
  auto maxSigned = static_cast<uint64_t>(maxIntN(type.element.bits));
  if (isNegative && magnitude > 0)
    return isSigned && magnitude - 1 <= maxSigned;
  return magnitude <= (isSigned && !type.isSignless
                           ? maxSigned
                           : maxUIntN(type.element.bits));
}

std::optional<uint64_t> bench::encodeNarrowFloat(double value,
                                                 const NarrowFloat &format) {
  uint32_t maxBits = format.getMaxFiniteBits();
  uint32_t signBit = std::signbit(value) ? format.getSignBit() : 0;
  if (std::isnan(value) && format.nonFinite != NonFinite::None)
    return format.nonFinite == NonFinite::NegativeZero
               ? format.getSignBit()
               : format.getSignBit() - 1;
  if (std::isinf(value) && format.nonFinite == NonFinite::Ieee)
    return signBit | (maxBits + 1);
  double magnitude = std::abs(value);
  if (!(magnitude <= format.decode(maxBits)) ||
      (format.isExponentOnly() && value < format.decode(0)))
    return std::nullopt;
  uint32_t bits = format.encodeSaturated(magnitude);
  if (bits % 2 == 1 &&
      format.decode(bits - 1) + format.decode(bits) == 2 * magnitude)
    --bits;
  if (format.decode(bits) == 0 && magnitude > 0)
    return std::nullopt;
  bool hasSign = bits != 0 || format.nonFinite != NonFinite::NegativeZero;
  return hasSign ? signBit | bits : bits;
}

void bench::appendPart(std::string &bytes, uint64_t part, Element element) {
  char littleEndian[sizeof(part)];
  support::endian::write64le(littleEndian, part & maxUIntN(element.bits));
  bytes.append(littleEndian, element.partBytes);
}
