//===- CheckCall.h - One call of an output check ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The driver passes a list of these to the runner, which makes the calls in
// order and writes one result for each.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RUNTIME_CHECKCALL_H
#define BENCH_RUNTIME_CHECKCALL_H

#include <stdint.h>

namespace bench {

/// The distribution of the generated arguments whose range includes both signs.
/// Other arguments keep their range, because it may be a validity constraint.
enum class Distribution : uint32_t {
  /// The inputs that are timed, including the effect of `--fill`.
  Timed,
  Uniform,
  Negative,
  Positive,
  /// The last index of each axis holds a large positive value, and the first a
  /// large negative one, so that an off-by-one bound changes any reduction.
  Ascending,
  /// The same with the signs exchanged.
  Descending,
  /// Floats are -1, 0 or 1, which makes a contraction exact in any order.
  Ternary,
  /// Few elements are large, so that a maximum or a minimum has no ties.
  HeavyTailed,
  /// The same over a wider range, so that one term dominates each softmax.
  WideRange,
};

constexpr bool isHeavyTailed(Distribution distribution) {
  return distribution == Distribution::HeavyTailed ||
         distribution == Distribution::WideRange;
}

struct CheckCall {
  Distribution distribution = Distribution::Timed;
  /// Selects an independent sample of the distribution.
  uint32_t sampleIndex = 0;
  /// `Ternary` partitions the elements pseudo-randomly into `period` classes,
  /// of which only class `phase` is nonzero.
  uint32_t period = 1, phase = 0;
  /// If nonzero, the fractions of the floats from `--input` are randomized.
  uint32_t variesUserInputs = 0;
  /// These control the code that `bench-perturb-rounding` inserts. An amplitude
  /// of 1 moves each result by up to one or two units in the last place.
  uint32_t roundingSeed = 0;
  float roundingAmplitude = 0;
};

/// This amplitude is below half a unit in the last place, so it changes only
/// results that had to be rounded.
constexpr float kInexactOnlyAmplitude = 0.245F;

} // namespace bench

#endif // BENCH_RUNTIME_CHECKCALL_H
