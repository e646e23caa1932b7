//===- SuiteAnalysis.cpp - The rows and the geomean of a suite ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Comparison/Suite.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <cmath>
#include <set>

using namespace llvm;
using namespace bench;

bool bench::isSuite(const Results &results) {
  return !results.results.empty() &&
         !results.results.front().suiteCase.name.empty();
}

std::string bench::getCaseName(const Result &result) {
  if (!result.suiteCase.name.empty())
    return result.suiteCase.name;
  StringRef stem = sys::path::stem(result.build.model);
  return stem.empty() || stem == "-" ? result.function : stem.str();
}

std::string bench::getResultName(const Result &result) {
  const Variant &variant = result.validation.variant;
  std::string name = getCaseName(result);
  if (!result.shapes.empty())
    name += "[" + result.shapes + "]";
  if (variant.isBaseline)
    return name + " (baseline)";
  return variant.isInSweep ? name + " (" + variant.name + ")" : name;
}

void bench::markSweepVariants(Results &results) {
  std::set<StringRef> candidateNames;
  for (const Result &result : results.results)
    if (!result.validation.variant.isBaseline)
      candidateNames.insert(result.validation.variant.name);
  for (Result &result : results.results)
    result.validation.variant.isInSweep = candidateNames.size() > 1;
}

CaseMap bench::splitIntoCases(Results results) {
  CaseMap cases;
  // A baseline can be another file, so a single model has its candidate's name.
  std::string modelName = isSuite(results) || results.results.empty()
                              ? ""
                              : getCaseName(results.results.back());
  for (Result &result : results.results)
    cases[modelName.empty() ? result.suiteCase.name : modelName]
        .results.push_back(std::move(result));
  return cases;
}

static SuiteRow::Category getCategory(const SuiteRow &row) {
  Verdict verdict = row.getRatio() ? row.comparison->verdict : Verdict::Same;
  if (row.gate == Gate::Failed || verdict == Verdict::Slower)
    return SuiteRow::Regressed;
  if (row.failure)
    return SuiteRow::Failed;
  if (row.gate == Gate::Undecided)
    return SuiteRow::Undecided;
  if (verdict == Verdict::Faster)
    return SuiteRow::Faster;
  if (verdict == Verdict::Inconclusive)
    return SuiteRow::Inconclusive;
  return row.comparison && row.comparison->isIdentical ? SuiteRow::Identical
                                                       : SuiteRow::Unchanged;
}

/// Returns a key that puts failed gates and then larger changes first.
static std::tuple<SuiteRow::Category, bool, double>
getSortKey(const SuiteRow &row) {
  double ratio = row.getRatio().value_or(Ratio()).value;
  if (row.category == SuiteRow::Regressed)
    return {row.category, row.gate != Gate::Failed, -ratio};
  return {row.category, false, row.category == SuiteRow::Faster ? ratio : 0};
}

/// The intervals of a suite hold simultaneously, so the geometric means of
/// their bounds bound that of the true ratios. A standard error would be
/// narrower, but it holds neither under adaptive stopping nor for a bias that
/// cases share.
static void computeGeomean(SuiteSummary &summary) {
  double logSum = 0;
  std::optional<Interval> logBounds = Interval{0, 0};
  for (const SuiteRow &row : summary.rows) {
    std::optional<Ratio> ratio = row.getRatio();
    if (!ratio)
      continue;
    ++summary.ratioCount;
    logSum += std::log(ratio->value);
    if (!ratio->interval || !logBounds) {
      logBounds.reset();
      continue;
    }
    logBounds->low += std::log(ratio->interval->low);
    logBounds->high += std::log(ratio->interval->high);
  }
  if (summary.ratioCount == 0)
    return;
  auto getMean = [&](double sum) {
    return std::exp(sum / static_cast<double>(summary.ratioCount));
  };
  summary.geomean = Ratio{getMean(logSum)};
  if (logBounds)
    summary.geomean->interval = {getMean(logBounds->low),
                                 getMean(logBounds->high)};
}

