//===- ComparisonAnalysis.cpp - From results to verdicts ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Comparison/ComparisonAnalysis.h"

#include "Gates.h"
#include "llvm/ADT/MapVector.h"

#include <cmath>

using namespace llvm;
using namespace bench;

namespace {
/// The samples of a function or a node group, partitioned into rounds.
struct Series {
  std::vector<double> samples;
  ArrayRef<Round> rounds;
  /// Selects the field of a round that indexes its first sample.
  size_t Round::*firstIndex;
  /// The series of the nodes that add up to this one, if they are known.
  std::vector<Series> parts;

  /// Returns the samples of `round`, which must be an element of `rounds`.
  ArrayRef<double> getSamples(const Round &round) const {
    const Round *nextRound = &round + 1;
    size_t end = samples.size();
    if (nextRound != rounds.end())
      end = std::min(end, nextRound->*firstIndex);
    size_t begin = std::min(round.*firstIndex, end);
    return ArrayRef(samples).slice(begin, end - begin);
  }

  /// Returns the samples of each part in `round`, unless one of them has none.
  std::vector<ArrayRef<double>> getPartSamples(const Round &round) const {
    std::vector<ArrayRef<double>> partSamples;
    for (const Series &part : parts)
      if (partSamples.emplace_back(part.getSamples(round)).empty())
        return {};
    return partSamples;
  }
};

/// Computes the comparisons and the ranking of one comparison group.
class GroupAnalyzer {
public:
  GroupAnalyzer(const AnalyzedResults &results, ComparisonGroup &group);
  void run();

private:
  Comparison compareVariants(size_t baselineIndex, size_t candidateIndex) const;
  void compareNodes(Comparison &comparison) const;
  void rankVariants();
  /// Inserts the results that only a search has timed into the ranking.
  void rankSearchResults();
  /// Returns a ratio without an interval, since the search selected its
  /// samples.
  Comparison compareSearchResult(size_t baselineIndex,
                                 size_t candidateIndex) const;

  ArrayRef<Result> results;
  ComparisonGroup &group;
  double resolution;
  /// The significance level of each comparison of two variants.
  double alpha;
};
} // namespace

/// Calls `visit` with each pair of rounds of `a` and `b` that have equal
/// indices.
template <typename Visitor>
static void forEachSharedRound(ArrayRef<Round> a, ArrayRef<Round> b,
                               Visitor visit) {
  for (const Round &round : a) {
    b = b.drop_while(
        [&](const Round &other) { return other.index < round.index; });
    if (!b.empty() && b.front().index == round.index)
      visit(round, b.front());
  }
}

static std::optional<Ratio> estimateRatio(const Series &baseline,
                                          const Series &candidate, double alpha,
                                          double bias = kSystematicError) {
  if (baseline.samples.empty() || candidate.samples.empty())
    return std::nullopt;
  if (baseline.rounds.empty() || candidate.rounds.empty())
    return estimateUnpaired(baseline.samples, candidate.samples, alpha);
  bool isNode = baseline.firstIndex == &Round::firstNodeSampleIndex;
  std::vector<RoundSamples> nodeRounds;
  std::vector<RoundSummary> rounds;
  forEachSharedRound(
      baseline.rounds, candidate.rounds,
      [&](const Round &baselineRound, const Round &candidateRound) {
        ArrayRef<double> baselineSamples = baseline.getSamples(baselineRound);
        ArrayRef<double> candidateSamples =
            candidate.getSamples(candidateRound);
        if (baselineSamples.empty() || candidateSamples.empty())
          return;
        if (isNode)
          return nodeRounds.push_back({baselineSamples, candidateSamples});
        rounds.push_back(summarizeRound(baselineSamples, candidateSamples));
        auto baselineParts = baseline.getPartSamples(baselineRound);
        auto candidateParts = candidate.getPartSamples(candidateRound);
        // The minimum depends on the number of samples.
        if (!baselineParts.empty() && !candidateParts.empty() &&
            baselineParts.front().size() == candidateParts.front().size())
          rounds.back() = summarizeRoundByNode(rounds.back(), baselineParts,
                                               candidateParts);
      });
  if (isNode)
    rounds = summarizeNodeRounds(nodeRounds);
  if (rounds.empty())
    return std::nullopt;
  return estimatePaired(rounds, alpha, bias);
}

static Series getSeries(const Result &result) {
  return {result.rounds.empty() ? result.time.samples : result.onCpuTimes,
          result.rounds, &Round::firstSampleIndex};
}

static Series getSeries(const Result &result, ArrayRef<int64_t> nodes) {
  Series series{{}, result.rounds, &Round::firstNodeSampleIndex};
  for (int64_t id : nodes) {
    ArrayRef<double> samples = result.nodes[id].time.samples;
    // Isolated nodes differ in how many samples they have.
    series.samples.resize(
        id == nodes.front() ? samples.size()
                            : std::min(samples.size(), series.samples.size()));
    for (auto [sum, sample] : zip(series.samples, samples))
      sum += sample;
  }
  return series;
}

