//===- KnobSpace.h - The variants that a command can make -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_KNOBSPACE_H
#define BENCH_LIB_DRIVER_KNOBSPACE_H

#include "CompiledVariant.h"
#include "bench/Comparison/KnobSearch.h"

namespace bench {

/// Maps each point of a grid to a variant: a schedule, and a value for each of
/// its knobs that `--param` names or that `--tune` searches.
class KnobSpace {
public:
  /// Fails if no schedule has the knob of a `--param`, or if the options that
  /// `all` or `--tune` needs are not declared.
  static llvm::Expected<KnobSpace> create(const DriverOptions &options);

  const KnobGrid &getGrid() const { return grid; }
  /// Returns the pending variant of `point`.
  CompiledVariant makeVariant(size_t point) const;
  /// Returns the point with the values that a script selects by itself, for
  /// each script that has such a point. Only `--tune` finds them all.
  llvm::ArrayRef<size_t> getDefaultPoints() const { return defaultPoints; }

private:
  struct Script {
    CompileOptions options;
    /// The values of each axis of the grid.
    std::vector<SweepParam> params;
  };

  llvm::Error addScript(const DriverOptions &options,
                        CompileOptions scriptOptions,
                        llvm::ArrayRef<Knob> knobs);

  KnobGrid grid;
  std::vector<Script> scripts;
  std::vector<size_t> defaultPoints;
};

} // namespace bench

#endif // BENCH_LIB_DRIVER_KNOBSPACE_H
