//===- SuiteMerge.cpp - Combines shards and separate runs -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Comparison/Suite.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace bench;

/// An error names at most this many missing shards.
static constexpr size_t kMaxListedShards = 20;

static std::string formatShard(int64_t shardIndex, int64_t shardCount) {
  return formatv("shard {0}/{1}", shardIndex, shardCount);
}

/// Fails unless the two blobs can be part of one report.
static Error checkShardsMatch(const NamedResults &first,
                              const NamedResults &other) {
  const Result &a = first.results.results.front();
  const Result &b = other.results.results.front();
  if (a.suiteCase.shardCount == 1 && b.suiteCase.shardCount == 1)
    return Error::success();
  auto makeMismatchError = [&](const Twine &difference) {
    return createStringError("'" + first.path + "' and '" + other.path +
                             "' are not shards of one run: " + difference);
  };
  if (a.suiteCase.shardCount != b.suiteCase.shardCount)
    return makeMismatchError(formatv("their shard counts are {0} and {1}",
                                     a.suiteCase.shardCount,
                                     b.suiteCase.shardCount));
  if (a.suiteCase.suiteHash != b.suiteCase.suiteHash)
    return makeMismatchError("their cases or source files differ");
  if (getRevision(a.runInfo) != getRevision(b.runInfo))
    return makeMismatchError("their revisions are '" + getRevision(a.runInfo) +
                             "' and '" + getRevision(b.runInfo) + "'");
  return Error::success();
}

/// Makes the results of a single model a suite of one case. Its name gets a
/// number if it is among `usedNames`, since one model can be run many times.
static void convertToSuite(Results &results, std::set<std::string> &usedNames) {
  std::string stem = getCaseName(results.results.back());
  std::string name = stem.empty() ? "case" : stem;
  for (size_t number = 2; !usedNames.insert(name).second; ++number)
    name = stem + "#" + std::to_string(number);
  markSweepVariants(results);
  for (Result &result : results.results)
    result.suiteCase.name = name;
}

Expected<Results> bench::mergeBlobs(std::vector<NamedResults> blobs) {
  Results merged;
  std::vector<std::string> decodeErrors;
  for (const NamedResults &blob : blobs)
    if (!blob.results.decodeError.empty())
      decodeErrors.push_back("'" + blob.path +
                             "': " + blob.results.decodeError);
  merged.decodeError = join(decodeErrors, "; ");
  erase_if(blobs, [](const NamedResults &blob) {
    return blob.results.results.empty();
  });
  for (const NamedResults &blob : blobs)
    if (Error error = checkShardsMatch(blobs.front(), blob))
      return error;

  std::set<std::string> modelNames;
  std::map<std::string, const NamedResults *> blobsByCase;
  for (NamedResults &blob : blobs) {
    if (!isSuite(blob.results))
      convertToSuite(blob.results, modelNames);
    for (Result &result : blob.results.results) {
      const SuiteCase &suiteCase = result.suiteCase;
      const NamedResults *owner =
          blobsByCase.emplace(suiteCase.name, &blob).first->second;
      if (owner != &blob)
        return createStringError(
            (suiteCase.shardCount > 1
                 ? "duplicate " + formatShard(suiteCase.getShardIndex(),
                                              suiteCase.shardCount)
                 : "duplicate case '" + suiteCase.name + "'") +
            ": it is in both '" + owner->path + "' and '" + blob.path + "'");
      merged.results.push_back(std::move(result));
    }
  }
  return merged;
}

/// Describes what the cases at `indices` lack of the suite of `suiteCase`.
static void findMissingShards(const SuiteCase &suiteCase,
                              const std::set<int64_t> &indices,
                              std::vector<std::string> &messages) {
  int64_t shardCount = suiteCase.shardCount;
  std::map<int64_t, int64_t> presentCounts;
  for (int64_t index : indices)
    ++presentCounts[index % shardCount];
  for (int64_t shard = 0; shard < std::min(shardCount, suiteCase.caseCount);
       ++shard) {
    int64_t expectedCount =
        ((suiteCase.caseCount - shard - 1) / shardCount) + 1;
    int64_t missingCount = expectedCount - presentCounts[shard];
    if (missingCount <= 0)
      continue;
    if (messages.size() >= kMaxListedShards) {
      messages.emplace_back("and more");
      return;
    }
    std::string subject =
        shardCount > 1 ? formatShard(shard + 1, shardCount) : "the suite";
    messages.push_back(missingCount == expectedCount
                           ? subject + " is missing"
                           : formatv("{0} lacks {1} of its {2} cases", subject,
                                     missingCount, expectedCount)
                                 .str());
  }
}

std::string bench::describeMissingCases(const Results &suite) {
  std::map<std::string, std::pair<SuiteCase, std::set<int64_t>>> suitesByHash;
  for (const Result &result : suite.results) {
    auto &[suiteCase, indices] = suitesByHash[result.suiteCase.suiteHash];
    suiteCase = result.suiteCase;
    indices.insert(suiteCase.index);
  }
  std::vector<std::string> messages;
  for (const auto &[suiteCase, indices] : make_second_range(suitesByHash))
    findMissingShards(suiteCase, indices, messages);
  return join(messages, "; ");
}

/// Returns the first candidate of `results` as a failure with `message`.
static Result makeFailedResult(const Results &results, std::string message) {
  Result failed;
  const Result &source = results.results.back();
  failed.function = source.function;
  failed.build = source.build;
  failed.runInfo = source.runInfo;
  failed.suiteCase = source.suiteCase;
  failed.validation.variant.error = std::move(message);
  failed.metrics.measurements.setValue(kPageFaultsMetric, 0);
  failed.stopReason = blob::StopReason::NotCompiled;
  return failed;
}

Results bench::joinUnpairedSuites(Results baseline, Results candidate,
                                  StringRef baselineName,
                                  StringRef candidateName, bool hasSpeedGate) {
  Results joined{.decodeError = candidate.decodeError};
  CaseMap baselineCases = splitIntoCases(std::move(baseline));
  CaseMap candidateCases = splitIntoCases(std::move(candidate));
  for (auto &[name, results] : candidateCases) {
    auto joinCase = [&]() -> Expected<Results> {
      auto stored = baselineCases.find(name);
      if (stored == baselineCases.end())
        return createStringError("the baseline '" + baselineName +
                                 "' has no case '" + name + "'");
      if (const Result &last = stored->second.results.back();
          last.getStatus() == Status::NotCompiled)
        return createStringError("the baseline has no result: " +
                                 last.validation.variant.error);
      return joinUnpaired(std::move(stored->second), results, baselineName,
                          candidateName, hasSpeedGate);
    };
    SuiteCase suiteCase = results.results.back().suiteCase;
    // A failure of the candidate must not be hidden by one of the baseline.
    bool hasFailed = any_of(results.results, [](const Result &result) {
      return result.getStatus() != Status::Ok;
    });
    Expected<Results> pairs = joinCase();
    if (!pairs) {
      std::string message = toString(pairs.takeError());
      if (hasFailed)
        append_range(joined.results, results.results);
      else
        joined.results.push_back(makeFailedResult(results, message));
      continue;
    }
    for (Result &result : pairs->results) {
      result.suiteCase = suiteCase;
      result.validation.variant.groupCount *=
          std::max(suiteCase.caseCount, std::ssize(candidateCases));
      joined.results.push_back(std::move(result));
    }
  }
  return joined;
}
