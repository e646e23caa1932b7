//===- ScalarView.h - The elements of an output as numbers ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPARISON_SCALARVIEW_H
#define BENCH_LIB_COMPARISON_SCALARVIEW_H

#include "bench/Results/Result.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace bench {

/// Presents an output as a list of scalars. A complex element is two scalars.
class ScalarView {
public:
  explicit ScalarView(const Output &output)
      : element(output.element), data(output.data.value_or("")) {}

  size_t size() const { return data.size() / element.partBytes; }
  /// Returns a scalar in a type that represents every 64-bit integer exactly.
  long double operator[](size_t index) const {
    if (element.kind == ElementKind::BFloat)
      return std::bit_cast<float>(uint32_t{load<uint16_t>(index)} << 16);
    if (element.isFloat() && element.partBytes == 4)
      return load<float>(index);
    if (element.isFloat() && element.partBytes == 2)
      return decodeHalf(load<uint16_t>(index));
    if (const NarrowFloat *format = element.getNarrowFloat())
      return format->decode(load<uint8_t>(index));
    if (element.isFloat())
      return load<double>(index);
    uint64_t bits = 0;
    std::memcpy(&bits, data.begin() + (index * element.partBytes),
                element.partBytes);
    if (element.kind == ElementKind::Signed)
      return llvm::SignExtend64(bits, 8 * element.partBytes);
    return bits;
  }
  std::string formatScalar(size_t index) const;

  /// Returns 1.5 times the median magnitude of the finite nonzero scalars, or 0
  /// if there is none. That estimates the standard deviation of normal values,
  /// and is robust to zeros and outliers.
  double getTypicalMagnitude() const;
  bool areAllEqual() const;

private:
  template <typename T> T load(size_t index) const {
    T value;
    std::memcpy(&value, data.begin() + (index * sizeof(T)), sizeof(T));
    return value;
  }

  /// Converts the bits of an f16. A cast would call a slow library function.
  static float decodeHalf(uint16_t bits) {
    constexpr uint32_t kExponentMask = 0x7C00;
    uint32_t shifted = (bits & 0x7FFFU) << 13;
    float magnitude = (bits & kExponentMask) == kExponentMask
                          ? std::bit_cast<float>(shifted | 0x7F800000)
                          : std::bit_cast<float>(shifted) * 0x1p112F;
    return bits >> 15 ? -magnitude : magnitude;
  }

  Element element;
  llvm::StringRef data;
};

/// Returns the absolute difference. It is 0 between two NaNs, and infinite if a
/// NaN or an infinity meets another value.
inline double getDistance(long double a, long double b) {
  if (a == b || (std::isnan(a) && std::isnan(b)))
    return 0;
  return std::isfinite(a) && std::isfinite(b) ? double(std::abs(a - b))
                                              : INFINITY;
}

} // namespace bench

#endif // BENCH_LIB_COMPARISON_SCALARVIEW_H
