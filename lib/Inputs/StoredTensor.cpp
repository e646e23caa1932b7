//===- StoredTensor.cpp - A tensor as stored in a file --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "StoredTensor.h"

#include "Types.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;
using namespace bench;

/// Returns whether elements of a type that NumPy lacks are stored as f32.
static bool isWidened(Element stored, Element expected) {
  return expected.kind >= ElementKind::BFloat &&
         stored.kind == ElementKind::Float && stored.partBytes == 4;
}

static bool hasCompatibleParts(Element stored, Element expected) {
  bool isSignless = expected.kind == ElementKind::Signed &&
                    stored.kind == ElementKind::Unsigned;
  return isWidened(stored, expected) ||
         (stored.partBytes == expected.partBytes &&
          (stored.kind == expected.kind || isSignless));
}

static uint64_t readPart(const StoredTensor &stored, uint64_t partIndex) {
  size_t size = stored.element.partBytes;
  char littleEndian[sizeof(uint64_t)] = {};
  std::copy_n(stored.data.data() + (partIndex * size), size, littleEndian);
  if (stored.isBigEndian)
    std::reverse(littleEndian, littleEndian + size);
  return support::endian::read64le(littleEndian);
}

/// Converts `part` to the element type of `type`, or returns nullopt if that
/// would change its value.
static std::optional<uint64_t> convertPart(uint64_t part, Element stored,
                                           const InputType &type) {
  if (const NarrowFloat *format = type.element.getNarrowFloat();
      format && isWidened(stored, type.element)) {
    double value = bit_cast<float>(static_cast<uint32_t>(part));
    std::optional<uint64_t> bits = encodeNarrowFloat(value, *format);
    return bits && (std::isnan(value) || format->decode(*bits) == value)
               ? bits
               : std::nullopt;
  }
  if (isWidened(stored, type.element))
    return (part & 0xFFFF) == 0 ? std::optional(part >> 16) : std::nullopt;
  int64_t extended = SignExtend64(part, 8 * stored.partBytes);
  bool isNegative = stored.kind == ElementKind::Signed && extended < 0;
  uint64_t magnitude = isNegative ? -static_cast<uint64_t>(extended) : part;
  return isInRange(magnitude, isNegative, type) ? std::optional(part)
                                                : std::nullopt;
}

static Expected<std::string> convertToMemRefLayout(const StoredTensor &stored,
                                                   const InputType &type) {
  Element expected = type.element;
  if (!stored.isBigEndian && !stored.isColumnMajor &&
      (type.isSignless || stored.element.kind == expected.kind) &&
      expected.bits == 8 * stored.element.partBytes)
    return stored.data.str();

  uint64_t elementCount = countElements(stored.shape);
  size_t rank = stored.shape.size();
  SmallVector<uint64_t> strides(rank);
  uint64_t stride = stored.element.partCount;
  for (size_t i = 0; i < rank; ++i) {
    size_t dim = stored.isColumnMajor ? i : rank - 1 - i;
    strides[dim] = stride;
    stride *= stored.shape[dim];
  }

  std::string bytes;
  bytes.reserve(elementCount * stored.element.partCount * expected.partBytes);
  SmallVector<int64_t> index(rank);
  for (uint64_t convertedCount = 0, partIndex = 0;
       convertedCount < elementCount; ++convertedCount) {
    for (unsigned i = 0; i < stored.element.partCount; ++i) {
      std::optional<uint64_t> part =
          convertPart(readPart(stored, partIndex + i), stored.element, type);
      if (!part)
        return makeError("the element at {0} has no exact value in {1}",
                         formatShape(index), formatElement(type));
      appendPart(bytes, *part, expected);
    }
    for (size_t dim = rank; dim-- > 0; index[dim] = 0) {
      partIndex += strides[dim];
      if (++index[dim] < stored.shape[dim])
        break;
      partIndex -= strides[dim] * stored.shape[dim];
    }
  }
  return bytes;
}

Expected<Input> bench::loadTensor(const StoredTensor &stored,
                                  const InputType &type) {
  if (stored.shape.size() > kMaxRank)
    return makeError("the rank is {0}, and the limit is {1}",
                     stored.shape.size(), kMaxRank);
  if (any_of(stored.shape, [](int64_t size) { return size < 0; }))
    return makeError("the header is damaged: a size is negative");
  uint64_t size = SaturatingMultiply(countElements(stored.shape),
                                     stored.element.getByteSize());
  if (size != stored.data.size())
    return makeError("the data is {0}: shape {1} of {2} takes {3} bytes, but "
                     "there are {4}",
                     size > stored.data.size() ? "truncated" : "too long",
                     formatShape(stored.shape), formatElement(stored.element),
                     size == UINT64_MAX ? "over 2^64" : std::to_string(size),
                     stored.data.size());

  // A complex type that NumPy lacks is stored with a trailing axis of size 2,
  // as in saved outputs.
  Input input{stored.shape};
  Element expected = type.element;
  bool hasPairAxis = expected.partCount == 2 && stored.element.partCount == 1 &&
                     (!expected.isFloat() || expected.partBytes < 4) &&
                     !input.shape.empty() && input.shape.back() == 2;
  if (hasPairAxis)
    input.shape.pop_back();
  if (!hasCompatibleParts(stored.element, expected) ||
      (stored.element.partCount != expected.partCount && !hasPairAxis))
    return makeError("expected elements of {0}, but got {1}",
                     formatElement(type), formatElement(stored.element));
  if (Error error = checkShape(input.shape, type))
    return error;
  if (Error error = convertToMemRefLayout(stored, type).moveInto(input.bytes))
    return error;
  return input;
}
