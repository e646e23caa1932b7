//===- CompareOutputs.h - Comparing outputs with a reference ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_COMPARISON_COMPAREOUTPUTS_H
#define BENCH_COMPARISON_COMPAREOUTPUTS_H

#include "bench/Comparison/Tolerance.h"

namespace bench {

/// Returns the output of `result` that has the name of `output`, or null.
const Output *findOutput(const Result &result, const Output &output);

/// Compares `actual` with the expected output of `tolerance`. Both must have
/// their elements.
std::optional<Mismatch> findMismatch(const Output &actual,
                                     const OutputTolerance &tolerance);

/// Returns whether a scalar of `actual` differs from a finite one of `expected`
/// by more than `fraction` of the largest finite magnitude in `expected`.
bool differsByFraction(const Output &actual, const Output &expected,
                       double fraction);

/// Returns whether `output` has several elements, which are all the same.
bool isSplat(const Output &output);

/// Returns the candidate's first node whose outputs differ from those of its
/// counterpart, or null. `precision` is the function's lowest, in bits.
const Node *findDivergingNode(const Result &candidate, const Result &reference,
                              ToleranceOptions options, unsigned precision);

} // namespace bench

#endif // BENCH_COMPARISON_COMPAREOUTPUTS_H
