//===- CheckInputs.cpp - The input sets of an output check ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "check/CheckInputs.h"

#include "bench/Runtime/Fill.h"
#include "core/Layout.h"

#include <cstdlib>
#include <cstring>

namespace bench::runtime {

/// Boundary elements are at least this large, so that each one dominates a
/// softmax. Weights keep their range, or a deep network would overflow.
static constexpr double kBoundaryMagnitude = 4;

/// The largest of some hundred heavy-tailed elements of this scale usually
/// exceeds the next by several units, and its `exp` is still finite in bf16.
static constexpr double kWideRangeScale = 64;

/// Returns whether a set may exceed the range of `input`.
static bool isAmplifiable(const Input &input) {
  return input.value.element.isFloat() && input.value.high >= 1 &&
         !input.isBounded;
}

/// Replaces the fraction bits of each float with random ones. Integral values
/// are kept, since they may be masks or indices.
static void randomizeFractions(char *data, uint64_t bytes, Element element,
                               uint64_t seed) {
  uint64_t exponentMask = element.getExponentMask();
  int64_t fractionBits = element.getPrecision() - 1;
  auto bias = static_cast<int64_t>(exponentMask >> fractionBits) / 2;
  for (uint64_t offset = 0; offset < bytes; offset += element.partBytes) {
    uint64_t bits = 0;
    memcpy(&bits, data + offset, element.partBytes);
    int64_t exponent =
        static_cast<int64_t>((bits & exponentMask) >> fractionBits) - bias;
    bool isIntegral =
        exponent >= fractionBits ||
        (exponent >= 0 && bits << (64 - fractionBits + exponent) == 0);
    if (isIntegral || (bits & exponentMask) == 0)
      continue;
    bits ^= mixBits(seed + offset) >> (64 - fractionBits);
    memcpy(data + offset, &bits, element.partBytes);
  }
}

/// Returns 1 if the element at the row-major `position` is the last on some
/// axis, -1 if it is the first, and 0 otherwise. Inner axes take precedence.
static int getBoundarySign(const abi::Value &value, int64_t position) {
  for (uint32_t axis = value.rank; axis-- > 0;) {
    int64_t size = value.sizes[axis];
    int64_t index = position % size;
    if (size > 1 && (index == 0 || index == size - 1))
      return index == 0 ? -1 : 1;
    position /= size;
  }
  return 0;
}

static void fillBoundaries(char *data, const Input &input, int direction,
                           uint64_t seed, uint32_t index) {
  const abi::Value &value = input.value;
  Element element = value.element;
  int64_t count = getLayout(value).getElementCount();
  bool isAmplified = isAmplifiable(input);
  double interiorScale = isAmplified ? 1 : 0.5;
  fillUniform(data, count, element, value.low * interiorScale,
              value.high * interiorScale, seed, index);
  double minScale = isAmplified ? kBoundaryMagnitude : 0.75;
  double maxScale = isAmplified ? 2 * kBoundaryMagnitude : 1;
  int64_t rowLength = value.rank > 0 ? value.sizes[value.rank - 1] : 1;
  for (int64_t position = 0; position < count; ++position) {
    int sign = getBoundarySign(value, position) * direction;
    // The rest of this row is interior too, except for its last element.
    if (sign == 0 && rowLength > 1)
      position += rowLength - 2 - (position % rowLength);
    char *target = data + (position * element.getByteSize());
    if (sign > 0)
      fillUniform(target, 1, element, value.high * minScale,
                  value.high * maxScale, seed + position, index);
    else if (sign < 0)
      fillUniform(target, 1, element, value.low * maxScale,
                  value.low * minScale, seed + position, index);
  }
}

static void fillTernary(char *data, const abi::Value &value,
                        const CheckCall &call, uint64_t seed, uint32_t index) {
  Element element = value.element;
  uint64_t bytes = element.getByteSize();
  char units[2][16];
  fillUniform(units[0], 1, element, -1, -1, 0, 0);
  fillUniform(units[1], 1, element, 1, 1, 0, 0);
  int64_t count = getLayout(value).getElementCount();
  memset(data, 0, count * bytes);
  for (int64_t position = 0; position < count; ++position) {
    // All arguments share the partition, so that the phases together cover
    // every term of a dot product.
    uint64_t hash = mixBits(mixBits(seed) + position);
    if (hash % call.period == call.phase)
      memcpy(data + (position * bytes), units[mixBits(hash + index) & 1],
             bytes);
  }
}

static void fillHeavyTailed(char *data, const abi::Value &value, double scale,
                            uint64_t seed) {
  // Each magnitude is a uniform fraction, squared this many times.
  constexpr int kSquaringCount = 5;
  const double bounds[] = {scale * value.low, scale * value.high};
  uint64_t bytes = value.element.getByteSize();
  bool isSingle = value.element.isFloat() && value.element.partCount == 1 &&
                  bytes == sizeof(float);
  int64_t count = getLayout(value).getElementCount();
  for (int64_t position = 0; position < count; ++position) {
    uint64_t hash = mixBits(seed + position);
    double fraction = static_cast<double>(hash >> 11) * 0x1p-53;
    for (int i = 0; i < kSquaringCount; ++i)
      fraction *= fraction;
    double element = fraction * bounds[hash & 1];
    char *target = data + (position * bytes);
    // `fillUniform` converts to any type, but is slow for one element.
    if (isSingle) {
      auto single = static_cast<float>(element);
      memcpy(target, &single, sizeof(single));
    } else {
      fillUniform(target, 1, value.element, element, element, 0, 0);
    }
  }
}

static char *allocateElements(Input &input, uint64_t bytes) {
  auto *data = static_cast<char *>(malloc(bytes));
  input.userData = {data, bytes};
  return data;
}

bool applyDistribution(Input &input, const CheckCall &call, uint64_t seed,
                       uint32_t index) {
  abi::Value &value = input.value;
  bool isFloat = value.element.isFloat();
  if (Bytes userData = input.userData; userData.size) {
    if (!call.variesUserInputs || !isFloat || value.element.getNarrowFloat())
      return true;
    char *data = allocateElements(input, userData.size);
    if (!data)
      return false;
    memcpy(data, userData.data, userData.size);
    randomizeFractions(data, userData.size, value.element,
                       mixBits(seed) + index);
    return true;
  }

  uint64_t bytes =
      getLayout(value).getElementCount() * value.element.getByteSize();
  if (value.low >= 0 || value.high <= 0 || bytes == 0 ||
      (value.flags & abi::kDiagonallyDominant))
    return true;
  switch (call.distribution) {
  case Distribution::Timed:
  case Distribution::Uniform:
    return true;
  case Distribution::Negative:
    value.high = isFloat ? value.low / 64 : -1;
    return true;
  case Distribution::Positive:
    value.low = isFloat ? value.high / 64 : 1;
    return true;
  case Distribution::Ternary:
    if (!isFloat || (input.isBounded && (value.low > -1 || value.high < 1)))
      return true;
    break;
  case Distribution::Ascending:
  case Distribution::Descending:
  case Distribution::HeavyTailed:
  case Distribution::WideRange:
    break;
  }
  char *data = allocateElements(input, bytes);
  if (!data)
    return false;
  bool isWide =
      call.distribution == Distribution::WideRange && isAmplifiable(input);
  if (call.distribution == Distribution::Ternary)
    fillTernary(data, value, call, seed, index);
  else if (isHeavyTailed(call.distribution))
    fillHeavyTailed(data, value, isWide ? kWideRangeScale : 1,
                    mixBits(mixBits(seed) + index));
  else
    fillBoundaries(data, input,
                   call.distribution == Distribution::Ascending ? 1 : -1, seed,
                   index);
  return true;
}

} // namespace bench::runtime
