//===- Fill.cpp - Generated input elements --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Runtime/Fill.h"
#include "core/PartWidth.h"

namespace bench::runtime {

uint16_t roundToBFloat(float value) {
  auto bits = __builtin_bit_cast(uint32_t, value);
  if (__builtin_isnan(value))
    return static_cast<uint16_t>((bits >> 16) | 0x40);
  return static_cast<uint16_t>((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);
}

/// Rounds to the nearest f16. A cast calls a slow library function, so only the
/// values outside the normal range, and freestanding builds, use one.
static uint16_t roundToHalf(float value) {
  auto bits = __builtin_bit_cast(uint32_t, value);
  // This is the difference of the exponent biases, in its position.
  uint32_t magnitude = (bits & 0x7FFFFFFF) - (112 << 23);
  if (kIsFreestanding || magnitude - (1 << 23) >= (30 << 23))
    return __builtin_bit_cast(uint16_t, static_cast<_Float16>(value));
  return static_cast<uint16_t>(
      ((bits >> 16) & 0x8000) |
      ((magnitude + 0xFFF + ((magnitude >> 13) & 1)) >> 13));
}

/// Returns the bits of the float of size `bytes` that is nearest to `value`.
static uint64_t encodeFloat(double value, unsigned bytes, bool isBFloat) {
  auto single = static_cast<float>(value);
  if (bytes == 8)
    return __builtin_bit_cast(uint64_t, value);
  if (bytes == 4)
    return __builtin_bit_cast(uint32_t, single);
  return isBFloat ? roundToBFloat(single) : roundToHalf(single);
}

void fillUniform(char *data, uint64_t count, Element element, double low,
                 double high, uint64_t seed, uint64_t stream) {
  uint64_t key = mixBits(mixBits(seed + 1) + stream);
  bool isFloat = element.isFloat();
  auto minInteger = isFloat ? 0 : static_cast<int64_t>(low);
  uint64_t valueCount =
      isFloat
          ? 1
          : static_cast<uint64_t>(static_cast<int64_t>(high) - minInteger) + 1;
  // LLVM may assume that the unused bits of a narrow integer are zero.
  uint64_t mask = UINT64_MAX >> (64 - element.bits);
  withPartBytes(element, [=](auto bytes) {
    auto fill = [=](auto convert) {
      for (size_t i = 0; i < count * element.partCount; ++i) {
        uint64_t part = convert(mixBits(key + (i * 0x9E3779B97F4A7C15)));
        __builtin_memcpy(data + (i * bytes), &part, bytes);
      }
    };
    if (!isFloat)
      return fill([=](uint64_t bits) {
        return (minInteger + (bits % valueCount)) & mask;
      });
    fill([=](uint64_t bits) -> uint64_t {
      double unit = __builtin_bit_cast(double, (bits >> 12) | (0x3FFULL << 52));
      double value = low + ((high - low) * (unit - 1));
      if (const NarrowFloat *format = element.getNarrowFloat();
          bytes == 1 && format)
        return format->encodeSaturated(value);
      return encodeFloat(value, bytes, element.kind == ElementKind::BFloat);
    });
  });
}

} // namespace bench::runtime
