//===- KnobSearch.h - The strategy of --tune --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_COMPARISON_KNOBSEARCH_H
#define BENCH_COMPARISON_KNOBSEARCH_H

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <optional>
#include <random>
#include <set>
#include <vector>

namespace bench {

struct KnobAxis {
  size_t optionCount = 1;
  /// Options with close indices are similar, as sorted tile sizes are.
  bool isOrdered = false;
};

/// The combinations of the knobs of one or more scripts. A *point* is the index
/// of a combination, in which the last knob varies fastest.
class KnobGrid {
public:
  struct Coordinates {
    size_t script = 0;
    /// The index of the option of each of the script's knobs.
    std::vector<size_t> options;
  };

  /// Adds the combinations of a script, which may have no knobs.
  void addScript(std::vector<KnobAxis> axes);

  /// Returns the number of points, saturated at `SIZE_MAX`.
  size_t getPointCount() const { return pointCount; }
  Coordinates getCoordinates(size_t point) const;
  size_t getPoint(const Coordinates &coordinates) const;
  /// Returns the points that differ from `point` in exactly one knob.
  std::vector<size_t> getNeighbors(size_t point) const;
  llvm::ArrayRef<KnobAxis> getAxes(size_t script) const {
    return scripts[script];
  }

private:
  std::vector<std::vector<KnobAxis>> scripts;
  /// The first point of each script.
  std::vector<size_t> firstPoints;
  size_t pointCount = 0;
};

/// Chooses the points to evaluate. It does no I/O and reads no clock: the
/// caller measures each point, and decides when the budget is spent.
class KnobSearch {
public:
  /// `grid` must outlive this object.
  KnobSearch(const KnobGrid &grid, uint64_t seed) : grid(grid), random(seed) {}

  /// Returns `count` points that were neither proposed nor timed before, or as
  /// many as are left.
  std::vector<size_t> proposePoints(size_t count);
  /// Sets or replaces the time of `point`, which is empty if the point failed.
  void setTime(size_t point, std::optional<double> seconds);

  /// Returns up to `count` points that have a time, fastest first.
  std::vector<size_t> getLeaders(size_t count) const;
  /// Returns how many points to evaluate if the user sets no budget.
  size_t getDefaultPointCount() const;

private:
  /// Returns unvisited points: random ones, and the leaders' neighbors.
  std::set<size_t> listCandidates();

  const KnobGrid &grid;
  std::mt19937_64 random;
  std::set<size_t> visited;
  /// The logarithm of the time of each point, or infinity if it failed.
  std::map<size_t, double> logTimes;
};

/// Puts the times of points from different rounds on one scale. The machine's
/// speed differs between rounds, so only the ratios within a round are used.
class RelativeTimes {
public:
  /// Adds the seconds of each point of one round. At least one of them should
  /// have been in an earlier round.
  void addRound(const std::map<size_t, double> &seconds);
  /// Returns the seconds of `point` at the machine speed of the first round.
  std::optional<double> getTime(size_t point) const;

private:
  struct Estimate {
    double logTime = 0;
    double roundCount = 0;
  };
  std::map<size_t, Estimate> estimates;
};

} // namespace bench

#endif // BENCH_COMPARISON_KNOBSEARCH_H
