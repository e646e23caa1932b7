//===- Element.h - The storage format of element types ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_RUNTIME_ELEMENT_H
#define BENCH_RUNTIME_ELEMENT_H

#include "bench/Runtime/NarrowFloat.h"

#include <stdint.h>

namespace bench {

/// Blobs store these values, so they are never renumbered.
enum class ElementKind : uint8_t {
  Signed = 0,
  Unsigned = 1,
  Bool = 2,
  Float = 3,
  BFloat = 4,
  /// This and the following values are the entries of `kNarrowFloats`.
  FirstNarrowFloat = 5,
};

struct Element {
  ElementKind kind;
  /// The bytes of one scalar part: 1, 2, 4 or 8.
  uint8_t partBytes;
  /// This is 2 for a complex number, and 1 otherwise.
  uint8_t partCount;
  /// The bit width of a part, which for `i1` or `i48` is below its storage
  /// size.
  uint8_t bits;

  uint64_t getByteSize() const { return uint64_t{partBytes} * partCount; }
  bool isFloat() const { return kind >= ElementKind::Float; }
  /// Returns the format of a float of up to 8 bits, and otherwise null. The
  /// bare-metal runtime omits these formats.
  const NarrowFloat *getNarrowFloat() const {
    unsigned index = static_cast<unsigned>(kind) -
                     static_cast<unsigned>(ElementKind::FirstNarrowFloat);
    return __STDC_HOSTED__ &&
                   index < sizeof(kNarrowFloats) / sizeof(NarrowFloat)
               ? &kNarrowFloats[index]
               : nullptr;
  }
  /// Returns the element of the narrow float called `name`, as in `f8E5M2`. Its
  /// `partBytes` is 0 if there is no such format.
  static Element getNarrowFloatByName(const char *name) {
    auto kind = static_cast<uint8_t>(ElementKind::FirstNarrowFloat);
    for (const NarrowFloat &format : kNarrowFloats) {
      if (__builtin_strcmp(format.name, name) == 0)
        return {ElementKind{kind}, 1, 1, static_cast<uint8_t>(name[1] - '0')};
      ++kind;
    }
    return {};
  }
  /// Returns the bits that are all set in an infinity or a NaN, or 0 for an
  /// integer. It does not apply to a narrow float.
  uint64_t getExponentMask() const {
    if (!isFloat())
      return 0;
    if (kind == ElementKind::BFloat)
      return 0x7F80;
    if (partBytes == 2)
      return 0x7C00;
    return partBytes == 4 ? 0x7F800000 : 0x7FF0000000000000;
  }
  /// Returns the number of significand bits of a float, with the implicit one.
  unsigned getPrecision() const {
    if (const NarrowFloat *format = getNarrowFloat())
      return format->fractionBits + 1;
    return __builtin_ctzll(getExponentMask()) + 1;
  }
};

} // namespace bench

#endif // BENCH_RUNTIME_ELEMENT_H
