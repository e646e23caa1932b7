//===- KnobSearch.cpp - The strategy of --tune ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiling a point costs more than timing it, so the search is Bayesian
// optimization, which needs few points. It first covers the grid, with the
// points of the largest variance. Then it takes those with the lowest
// confidence bound on their time: mostly among all points, and sometimes among
// the leader's neighbors.
//
//===----------------------------------------------------------------------===//

#include "bench/Comparison/KnobSearch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <numeric>

using namespace llvm;
using namespace bench;

/// The first points only cover the grid.
static constexpr size_t kSamplingPointCount = 12;
/// These limits keep the cost of a proposal far below that of compiling it.
static constexpr size_t kRandomCandidateCount = 600;
static constexpr size_t kMaxNeighborCount = 200;
static constexpr size_t kMaxObservationCount = 160;
/// The number of leaders whose neighbors are candidates.
static constexpr size_t kRefinedLeaderCount = 3;
/// The correlation of two points that differ only, but entirely, in one knob.
static constexpr double kKnobCorrelation = 0.3;
/// The variance of a measurement, relative to that between points.
static constexpr double kNoiseVariance = 0.02;
/// The number of standard deviations by which a proposal is optimistic.
static constexpr double kExplorationWeight = 2;
/// Log ratios to the leader are compressed beyond this value, so that the model
/// resolves the fast points instead of the slow ones.
static constexpr double kCompressionLogRatio = 0.3;
/// A time can be zero once the clock's cost is subtracted.
static constexpr double kMinPointSeconds = 1e-12;

void KnobGrid::addScript(std::vector<KnobAxis> axes) {
  size_t count = 1;
  for (const KnobAxis &axis : axes)
    count = SaturatingMultiply(count, axis.optionCount);
  firstPoints.push_back(pointCount);
  pointCount = SaturatingAdd(pointCount, count);
  scripts.push_back(std::move(axes));
}

KnobGrid::Coordinates KnobGrid::getCoordinates(size_t point) const {
  size_t script = upper_bound(firstPoints, point) - firstPoints.begin() - 1;
  Coordinates coordinates{script, std::vector<size_t>(scripts[script].size())};
  size_t offset = point - firstPoints[script];
  for (size_t knob = coordinates.options.size(); knob-- > 0;) {
    coordinates.options[knob] = offset % scripts[script][knob].optionCount;
    offset /= scripts[script][knob].optionCount;
  }
  return coordinates;
}

size_t KnobGrid::getPoint(const Coordinates &coordinates) const {
  size_t offset = 0;
  for (auto [axis, option] :
       zip_equal(scripts[coordinates.script], coordinates.options))
    offset = (offset * axis.optionCount) + option;
  return firstPoints[coordinates.script] + offset;
}

std::vector<size_t> KnobGrid::getNeighbors(size_t point) const {
  std::vector<size_t> neighbors;
  Coordinates coordinates = getCoordinates(point);
  for (auto [axis, option] :
       zip_equal(scripts[coordinates.script], coordinates.options)) {
    size_t original = option;
    for (option = 0; option < axis.optionCount; ++option)
      if (option != original)
        neighbors.push_back(getPoint(coordinates));
    option = original;
  }
  return neighbors;
}

namespace {
/// The posterior of a Gaussian process at a fixed set of points. Each
/// observation adds one column to a Cholesky factor of their covariance.
class GaussianProcess {
public:
  struct Prediction {
    KnobGrid::Coordinates coordinates;
    double mean = 0, variance = 1;
    std::vector<double> factorRow;
  };

  GaussianProcess(const KnobGrid &grid, const std::set<size_t> &points)
      : grid(grid) {
    for (size_t point : points)
      predictions[point].coordinates = grid.getCoordinates(point);
  }

  const Prediction &getPrediction(size_t point) const {
    return predictions.at(point);
  }
  /// Conditions on `value` at `point`, and removes that point from the set.
  void addObservation(size_t point, double value);

private:
  double getCovariance(const KnobGrid::Coordinates &a,
                       const KnobGrid::Coordinates &b) const;

