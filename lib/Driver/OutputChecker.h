//===- OutputChecker.h - Checks outputs against a reference -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_OUTPUTCHECKER_H
#define BENCH_LIB_DRIVER_OUTPUTCHECKER_H

#include "CheckReference.h"
#include "ResultRecords.h"

#include <deque>

namespace bench {

/// Compares the outputs of each variant with those of a reference variant.
class OutputChecker {
public:
  OutputChecker(const DriverOptions &options, RunnerClient &client,
                ProgressListener &progress)
      : options(options), runner{client, progress, options.baseRequest} {}

  /// Selects the references, and compiles the first one. That is `baseline`,
  /// or, if `baseline` is null, the model of `candidate` under `schedule`,
  /// without its tool if possible.
  llvm::Error selectReferences(CompiledVariant *baseline,
                               const CompiledVariant &candidate,
                               llvm::StringRef schedule);

  /// Checks the variant of each pending member of `group` on `inputCase`, and
  /// finishes those that crash or have wrong outputs.
  llvm::Error checkGroup(const InputCase &inputCase,
                         llvm::MutableArrayRef<ResultRecords> group);

private:
  struct Reference {
    CompiledVariant *variant;
    /// Once the reference has run on the current input case, either `outputs`
    /// or `failureMessage` is set.
    std::optional<CheckReference> outputs;
    std::string failureMessage;
    /// The result of the call that failed, if any.
    std::optional<CallResult> failedCall;
  };
  /// The result of a comparison with one reference.
  struct Outcome {
    OutputCheck check;
    /// The index of the call whose outputs differ.
    size_t callIndex = 0;
  };
  /// Maps a variant to a clone that has additional instrumentation.
  using CloneMap = std::map<const CompiledVariant *, CompiledVariant>;

  /// Returns a new clone of `source` for the CPU, without probes or knobs.
  CompiledVariant &addReferenceVariant(const CompiledVariant &source,
                                       llvm::StringRef schedule);
  /// Removes the tool and the pipeline of `reference`, a clone of `candidate`,
  /// so that the check covers them. Sets `uncheckedToolNote` if the model needs
  /// one.
  llvm::Error removeTool(CompiledVariant &reference,
                         const CompiledVariant &candidate);
  /// Runs `reference` unless it has run on this input case. If `mayDropCalls`
  /// is set, any later call on which it fails is removed from `plan`.
  llvm::Error runReference(Reference &reference, bool mayDropCalls);
  /// Plans the calls for `inputCase` and runs the first usable reference,
  /// unless the previous group had the same input case and output arguments.
  llvm::Error runReferences(const InputCase &inputCase);
  llvm::Error checkVariant(ResultRecords &result);
  llvm::Expected<Outcome>
  compareOutputs(llvm::MutableArrayRef<CallResult> actual,
                 CheckReference &reference);
  llvm::Error checkForRaces(const CompiledVariant &candidate,
                            OutputCheck &check);
  /// Adds the first node whose outputs diverge to `outcome`.
  llvm::Error locateMismatch(const CompiledVariant &candidate,
                             const CompiledVariant &reference,
                             Outcome &outcome);

  /// Returns the clone of `source` in `clones`. A new clone is set up by
  /// `configure` and compiled.
  llvm::Expected<CompiledVariant &>
  getOrCompileClone(CloneMap &clones, const CompiledVariant &source,
                    llvm::function_ref<void(CompileOptions &)> configure);

  const DriverOptions &options;
  CheckRunner runner;
  std::deque<CompiledVariant> referenceVariants;
  /// The second reference, if any, confirms a mismatch with the first.
  std::deque<Reference> references;
  ToleranceVariants toleranceVariants;
  /// Explains why the references use the candidate's tool, or is empty.
  std::string uncheckedToolNote;
  CloneMap tracingClones, raceDetectingClones;
  /// The calls for the current input case.
  std::optional<CheckPlan> plan;
  /// Whether each argument was an output when the references ran.
  std::vector<bool> isOutputArgument;
};

} // namespace bench

#endif // BENCH_LIB_DRIVER_OUTPUTCHECKER_H
