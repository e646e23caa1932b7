//===- NarrowFloat.h - Floats of up to 8 bits -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_NARROWFLOAT_H
#define BENCH_RUNTIME_NARROWFLOAT_H

#include <stdint.h>

namespace bench {

/// Specifies which bit patterns of a narrow float are not finite.
enum class NonFinite : uint8_t {
  /// The largest exponent holds the infinities and the NaNs.
  Ieee,
  /// The largest magnitude is NaN.
  AllOnes,
  /// The pattern of negative zero is NaN.
  NegativeZero,
  None,
};

/// The encoding of a float of up to 8 bits. f8E8M0FNU, the only one without
/// fraction bits, also has no sign, no zero and no subnormal numbers.
struct NarrowFloat {
  /// The name of the MLIR type.
  const char *name;
  int exponentBits, fractionBits, bias;
  NonFinite nonFinite;

  bool isExponentOnly() const { return fractionBits == 0; }
  /// Returns the sign bit, or the bit above the value if there is none.
  uint32_t getSignBit() const { return 1U << (exponentBits + fractionBits); }
  /// Returns the bits of the largest finite value.
  uint32_t getMaxFiniteBits() const {
    if (nonFinite == NonFinite::Ieee)
      return getSignBit() - (1U << fractionBits) - 1;
    return getSignBit() - (nonFinite == NonFinite::AllOnes ? 2 : 1);
  }

  static double getPowerOfTwo(int exponent) {
    return __builtin_bit_cast(double, static_cast<uint64_t>(1023 + exponent)
                                          << 52);
  }

  double decode(uint32_t bits) const {
    uint32_t magnitude = bits & (getSignBit() - 1);
    double sign = bits & getSignBit() ? -1 : 1;
    if (nonFinite == NonFinite::Ieee && magnitude == getMaxFiniteBits() + 1)
      return sign * __builtin_inf();
    if (magnitude > getMaxFiniteBits() ||
        (nonFinite == NonFinite::NegativeZero && sign < 0 && magnitude == 0))
      return __builtin_nan("");
    int exponent = static_cast<int>(magnitude >> fractionBits);
    uint32_t significand = magnitude & ((1U << fractionBits) - 1);
    if (exponent > 0 || isExponentOnly())
      significand += 1U << fractionBits;
    else
      exponent = 1;
    return sign * significand * getPowerOfTwo(exponent - bias - fractionBits);
  }

  /// Returns the bits of the finite value that is nearest to `value`, whose
  /// sign is ignored if the format has none. Ties round away from zero.
  uint32_t encodeSaturated(double value) const {
    double magnitude = __builtin_fabs(value);
    int exponent =
        static_cast<int>(__builtin_bit_cast(uint64_t, magnitude) >> 52) - 1023;
    int minExponent = isExponentOnly() ? -bias : 1 - bias;
    exponent = exponent < minExponent ? minExponent : exponent;
    uint32_t bits = getMaxFiniteBits();
    if (magnitude < decode(bits)) {
      double significand = magnitude * getPowerOfTwo(fractionBits - exponent);
      int rounded = ((exponent + bias - 1) * (1 << fractionBits)) +
                    ((static_cast<int>(2 * significand) + 1) / 2);
      bits = rounded < 0 ? 0 : rounded;
    }
    return value < 0 && bits != 0 && !isExponentOnly() ? bits | getSignBit()
                                                       : bits;
  }
};

/// Entry `i` describes the kind `ElementKind::FirstNarrowFloat + i`. Blobs
/// store the kinds, so entries are only appended.
inline constexpr NarrowFloat kNarrowFloats[] = {
    {"f8E5M2", 5, 2, 15, NonFinite::Ieee},
    {"f8E4M3", 4, 3, 7, NonFinite::Ieee},
    {"f8E3M4", 3, 4, 3, NonFinite::Ieee},
    {"f8E4M3FN", 4, 3, 7, NonFinite::AllOnes},
    {"f8E5M2FNUZ", 5, 2, 16, NonFinite::NegativeZero},
    {"f8E4M3FNUZ", 4, 3, 8, NonFinite::NegativeZero},
    {"f8E4M3B11FNUZ", 4, 3, 11, NonFinite::NegativeZero},
    {"f8E8M0FNU", 8, 0, 127, NonFinite::AllOnes},
    {"f6E2M3FN", 2, 3, 1, NonFinite::None},
    {"f6E3M2FN", 3, 2, 3, NonFinite::None},
    {"f4E2M1FN", 2, 1, 1, NonFinite::None},
};

} // namespace bench

#endif // BENCH_RUNTIME_NARROWFLOAT_H