  const KnobGrid &grid;
  std::map<size_t, Prediction> predictions;
};
} // namespace

/// A product over the knobs models their interactions, of which those of fewer
/// knobs have more weight.
double GaussianProcess::getCovariance(const KnobGrid::Coordinates &a,
                                      const KnobGrid::Coordinates &b) const {
  if (a.script != b.script)
    return 0;
  ArrayRef<KnobAxis> axes = grid.getAxes(a.script);
  double covariance = 1;
  for (size_t knob = 0; knob < axes.size(); ++knob) {
    double distance =
        std::abs(double(a.options[knob]) - double(b.options[knob]));
    if (distance == 0)
      continue;
    double similarity =
        axes[knob].isOrdered
            ? std::exp(-3 * distance / double(axes[knob].optionCount))
            : 0;
    covariance *= kKnobCorrelation + ((1 - kKnobCorrelation) * similarity);
  }
  return covariance;
}

void GaussianProcess::addObservation(size_t point, double value) {
  Prediction observed = std::move(predictions.extract(point).mapped());
  double deviation = std::sqrt(observed.variance + kNoiseVariance);
  for (Prediction &other : make_second_range(predictions)) {
    double explained =
        std::inner_product(other.factorRow.begin(), other.factorRow.end(),
                           observed.factorRow.begin(), 0.0);
    double factor =
        (getCovariance(other.coordinates, observed.coordinates) - explained) /
        deviation;
    other.factorRow.push_back(factor);
    other.mean += factor * (value - observed.mean) / deviation;
    other.variance = std::max(other.variance - (factor * factor), 0.0);
  }
}

/// Returns the values that the process models: the compressed and standardized
/// `logTimes`. A failed point counts as the slowest.
static std::map<size_t, double>
getModelTargets(std::map<size_t, double> logTimes) {
  double fastest = INFINITY;
  double slowest = -INFINITY;
  for (double logTime : make_second_range(logTimes)) {
    fastest = std::min(fastest, logTime);
    slowest = std::isinf(logTime) ? slowest : std::max(slowest, logTime);
  }
  double sum = 0;
  double squareSum = 0;
  for (double &value : make_second_range(logTimes)) {
    double excess =
        std::isinf(fastest)
            ? 0
            : std::min(value, slowest + kCompressionLogRatio) - fastest;
    value = std::log1p(excess / kCompressionLogRatio);
    sum += value;
    squareSum += value * value;
  }
  auto count = static_cast<double>(logTimes.size());
  for (double &value : make_second_range(logTimes)) {
    double mean = sum / count;
    value = (value - mean) /
            std::sqrt(std::max((squareSum / count) - (mean * mean), 1e-9));
  }
  return logTimes;
}

std::set<size_t> KnobSearch::listCandidates() {
  size_t pointCount = grid.getPointCount();
  std::set<size_t> candidates;
  size_t count = std::min(kRandomCandidateCount, pointCount - visited.size());
  while (candidates.size() < count)
    if (size_t point = random() % pointCount; !visited.contains(point))
      candidates.insert(point);
  for (size_t leader : getLeaders(kRefinedLeaderCount)) {
    std::vector<size_t> neighbors = grid.getNeighbors(leader);
    // Of very many neighbors, the nearest in the grid's order are kept.
    stable_sort(neighbors, [&](size_t a, size_t b) {
      return AbsoluteDifference(a, leader) < AbsoluteDifference(b, leader);
    });
    for (size_t point : ArrayRef(neighbors).take_front(kMaxNeighborCount))
      if (!visited.contains(point))
        candidates.insert(point);
  }
  return candidates;
}

