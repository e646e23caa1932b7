//===- Types.h - Naming and matching elements and shapes --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_INPUTS_TYPES_H
#define BENCH_LIB_INPUTS_TYPES_H

#include "bench/Inputs/Input.h"
#include "llvm/Support/FormatVariadic.h"

namespace bench {

/// The maximum rank in NumPy. It bounds recursion and the work per element.
constexpr size_t kMaxRank = 64;

template <typename... Ts>
llvm::Error makeError(const char *format, Ts &&...values) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Ts>(values)...).str());
}

/// Returns a prefix of `text`, quoted and escaped for an error message.
std::string quoteText(llvm::StringRef text);

/// Returns the MLIR name of `element`, such as `ui8` or `complex<f32>`.
std::string formatElement(Element element);

/// Returns the name of the element of `type`, with `si` for a signed integer.
std::string formatElement(const InputType &type);

/// Formats `shape` as in `[2, ?]`.
std::string formatShape(llvm::ArrayRef<int64_t> shape);

/// Returns the saturated product of the static sizes of `shape`.
uint64_t countElements(llvm::ArrayRef<int64_t> shape);

/// Fails unless the static `shape` is one that `type` allows.
llvm::Error checkShape(llvm::ArrayRef<int64_t> shape, const InputType &type);

/// Returns the shape that is compatible with `type` and has `count` elements.
llvm::Expected<std::vector<int64_t>> inferShape(uint64_t count,
                                                const InputType &type);

/// Returns whether the integer with this magnitude and sign fits an element of
/// `type`. A signless type accepts both its signed and its unsigned range.
bool isInRange(uint64_t magnitude, bool isNegative, const InputType &type);

/// Returns the bits of `value` rounded to `format`, with ties to even, or
/// nothing if it is outside the format's range or would be rounded to zero.
std::optional<uint64_t> encodeNarrowFloat(double value,
                                          const NarrowFloat &format);

/// Appends one part of `element` to `bytes`, with its unused high bits cleared.
void appendPart(std::string &bytes, uint64_t part, Element element);

} // namespace bench

#endif // BENCH_LIB_INPUTS_TYPES_H
