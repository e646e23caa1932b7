//===- Knobs.h - The parameters of a transform script -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_SCHEDULE_KNOBS_H
#define BENCH_SCHEDULE_KNOBS_H

#include <optional>
#include <string>
#include <vector>

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace bench {

/// Describes the `transform.tune.knob` or `transform.tune.alternatives` ops of
/// one name. Values are spelled as `--param` takes them.
struct Knob {
  std::string name;
  /// The position of the first op as `file:line:column`, or empty if unknown.
  std::string location;
  /// The options that all the ops accept. It is unset if none of them has a
  /// list.
  std::optional<std::vector<std::string>> options;
  /// The value that the script selects for all the ops, if there is one.
  std::optional<std::string> selected;
};

/// Returns the knobs of `script`, in the order of their first ops.
std::vector<Knob> getKnobs(mlir::ModuleOp script);

} // namespace bench

#endif // BENCH_SCHEDULE_KNOBS_H