SuiteSummary bench::summarizeSuite(const AnalyzedResults &results) {
  std::vector<SuiteRow> rows(results.results.size());
  // The ratios of a sweep without a baseline are to its fastest variant.
  for (const ComparisonGroup &group : results.summary.groups)
    for (const Comparison &comparison : group.comparisons)
      if (group.baseline)
        rows[comparison.candidate].comparison = &comparison;
  for (const Gate &gate : results.summary.gates)
    if (std::optional<Gate::Outcome> &worst = rows[gate.result].gate;
        !worst || worst == Gate::Passed || gate.outcome == Gate::Failed)
      worst = gate.outcome;

  SuiteSummary summary;
  for (auto [index, result, row] : enumerate(results.results, rows)) {
    if (result.validation.variant.isBaseline)
      continue;
    row.name = getResultName(result);
    row.result = index;
    if (result.getStatus() != Status::Ok)
      row.failure = &result;
    else if (row.comparison &&
             results.results[row.comparison->baseline].getStatus() !=
                 Status::Ok)
      row.failure = &results.results[row.comparison->baseline];
    row.category = getCategory(row);
    summary.rows.push_back(std::move(row));
  }
  stable_sort(summary.rows, [](const SuiteRow &a, const SuiteRow &b) {
    return getSortKey(a) < getSortKey(b);
  });
  computeGeomean(summary);
  return summary;
}

/// Moves the results of `part` to the end of `suite`, and adjusts their
/// indices.
static void appendCase(AnalyzedResults &suite, AnalyzedResults &part) {
  size_t offset = suite.results.size();
  for (ComparisonGroup &group : part.summary.groups) {
    for (size_t &index : group.results)
      index += offset;
    for (std::optional<size_t> *index : {&group.baseline, &group.winner})
      if (*index)
        **index += offset;
    for (Comparison &comparison : group.comparisons) {
      comparison.baseline += offset;
      comparison.candidate += offset;
    }
    for (RankEntry &entry : group.ranking)
      entry.result += offset;
    suite.summary.groups.push_back(std::move(group));
  }
  for (Gate &gate : part.summary.gates)
    suite.summary.gates.emplace_back(std::move(gate)).result += offset;
  std::ranges::move(part.results, std::back_inserter(suite.results));
}

/// Returns `overrides`, with the stored thresholds of a case that has its own.
static GateThresholds getCaseThresholds(const Result &result,
                                        GateThresholds overrides) {
  if (!result.suiteCase.hasOwnGates)
    return overrides;
  auto preferStored = [&](auto... fields) {
    const GateThresholds &stored = result.validation.thresholds;
    ((overrides.*fields = stored.*fields ? stored.*fields : overrides.*fields),
     ...);
  };
  preferStored(&GateThresholds::resolution, &GateThresholds::maxSlowdown,
               &GateThresholds::minSpeedup, &GateThresholds::maxAllocs,
               &GateThresholds::maxCopies, &GateThresholds::maxSpills);
  return overrides;
}

AnalyzedResults bench::analyzeSuite(Results suite,
                                    const GateThresholds &overrides) {
  AnalyzedResults analyzed;
  analyzed.decodeError = suite.decodeError;
  analyzed.summary.thresholds = overrides;
  using SortKey = decltype(getSortKey(SuiteRow()));
  std::multimap<SortKey, AnalyzedResults> sortedCases;
  for (auto &[name, results] : splitIntoCases(std::move(suite))) {
    GateThresholds thresholds =
        getCaseThresholds(results.results.back(), overrides);
    AnalyzedResults part = analyzeComparisons(std::move(results), thresholds);
    std::vector<SuiteRow> rows = summarizeSuite(part).rows;
    SortKey key = getSortKey(rows.empty() ? SuiteRow() : rows.front());
    sortedCases.emplace(key, std::move(part));
  }
  for (auto &[key, part] : sortedCases)
    appendCase(analyzed, part);
  return analyzed;
}