/// Returns the function's series, with those of its nodes if they add up to it:
/// all are timed in place on a CPU, and their probes cost next to nothing.
static Series getSeriesWithParts(const Result &result) {
  constexpr double kMaxUnattributedFraction = 0.05;
  Series series = getSeries(result);
  std::vector<const Node *> nodes = result.getTimedNodes();
  double seconds = result.time.median.value_or(0);
  double probeSeconds = 0;
  for (const Node *node : nodes)
    probeSeconds += result.getClockCost(node);
  bool hasUntimedNode = any_of(
      result.nodes, [](const Node &node) { return node.probeCount == 0; });
  if (nodes.size() < 2 || hasUntimedNode || result.areNodesIsolated ||
      result.device || probeSeconds > kNegligibleProbeFraction * seconds ||
      std::abs(result.getUnattributed().value_or(0)) >
          kMaxUnattributedFraction * seconds)
    return series;
  for (const Node *node : nodes)
    series.parts.push_back(getSeries(result, node->id));
  return series;
}

static bool wasTimed(const Result &result) {
  return result.getStatus() == Status::Ok && result.time.median;
}

static bool isSearchOnly(const Result &result) {
  return result.validation.variant.isSearchOnly;
}

GroupAnalyzer::GroupAnalyzer(const AnalyzedResults &analyzed,
                             ComparisonGroup &group)
    : results(analyzed.results), group(group),
      resolution(analyzed.summary.getResolution()) {
  // The Bonferroni correction counts every pair, because the data determine
  // which pairs a ranking compares.
  auto variantCount = static_cast<double>(std::max<size_t>(
      count_if(group.results,
               [&](size_t index) { return !isSearchOnly(results[index]); }),
      2));
  const Variant &variant = results[group.results.front()].validation.variant;
  alpha = kFamilywiseAlpha / static_cast<double>(variant.groupCount) /
          (variantCount * (variantCount - 1) / 2);
  // Half of alpha is reserved for the nodes, however many they are.
  if (any_of(group.results, [&](size_t index) {
        return !results[index].getTimedNodes().empty();
      }))
    alpha /= 2;
}

Comparison GroupAnalyzer::compareVariants(size_t baselineIndex,
                                          size_t candidateIndex) const {
  const Result &baseline = results[baselineIndex];
  const Result &candidate = results[candidateIndex];
  Comparison comparison;
  comparison.baseline = baselineIndex;
  comparison.candidate = candidateIndex;
  if (candidate.validation.check)
    comparison.outputs = candidate.validation.check->status;
  forEachSharedRound(baseline.rounds, candidate.rounds,
                     [&](const Round &round, const Round &) {
                       ++comparison.roundCount;
                       comparison.measuringTime += round.seconds;
                     });
  if (wasTimed(baseline) && wasTimed(candidate))
    comparison.ratio = estimateRatio(getSeriesWithParts(baseline),
                                     getSeriesWithParts(candidate), alpha);
  if (comparison.ratio && comparison.ratio->interval)
    comparison.ratio = narrowIfSeparated(
        comparison.ratio,
        {getSeries(baseline).samples, baseline.getClockCost()},
        {getSeries(candidate).samples, candidate.getClockCost()});
  comparison.isIdentical = baseline.stopReason == blob::StopReason::Identical &&
                           candidate.stopReason == baseline.stopReason;
  if (comparison.isIdentical)
    comparison.ratio = Ratio{1, Interval{1, 1}};
  comparison.verdict = getVerdict(comparison.ratio, resolution);
  return comparison;
}

/// Returns the seconds of the probes in `nodes`, which bound their time's
/// error.
static double getProbeCost(const Result &result, ArrayRef<int64_t> nodes) {
  double seconds = 0;
  for (int64_t id : nodes)
    seconds += result.getClockCost(&result.nodes[id]);
  return seconds;
}

