//===- Tolerance.h - The error bound of each output element -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_COMPARISON_TOLERANCE_H
#define BENCH_COMPARISON_TOLERANCE_H

#include "bench/Results/Result.h"
#include "llvm/ADT/BitVector.h"

namespace bench {

struct ToleranceOptions {
  /// The values of `--rtol` and `--atol`.
  std::optional<double> rtol, atol;
  /// The number of terms in the function's longest reduction.
  double reductionLength = 1;
  /// An element may have any value where NaN or infinity is expected. This is
  /// for inputs that may overflow, and for buffers that are partly unwritten.
  bool ignoresNonFinite = false;
};

/// Estimates the rounding error of one output from calls whose arithmetic was
/// perturbed by `bench-perturb-rounding`.
class RoundingError {
public:
  /// Creates an estimate that is 0 for every scalar.
  RoundingError() = default;
  /// `unperturbed` is the output with an amplitude of 0.
  explicit RoundingError(const Output &unperturbed);

  /// Adds the output of a call with an amplitude of 1.
  void addSample(const Output &sample);
  /// Adds a value that rounding can produce, but that is not from the same
  /// distribution. It counts for integers, and for overflow.
  void addExtremeSample(const Output &sample);

  /// Returns how far two correctly rounded values of the scalar can be apart.
  double getBound(size_t index) const;
  /// Returns whether most samples left the scalar unchanged, as on the flat
  /// part of a ReLU. Its variance then underestimates the error.
  bool isSaturated(size_t index) const;

private:
  struct Statistics {
    long double unperturbed;
    double deviationSum = 0, squareSum = 0, maxDeviation = 0;
    unsigned changeCount = 0;
  };
  std::vector<Statistics> scalars;
  unsigned sampleCount = 0;
  bool isFloat = false;
};

/// The tolerance of each scalar in one expected output. It starts tight, and
/// grows only with evidence about that scalar.
class OutputTolerance {
public:
  /// `expected` must outlive this object.
  OutputTolerance(const Output &expected, const ToleranceOptions &options);

  /// Adds the reference's output on other inputs from the same distribution.
  /// That reveals the scale of an element which is small by cancellation.
  void addSample(const Output &sample);
  /// Replaces the measured rounding errors, of which the largest applies. If
  /// `isPooled` is set, they have too few samples to bound one scalar, so the
  /// bounds come from the median over all scalars.
  void setRoundingErrors(llvm::ArrayRef<RoundingError> errors,
                         bool isPooled = false);

  const Output &getExpected() const { return *expected; }
  /// Returns the largest allowed absolute difference of the scalar.
  double getBound(size_t index) const;
  /// Returns whether most scalars would pass if they were zero.
  bool isVacuous() const;

private:
  double getScale(size_t index) const;

  const Output *expected;
  ToleranceOptions options;
  double relativeBound;
  /// The absolute tolerance that goes with `options.rtol`.
  double absoluteBound = 0;

  /// The largest finite magnitude of each scalar. It is empty without samples.
  std::vector<double> magnitudes;
  llvm::BitVector hasZeroSample, hasDifferentSample;
  /// The scale of scalars whose samples do not reveal their own.
  double fallbackScale = 0;
  bool dependsOnInputs = false;
  /// This is empty unless the rounding error was measured.
  std::vector<double> roundingBounds;
};

} // namespace bench

#endif // BENCH_COMPARISON_TOLERANCE_H