std::vector<size_t> KnobSearch::proposePoints(size_t count) {
  std::set<size_t> modelPoints = listCandidates();
  std::vector<size_t> candidates(modelPoints.begin(), modelPoints.end());
  // The order breaks ties. The result of `std::shuffle` is not portable.
  llvm::shuffle(candidates.begin(), candidates.end(), random);

  // The model gets the leaders, and a random sample of the other points.
  std::map<size_t, double> targets = getModelTargets(logTimes);
  std::vector<size_t> leaders = getLeaders(kMaxObservationCount / 2);
  std::set<size_t> observed(leaders.begin(), leaders.end());
  std::vector<size_t> evaluated;
  append_range(evaluated, make_first_range(targets));
  llvm::shuffle(evaluated.begin(), evaluated.end(), random);
  for (size_t point : evaluated)
    if (observed.size() < kMaxObservationCount)
      observed.insert(point);
  modelPoints.insert(observed.begin(), observed.end());
  GaussianProcess process(grid, modelPoints);
  for (size_t point : observed)
    process.addObservation(point, targets[point]);

  std::vector<size_t> neighbors;
  if (!leaders.empty())
    neighbors = grid.getNeighbors(leaders.front());
  llvm::sort(neighbors);
  std::vector<size_t> points;
  while (points.size() < count && !candidates.empty()) {
    bool isSampling = visited.size() < kSamplingPointCount;
    // Every fourth point is next to the leader, which the model may misjudge.
    bool isRefining = !isSampling && visited.size() % 4 == 0;
    auto getPriority = [&](size_t point) {
      const GaussianProcess::Prediction &prediction =
          process.getPrediction(point);
      double bonus = kExplorationWeight * std::sqrt(prediction.variance);
      return std::pair(isRefining && llvm::binary_search(neighbors, point),
                       isSampling ? bonus : bonus - prediction.mean);
    };
    auto best = std::ranges::max_element(candidates, {}, getPriority);
    points.push_back(*best);
    visited.insert(*best);
    // Assuming the predicted time keeps the next point away from this one.
    process.addObservation(*best, process.getPrediction(*best).mean);
    candidates.erase(best);
  }
  return points;
}

void KnobSearch::setTime(size_t point, std::optional<double> seconds) {
  visited.insert(point);
  logTimes[point] =
      seconds ? std::log(std::max(*seconds, kMinPointSeconds)) : INFINITY;
}

std::vector<size_t> KnobSearch::getLeaders(size_t count) const {
  std::vector<size_t> leaders;
  for (auto [point, logTime] : logTimes)
    if (std::isfinite(logTime))
      leaders.push_back(point);
  std::ranges::stable_sort(leaders, {},
                           [&](size_t point) { return logTimes.at(point); });
  leaders.resize(std::min(count, leaders.size()));
  return leaders;
}

size_t KnobSearch::getDefaultPointCount() const {
  constexpr size_t kMinCount = 32, kMaxCount = 256, kPointsPerEvaluation = 7;
  size_t pointCount = grid.getPointCount();
  return std::min(pointCount, std::clamp(pointCount / kPointsPerEvaluation,
                                         kMinCount, kMaxCount));
}

void RelativeTimes::addRound(const std::map<size_t, double> &seconds) {
  auto getLog = [](double time) {
    return std::log(std::max(time, kMinPointSeconds));
  };
  // A point with more rounds says more about the machine's speed in this one.
  double offsetSum = 0;
  double weightSum = 0;
  for (auto [point, time] : seconds) {
    const Estimate &estimate = estimates[point];
    offsetSum += estimate.roundCount * (getLog(time) - estimate.logTime);
    weightSum += estimate.roundCount;
  }
  double offset = weightSum > 0 ? offsetSum / weightSum : 0;
  for (auto [point, time] : seconds) {
    Estimate &estimate = estimates[point];
    ++estimate.roundCount;
    estimate.logTime +=
        (getLog(time) - offset - estimate.logTime) / estimate.roundCount;
  }
}

std::optional<double> RelativeTimes::getTime(size_t point) const {
  auto estimate = estimates.find(point);
  if (estimate == estimates.end())
    return std::nullopt;
  return std::exp(estimate->second.logTime);
}
