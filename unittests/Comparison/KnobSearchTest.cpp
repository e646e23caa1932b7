//===- KnobSearchTest.cpp - Searches on simulated landscapes --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Comparison/KnobSearch.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

using namespace bench;

namespace {
/// Simulates the times of a tiled kernel. Each knob has a best option, the
/// first two share a register file, and some combinations do not compile.
class SimulatedLandscape {
public:
  SimulatedLandscape(const std::vector<KnobAxis> &axes, uint64_t seed)
      : random(seed) {
    grid.addScript(axes);
    for (const KnobAxis &axis : axes) {
      double scale = 0.05 + (0.6 * sampleUnit() * sampleUnit());
      double best = sampleUnit() * double(axis.optionCount - 1);
      std::vector<double> &knobCosts = costs.emplace_back();
      for (size_t option = 0; option < axis.optionCount; ++option)
        knobCosts.push_back(scale * (axis.isOrdered
                                         ? std::abs(double(option) - best)
                                         : sampleUnit()));
    }
    registerLimit =
        (axes[0].optionCount / 2) + (random() % axes[1].optionCount);
  }

  std::optional<double> getTime(size_t point) const {
    std::vector<size_t> options = grid.getCoordinates(point).options;
    if (options[2] == 0 && options[3] == 1)
      return std::nullopt;
    double logTime = options[0] + options[1] > registerLimit ? 0.7 : 0;
    for (auto [knobCosts, option] : llvm::zip_equal(costs, options))
      logTime += knobCosts[option];
    return std::exp(logTime + (0.01 * std::sin(1000.0 * double(point))));
  }

  /// Searches with 2% of noise. Returns the best true time among the finalists,
  /// divided by that of all points.
  double getSearchRegret(uint64_t seed) {
    KnobSearch search(grid, seed);
    for (size_t count = 0; count < search.getDefaultPointCount(); count += 4)
      for (size_t point : search.proposePoints(4))
        search.setTime(point, getTime(point).transform([&](double time) {
          return time * (1 + (0.02 * sampleUnit()));
        }));
    double found = INFINITY;
    double best = INFINITY;
    for (size_t point : search.getLeaders(3))
      found = std::min(found, *getTime(point));
    for (size_t point = 0; point < grid.getPointCount(); ++point)
      best = std::min(best, getTime(point).value_or(INFINITY));
    return found / best;
  }

private:
  double sampleUnit() { return double(random() >> 11) * 0x1p-53; }

  std::mt19937_64 random;
  KnobGrid grid;
  std::vector<std::vector<double>> costs;
  size_t registerLimit;
};

TEST(KnobSearch, EndsWithinThreePercentAfterASeventhOfThePoints) {
  int successCount = 0;
  for (uint64_t seed = 0; seed < 20; ++seed)
    successCount +=
        SimulatedLandscape(
            {{4, true}, {4, true}, {3, true}, {4, true}, {3, false}}, seed)
            .getSearchRegret(seed) <= 1.03;
  EXPECT_GE(successCount, 18);
}

TEST(KnobSearch, FindsTheBestOfAHundredThousandPoints) {
  EXPECT_LE(SimulatedLandscape(std::vector<KnobAxis>(5, {10, true}), 1)
                .getSearchRegret(1),
            1.03);
}

RC_GTEST_PROP(KnobSearch, ProposesEveryPointExactlyOnce, (uint64_t seed)) {
  std::mt19937_64 random(seed);
  KnobGrid grid;
  for (size_t scriptCount = 1 + (random() % 2); scriptCount > 0;
       --scriptCount) {
    std::vector<KnobAxis> axes(random() % 4);
    for (KnobAxis &axis : axes)
      axis = {1 + (random() % 3), random() % 2 == 0};
    grid.addScript(axes);
  }
  KnobSearch search(grid, seed);
  std::set<size_t> proposed;
  size_t timedCount = 0;
  for (std::vector<size_t> points;
       !(points = search.proposePoints(1 + (random() % 6))).empty();)
    for (size_t point : points) {
      RC_ASSERT(point < grid.getPointCount() && proposed.insert(point).second);
      RC_ASSERT(grid.getPoint(grid.getCoordinates(point)) == point);
      // Times of zero, equal times and failures all occur.
      std::optional<double> time;
      if (random() % 3 != 0)
        time = double(random() % 3);
      timedCount += time ? 1 : 0;
      search.setTime(point, time);
    }
  RC_ASSERT(proposed.size() == grid.getPointCount());
  RC_ASSERT(search.getLeaders(SIZE_MAX).size() == timedCount);
}

TEST(KnobSearch, PointCountSaturates) {
  KnobGrid grid;
  grid.addScript(std::vector<KnobAxis>(70, {2, false}));
  EXPECT_EQ(grid.getPointCount(), SIZE_MAX);
}

TEST(KnobSearch, RelativeTimesIgnoreTheMachineSpeedOfARound) {
  RelativeTimes times;
  times.addRound({{0, 10}, {1, 20}});
  times.addRound({{0, 30}, {2, 15}});
  EXPECT_DOUBLE_EQ(*times.getTime(0), 10);
  EXPECT_DOUBLE_EQ(*times.getTime(2), 5);
  EXPECT_FALSE(times.getTime(3));
}
} // namespace
