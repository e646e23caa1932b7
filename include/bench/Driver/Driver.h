//===- Driver.h - Runs one bench-opt command --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_DRIVER_DRIVER_H
#define BENCH_DRIVER_DRIVER_H

#include "bench/Compiler/Compiler.h"
#include "bench/Driver/ProgressListener.h"
#include "bench/Report/Report.h"
#include "bench/Runtime/RunRequest.h"

#include <functional>

namespace bench {

enum ExitStatus : uint8_t {
  kSuccess = 0,
  kInvalidInput = 1,
  kGateFailed = 2,
  kModelFailed = 3,
  kGateUndecided = 4,
};

/// Holds the knob name and the values of one `--param`.
struct SweepParam {
  std::string name;
  std::vector<std::string> values;
};

struct DriverOptions {
  bool hasBaseline() const {
    return !baseline.empty() || !baselineSchedule.empty() ||
           baselinePassPipeline || baselineOptTool || baselineImplementation;
  }

  /// The options that all variants share. Each overrides `compile.schedule`.
  CompileOptions compile;
  /// The values of `--schedule`, or one empty string if there are none.
  std::vector<std::string> schedules;
  std::vector<SweepParam> params;
  /// Whether to search the knobs instead of timing every combination.
  bool tunes = false;
  /// The path to which the best variant's script is written, or empty.
  std::string saveSchedulePath;

  /// The path of a model, a kernel library or a blob. If it is empty, the other
  /// baseline options apply to the candidate's model.
  std::string baseline;
  std::string baselineSchedule;
  /// If set, it replaces the candidate's pass pipeline for the baseline.
  std::optional<std::string> baselinePassPipeline;
  /// If set, it replaces the candidate's tool for the baseline.
  std::optional<std::vector<std::string>> baselineOptTool;
  /// If set, it replaces the candidate's implementation for the baseline.
  std::optional<std::string> baselineImplementation;
  bool checksOutputs = true;
  /// The unparsed values of `--expected-output`.
  std::vector<std::string> expectedOutputs;
  /// Whether two variants with the same code and data are timed.
  bool measuresIdentical = false;
  std::optional<double> rtol, atol;
  GateThresholds thresholds;

  /// The protocol and the GPU options, from which every request starts.
  RunRequest baseRequest;
  /// Whether the user set `baseRequest.protocol.budgetMs`.
  bool hasUserBudget = false;

  /// All models and directories of the command, or all blobs of `--decode`. The
  /// first is also in `compile.frontend.model` or in `decodePath`.
  std::vector<std::string> inputPaths;
  bool splitsInputFile = false;
  /// The value of `--shard`. `shardCount` is 0 if that option is not set.
  unsigned shardIndex = 1, shardCount = 0;
  /// Returns the command's options, with a case's `arguments` replacing those
  /// of the same names. Relative paths in them start at `directory`.
  std::function<llvm::Expected<DriverOptions>(
      llvm::ArrayRef<std::string> arguments, llvm::StringRef directory)>
      applyCaseArguments;
  /// Whether the options include those of a comment in the model.
  bool hasCaseArguments = false;
  /// The version, the date, the host and the values of `--label`.
  RunInfo runInfo;

  /// The path of a blob to report on, instead of timing a model.
  std::string decodePath;
  /// The artifact to write, instead of timing the model.
  std::optional<Artifact> emit;

  /// The ssh destination, or empty for this machine.
  std::string remote;
  /// The command line of the emulator that starts a local runner, if any.
  std::vector<std::string> emulator;
  /// Whether the user set `compile.target.runner`.
  bool hasUserRunner = false;
  bool hasRoofline = true;
  /// Whether to analyze the machine code of the function and its nodes.
  bool explains = false;
  /// The names of the `perf_event_open` events to count.
  std::vector<std::string> counterEvents;

  std::string outputPath = "-";
  ReportFormat format = ReportFormat::Table;
  TableOptions table;
  /// The values of `--blob`, `--save-outputs` and `--extract`, or empty.
  std::string blobPath, saveOutputsDirectory, extractDirectory;

  /// The command line that re-executes this program. A sweep inserts
  /// `kCompileJobOption` after the first element, which is the executable.
  std::vector<std::string> commandLine;
};

/// Runs the command, and prints its errors to standard error.
ExitStatus runCommand(const DriverOptions &options, ProgressListener &progress);

/// The name of the option whose value the tool must pass to `runCompileJob`,
/// instead of calling `runCommand`.
constexpr llvm::StringLiteral kCompileJobOption = "internal-compile-job";

/// Compiles the jobs that the parent process writes to the file at `jobPath`,
/// until it closes this process's standard input.
ExitStatus runCompileJob(llvm::StringRef jobPath, ProgressListener &progress);

} // namespace bench

#endif // BENCH_DRIVER_DRIVER_H