void GroupAnalyzer::compareNodes(Comparison &comparison) const {
  const Result &baseline = results[comparison.baseline];
  const Result &candidate = results[comparison.candidate];
  if (!comparison.ratio || baseline.getTimedNodes().empty() ||
      candidate.getTimedNodes().empty() ||
      baseline.areNodesIsolated != candidate.areNodesIsolated)
    return;
  std::vector<NodeGroup> nodeGroups =
      matchNodes(baseline.getTimedNodes(), candidate.getTimedNodes());
  double nodeAlpha = alpha / static_cast<double>(nodeGroups.size());
  for (const NodeGroup &nodes : nodeGroups) {
    NodeDifference &row = comparison.nodes.emplace_back(NodeDifference{nodes});
    Series baselineSeries = getSeries(baseline, nodes.baseline);
    Series candidateSeries = getSeries(candidate, nodes.candidate);
    row.baselineTime = summarize(baselineSeries.samples).median.value_or(0);
    row.candidateTime = summarize(candidateSeries.samples).median.value_or(0);
    double baselineCost = getProbeCost(baseline, nodes.baseline);
    double candidateCost = getProbeCost(candidate, nodes.candidate);
    if (row.baselineTime > baselineCost && row.candidateTime > candidateCost) {
      double bias = kSystematicError + (baselineCost / row.baselineTime) +
                    (candidateCost / row.candidateTime);
      row.ratio =
          estimateRatio(baselineSeries, candidateSeries, nodeAlpha, bias);
    }
    row.ratio =
        narrowIfSeparated(row.ratio, {baselineSeries.samples, baselineCost},
                          {candidateSeries.samples, candidateCost});
    row.verdict = getVerdict(row.ratio, resolution);
  }
}

void GroupAnalyzer::rankVariants() {
  std::vector<size_t> timedIndices;
  copy_if(group.results, std::back_inserter(timedIndices), [&](size_t index) {
    return wasTimed(results[index]) && !isSearchOnly(results[index]);
  });
  if (timedIndices.empty())
    return;
  // The medians come from different rounds, so sort by the paired ratio to a
  // variant that ran in every round, and then by that to the fastest. These
  // ratios are not transitive, so a tie can keep changing the fastest.
  constexpr int kMaxSortCount = 4;
  size_t fastest = *max_element(timedIndices, [&](size_t a, size_t b) {
    return results[a].rounds.size() < results[b].rounds.size();
  });
  std::map<size_t, Ratio> ratios;
  for (int sortCount = 1;; ++sortCount) {
    for (size_t index : timedIndices)
      ratios[index] = compareVariants(fastest, index).ratio.value_or(Ratio());
    std::ranges::stable_sort(timedIndices, {}, [&](size_t index) {
      return std::pair(sortCount < kMaxSortCount
                           ? ratios[index].value
                           : std::max(ratios[index].value, 1.0),
                       index != fastest);
    });
    if (timedIndices.front() == fastest)
      break;
    fastest = timedIndices.front();
  }

  std::vector<RankEntry> &ranking = group.ranking;
  double fastestTime = *results[fastest].time.median;
  ranking.push_back({.result = fastest, .time = fastestTime});
  size_t tieStart = 0;
  for (size_t index : drop_begin(timedIndices)) {
    Verdict verdict = compareVariants(ranking[tieStart].result, index).verdict;
    bool isTied = verdict != Verdict::Slower;
    if (isTied)
      ranking[tieStart].isTied = true;
    else
      tieStart = ranking.size();
    ranking.push_back({index, tieStart + 1, isTied,
                       verdict != Verdict::Inconclusive, ratios[index],
                       fastestTime * std::max(ratios[index].value, 1.0)});
  }
}

void GroupAnalyzer::rankSearchResults() {
  std::vector<RankEntry> &ranking = group.ranking;
  size_t finalCount = ranking.size();
  auto getSearchTime = [&](const RankEntry &entry) {
    return results[entry.result].validation.variant.searchTime.value_or(0);
  };
  for (size_t index : group.results)
    if (isSearchOnly(results[index]) && wasTimed(results[index]))
      ranking.push_back(
          {.result = index, .rank = 0, .time = *results[index].time.median});
  if (ranking.size() == finalCount)
    return;

  // The search's times are only relative, so they are scaled to a measured one:
  // that of the first finalist, or else the median of the search's leader.
  MutableArrayRef<RankEntry> searchEntries =
      MutableArrayRef(ranking).drop_front(finalCount);
  std::ranges::stable_sort(searchEntries, {}, getSearchTime);
  auto anchor = find_if(ranking, [&](const RankEntry &entry) {
    return getSearchTime(entry) > 0;
  });
  double scale =
      anchor == ranking.end() ? 0 : anchor->time / getSearchTime(*anchor);
  for (RankEntry &entry : searchEntries)
    entry.time = scale * getSearchTime(entry);
  // Rounding must not put a duplicate before the finalist that it is scaled to.
  std::ranges::stable_sort(ranking, {}, [](const RankEntry &entry) {
    return entry.time * (entry.rank == 0 ? 1 + 1e-9 : 1);
  });

  // A finalist's tie extends over the other variants that are inside it.
  std::map<size_t, size_t> newRanks;
  for (auto [position, entry] : enumerate(ranking))
    entry.rank =
        entry.rank == 0
            ? position + 1
            : newRanks.try_emplace(entry.rank, position + 1).first->second;
  for (size_t position = ranking.size() - 1; position-- > 0;)
    if (ranking[position + 1].rank < ranking[position].rank) {
      ranking[position].rank = ranking[position + 1].rank;
      ranking[position].isTied = true;
    }
}

