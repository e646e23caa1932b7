//===- CheckReference.h - The expected outputs of a check -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_CHECKREFERENCE_H
#define BENCH_LIB_DRIVER_CHECKREFERENCE_H

#include "CheckPlan.h"
#include "CheckRunner.h"

namespace bench {

/// The variants that refine tolerances. They are compiled on demand.
struct ToleranceVariants {
  /// The reference's model under the default schedule, if the reference has
  /// another. It finds the scale of elements faster than `none` would.
  CompiledVariant *optimizedModel = nullptr;
  /// The models with perturbed rounding, which estimate the rounding error.
  std::vector<CompiledVariant *> perturbedModels;
};

/// The outputs of a reference variant for each call of a plan, with their
/// tolerances. A tolerance is refined only when a candidate exceeds it.
class CheckReference {
public:
  /// `results` has the outputs of `reference` for each call of `plan`. The
  /// other arguments must outlive this object.
  CheckReference(CheckRunner &runner, const CompiledVariant &reference,
                 const ToleranceVariants &variants, const CheckPlan &plan,
                 std::vector<CallResult> results);

  bool isStoredLibrary() const { return reference.isStoredLibrary(); }
  const Result &getResult(size_t callIndex) const {
    return expectations[callIndex].call.result;
  }

  /// Returns the outputs of `actual` that rounding cannot explain.
  llvm::Expected<std::vector<Mismatch>> findMismatches(size_t callIndex,
                                                       const Result &actual);

  /// Returns whether an output's tolerance is too wide to detect any error.
  bool isVacuous(size_t callIndex, size_t outputIndex) const {
    return expectations[callIndex].tolerances[outputIndex].isVacuous();
  }

private:
  /// Each refinement adds samples of other inputs or of perturbed rounding.
  enum class Refinement : uint8_t {
    FewInputs,
    MoreInputs,
    PooledRounding,
    FewRoundings,
    MoreRoundings,
    ManyRoundings,
    ExtremeRoundings
  };

  /// Holds the expected outputs of one call. The vectors are indexed by output.
  struct Expectation {
    CallResult call;
    std::vector<OutputTolerance> tolerances;
    /// Each output has one estimate for each perturbed model.
    std::vector<std::vector<RoundingError>> roundingErrors;
    /// Whether the output was computed without any rounding.
    std::vector<bool> isExact;
    /// The refinements that have been applied.
    std::vector<Refinement> refinements;
  };

  /// Applies the next refinement to a call's tolerances. Returns false if there
  /// is none left.
  llvm::Expected<bool> refineTolerances(size_t callIndex,
                                        bool hasIntegerMismatch);
  llvm::Error applyRefinement(size_t callIndex, Refinement refinement);
  llvm::Error addInputSamples(size_t callIndex, uint32_t firstSample,
                              uint32_t count);
  llvm::Error initializeRoundingErrors(size_t callIndex);
  llvm::Error addRoundingSamples(size_t callIndex, uint32_t firstSeed,
                                 uint32_t count, float amplitude);

  /// Repeats a call `count` times with `variant`. `modify` receives each copy
  /// of the call and its sample index. Returns the samples that succeed.
  llvm::Expected<std::vector<CallResult>>
  collectSamples(const CompiledVariant &variant, size_t callIndex,
                 uint32_t count,
                 llvm::function_ref<void(CheckCall &, uint32_t)> modify,
                 bool sharesProcess = false);

  CheckRunner &runner;
  const CompiledVariant &reference;
  const ToleranceVariants &variants;
  const CheckPlan &plan;
  std::vector<Expectation> expectations;
  /// Whether any call has needed its rounding error to be measured.
  bool hasMeasuredRounding = false;
  /// Whether each perturbed model has given the same outputs twice.
  bool areModelsDeterministic = false;
};

} // namespace bench

#endif // BENCH_LIB_DRIVER_CHECKREFERENCE_H
