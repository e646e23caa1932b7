//===- CheckPlan.h - The calls that an output check makes -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_CHECKPLAN_H
#define BENCH_LIB_DRIVER_CHECKPLAN_H

#include "bench/Comparison/Tolerance.h"
#include "bench/Runtime/CheckCall.h"

namespace bench {

/// Lists the calls that check one input case, and their initial tolerance.
struct CheckPlan {
  /// `rounding` describes the model's arithmetic on that input case.
  CheckPlan(const Rounding &rounding, std::optional<double> rtol,
            std::optional<double> atol);

  /// Appends as many heavy-tailed calls as the size of `inputCase` allows. Each
  /// tests only one term of each maximum or minimum, so many are needed.
  void addHeavyTailedCalls(const InputCase &inputCase);

  /// Returns whether the model rounds to a lower precision than that of f32.
  bool isNarrow() const;

  /// The first call has the timed inputs.
  std::vector<CheckCall> calls;
  ToleranceOptions tolerance;
  /// The lowest precision that the model uses, in bits; 0 if it has no floats.
  unsigned precision;
};

/// Returns the lowest precision in `rounding`, or 0 if there are no floats.
unsigned getLowestPrecision(const Rounding &rounding);

/// Describes the inputs of `call` for a message; empty for the timed inputs.
llvm::StringRef describeInputs(const CheckCall &call);

} // namespace bench

#endif // BENCH_LIB_DRIVER_CHECKPLAN_H