Comparison GroupAnalyzer::compareSearchResult(size_t baselineIndex,
                                              size_t candidateIndex) const {
  Comparison comparison;
  comparison.baseline = baselineIndex;
  comparison.candidate = candidateIndex;
  if (const std::optional<OutputCheck> &check =
          results[candidateIndex].validation.check)
    comparison.outputs = check->status;
  const RankEntry *baseline = findRankEntry(group, baselineIndex);
  const RankEntry *candidate = findRankEntry(group, candidateIndex);
  if (baseline && candidate && baseline->time > 0)
    comparison.ratio = Ratio{candidate->time / baseline->time};
  return comparison;
}

void GroupAnalyzer::run() {
  if (group.isSweep())
    rankVariants();
  std::optional<size_t> reference = group.baseline;
  if (!reference && !group.ranking.empty())
    reference = group.ranking.front().result;
  rankSearchResults();
  if (!reference && group.ranking.empty())
    return;
  size_t baseline = reference ? *reference : group.ranking.front().result;
  for (size_t index : group.results) {
    if (index == baseline)
      continue;
    if (isSearchOnly(results[index]))
      group.comparisons.push_back(compareSearchResult(baseline, index));
    else
      compareNodes(
          group.comparisons.emplace_back(compareVariants(baseline, index)));
  }
}

const RankEntry *bench::findRankEntry(const ComparisonGroup &group,
                                      size_t index) {
  auto entry = std::ranges::find(group.ranking, index, &RankEntry::result);
  return entry == group.ranking.end() ? nullptr : &*entry;
}

/// Sets the winner of each group: the candidate with the lowest geometric mean
/// among those that were timed in all groups. In a search that has finalists,
/// it is one of them.
static void selectWinner(AnalyzedResults &results) {
  struct Score {
    double logTimeSum = 0;
    /// The variant's result in each group.
    std::vector<size_t> indices;
  };
  std::vector<ComparisonGroup> &groups = results.summary.groups;
  bool hasFinalists = any_of(results.results, [](const Result &result) {
    return !isSearchOnly(result) && !result.validation.variant.isBaseline;
  });
  MapVector<StringRef, Score> scores;
  for (auto [groupIndex, group] : enumerate(groups))
    for (const RankEntry &entry : group.ranking) {
      const Variant &variant = results.results[entry.result].validation.variant;
      if (variant.isBaseline || (hasFinalists && variant.isSearchOnly))
        continue;
      Score &score = scores[variant.name];
      if (score.indices.size() != groupIndex)
        continue;
      score.logTimeSum += std::log(entry.time);
      score.indices.push_back(entry.result);
    }
  const Score *best = nullptr;
  for (const Score &score : make_second_range(scores))
    if (score.indices.size() == groups.size() &&
        (!best || score.logTimeSum < best->logTimeSum))
      best = &score;
  if (best)
    for (auto [group, index] : zip_equal(groups, best->indices))
      group.winner = index;
}

/// Removes the gates of the variants of a search, except those of its winner.
static void removeGatesOfLosers(AnalyzedResults &results) {
  erase_if(results.summary.gates, [&](const Gate &gate) {
    return results.results[gate.result].validation.variant.combinationCount >
               0 &&
           none_of(results.summary.groups, [&](const ComparisonGroup &group) {
             return group.isSweep() ? group.winner == gate.result
                                    : is_contained(group.results, gate.result);
           });
  });
}

static GateThresholds mergeThresholds(GateThresholds overrides,
                                      const GateThresholds &stored) {
  if (!overrides.resolution)
    overrides.resolution = stored.resolution;
  if (overrides.hasSpeedGate() || overrides.hasCountGate() ||
      overrides.maxSpills)
    return overrides;
  GateThresholds combined = stored;
  combined.resolution = overrides.resolution;
  return combined;
}

AnalyzedResults bench::analyzeComparisons(Results input,
                                          const GateThresholds &overrides) {
  AnalyzedResults results{std::move(input), {overrides}};
  ComparisonSummary &summary = results.summary;
  std::map<int64_t, ComparisonGroup> groups;
  for (auto [index, result] : enumerate(results.results)) {
    summary.thresholds =
        mergeThresholds(overrides, result.validation.thresholds);
    const Variant &variant = result.validation.variant;
    if (variant.groupIndex < 0)
      continue;
    groups[variant.groupIndex].results.push_back(index);
    if (variant.isBaseline)
      groups[variant.groupIndex].baseline = index;
  }
  for (auto &[groupIndex, group] : groups) {
    GroupAnalyzer(results, group).run();
    summary.groups.push_back(std::move(group));
  }
  selectWinner(results);
  summary.gates = evaluateGates(results);
  removeGatesOfLosers(results);
  return results;
}
