//===- Options.h - Options for scheduling and probes ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_PIPELINES_OPTIONS_H
#define BENCH_PIPELINES_OPTIONS_H

#include "llvm/ADT/StringRef.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Specifies whether a timed call on a GPU includes the transfers. `Default` is
/// `EndToEnd` on a GPU and `Compute` on a CPU.
enum class Scope : uint8_t { Default, EndToEnd, Compute };

/// Returns the value of `--scope` that selects `scope`, or "" for `Default`.
llvm::StringRef getScopeName(Scope scope);
std::optional<Scope> parseScope(llvm::StringRef name);

/// Selects the IR that `--emit=mlir` and `--extract` write.
enum class Stage : uint8_t {
  Default,
  Source,
  Scheduled,
  Bufferized,
  Instrumented
};

/// A value of `--node-schedule`.
struct NodeSchedule {
  /// A comma-separated list.
  std::string selectors;
  std::string scriptPath;

  std::string format() const { return selectors + "=" + scriptPath; }
  bool operator==(const NodeSchedule &) const = default;
};

/// Selects how the model is optimized.
struct ScheduleOptions {
  /// The path of a transform script, `default` or `none`. An empty name selects
  /// the model's embedded script if it has one, and otherwise `default`.
  std::string name;
  /// The unparsed values of the script's knobs.
  std::map<std::string, std::string> params;
  unsigned threads = 1;
  std::vector<NodeSchedule> nodeSchedules;
  /// The paths of the files whose named sequences a script may include.
  std::vector<std::string> libraries;
  /// The name of the script's entry point, or empty for `__transform_main`.
  std::string entryPoint;
};

/// Controls the harness, the probes and the checking instrumentation.
struct InstrumentOptions {
  /// The name of the function that runs, untimed, before each repeat.
  std::string preproc;
  /// If set, mutable globals are not restored between calls.
  bool keepsState = false;
  Scope scope = Scope::Default;
  /// If set, transfers use pageable instead of pinned host memory.
  bool isPageable = false;
  bool instrumentNodes = false;
  /// The unparsed selectors of `--nodes`.
  std::vector<std::string> nodes;
  unsigned nodeDepth = 1;
  bool isolate = false;
  /// If set, every node is timed, and `nodes` only marks the selected ones.
  bool probesAllNodes = false;
  /// Runs `bench-count-buffers`, which counts allocations and copies.
  bool countsBuffers = false;
  /// Runs `bench-perturb-rounding`, to estimate the rounding error.
  bool perturbsRounding = false;
  /// Runs `bench-detect-races`.
  bool detectsRaces = false;
  /// Makes the probes call the runtime, which can then read an event counter.
  bool countsEvents = false;
  /// The stage after which IR is written. It does not affect a library.
  Stage stage = Stage::Default;
};

} // namespace bench

#endif // BENCH_PIPELINES_OPTIONS_H
