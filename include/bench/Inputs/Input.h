//===- Input.h - The value of an --input ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_INPUTS_INPUT_H
#define BENCH_INPUTS_INPUT_H

#include "bench/Runtime/Element.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace bench {

struct InputType {
  Element element;
  /// The shape is empty for a scalar or rank 0, and a dynamic size is negative.
  std::vector<int64_t> shape;
  /// A signed `element` also takes the unsigned values of its width, as `i8`
  /// does and `si8` does not.
  bool isSignless = true;
  /// If unset, any shape is valid, and `shape` applies only to values that have
  /// none of their own, such as a flat list.
  bool hasRank = true;
};

struct Input {
  std::vector<int64_t> shape;
  /// The elements, little-endian and row-major as in a memref. The unused high
  /// bits of a narrow integer are zero.
  std::string bytes;
  /// If true, `bytes` holds one element, and dynamic sizes remain negative.
  bool isSplat = false;
};

/// Reads `value`, which is a literal, `@FILE` or `@FILE:KEY`, optionally after
/// a type as in `2x3xf32=`. Without a key, the argument's `names` select the
/// entry of an archive. Fails if the value is incompatible with `type`.
llvm::Expected<Input> readInput(llvm::StringRef value, const InputType &type,
                                llvm::ArrayRef<std::string> names);

/// Reads the entry of the archive at `path` whose key is the first match in
/// `names`. Unlike `readInput`, it never falls back to an archive's only entry.
llvm::Expected<Input> readNamedEntry(llvm::StringRef path,
                                     const InputType &type,
                                     llvm::ArrayRef<std::string> names);

/// Returns the path of the file that `readInput` would read for `value`, or "".
llvm::StringRef getInputFile(llvm::StringRef value);

} // namespace bench

#endif // BENCH_INPUTS_INPUT_H
