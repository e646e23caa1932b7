//===- Unpaired.cpp - Comparing the results of separate runs --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Comparison/ComparisonAnalysis.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

static Error compareTypes(StringRef noun, ArrayRef<std::string> baseline,
                          ArrayRef<std::string> candidate) {
  auto makeSignatureError = [](const std::string &detail) {
    return createStringError("the signatures differ: " + detail);
  };
  if (baseline.size() != candidate.size())
    return makeSignatureError(
        formatv("the count of {0}s is {1} in the baseline, but {2} in "
                "the candidate",
                noun, baseline.size(), candidate.size()));
  for (auto [index, baselineType, candidateType] :
       enumerate(baseline, candidate))
    if (baselineType != candidateType)
      return makeSignatureError(
          formatv("{0} {1} is {2} in the baseline, but {3} in the candidate",
                  noun, index, baselineType, candidateType));
  return Error::success();
}

Error bench::checkSignatures(const FunctionMetadata &baseline,
                             const FunctionMetadata &candidate) {
  auto formatTransferSettings = [](const BuildInfo &build) {
    return formatv("{0} with {1} memory and resident arguments [{2}]",
                   build.scope, build.hostMemory,
                   make_range(build.resident.begin(), build.resident.end()))
        .str();
  };
  auto getTransferSettings = [](const BuildInfo &build) {
    return std::tie(build.scope, build.hostMemory, build.resident);
  };
  if (baseline.build.isOnDevice() && candidate.build.isOnDevice() &&
      getTransferSettings(baseline.build) !=
          getTransferSettings(candidate.build))
    return createStringError("baseline and candidate differ in --scope, "
                             "--host-memory or --resident: " +
                             formatTransferSettings(baseline.build) +
                             " versus " +
                             formatTransferSettings(candidate.build));
  if (!baseline.signature || !candidate.signature)
    return Error::success();
  if (Error error = compareTypes("argument", baseline.signature->arguments,
                                 candidate.signature->arguments))
    return error;
  return compareTypes("result", baseline.signature->results,
                      candidate.signature->results);
}

/// Fails if two separate runs differ in a setting that changes the time of the
/// same code. The hardware may differ, unless a gate relies on the ratio.
static Error checkSettings(const Result &baseline, const Result &candidate,
                           bool hasSpeedGate) {
  std::vector<std::string> differences;
  auto compareSetting = [&](StringRef name, auto getSetting) {
    if (getSetting(baseline) != getSetting(candidate))
      differences.push_back(
          formatv("{0} is '{1}' in the baseline, but '{2}' in the candidate",
                  name, getSetting(baseline), getSetting(candidate)));
  };
  compareSetting("--flush-cache", [](const Result &result) {
    return result.protocol.flushCache != 0;
  });
  compareSetting("--fill", [](const Result &result) {
    return getName(result.protocol.fill);
  });
  compareSetting("--cooldown-interval-ms", [](const Result &result) {
    return result.protocol.cooldownIntervalMs;
  });
  if (candidate.protocol.cooldownIntervalMs > 0)
    compareSetting("--repeats-to-cooldown", [](const Result &result) {
      return result.protocol.repeatsToCooldown;
    });
  compareSetting("--preproc",
                 [](const Result &result) { return result.build.preproc; });
  compareSetting("--keep-state",
                 [](const Result &result) { return result.build.keepsState; });
  if (hasSpeedGate) {
    compareSetting("--threads", [](const Result &result) {
      return result.build.threadCount;
    });
    compareSetting("--device",
                   [](const Result &result) { return result.build.device; });
    compareSetting("the CPU",
                   [](const Result &result) { return result.machine.cpu; });
    compareSetting("the GPU", [](const Result &result) {
      return result.device ? std::string(result.device->properties.name) : "";
    });
  }
  if (differences.empty())
    return Error::success();
  return createStringError("the two runs have different settings: " +
                           join(differences, "; "));
}

/// Removes the baseline of a stored comparison, so that its candidate remains.
/// Fails if more than one variant remains.
static Error keepOneVariant(Results &results, StringRef name) {
  if (!results.decodeError.empty())
    return createFileError(name, createStringError(results.decodeError));
  erase_if(results.results, [](const Result &result) {
    return result.validation.variant.isBaseline;
  });
  for (Result &result : results.results) {
    const Variant &firstVariant = results.results.front().validation.variant;
    if (result.validation.variant.name != firstVariant.name)
      return createFileError(
          name,
          createStringError("the blob contains a sweep, but a comparison of "
                            "stored blobs requires one variant in each"));
    if (result.stopReason == blob::StopReason::Identical)
      return createFileError(
          name, createStringError(
                    "the blob has no samples, because its variants were "
                    "identical; record it with --measure-identical"));
    result.rounds.clear();
  }
  return Error::success();
}

/// Compares the hashes of the outputs. A blob does not record its inputs, so
/// different hashes leave the outputs unchecked.
static OutputCheck compareHashes(const Result &baseline,
                                 const Result &candidate, StringRef name) {
  OutputCheck check;
  check.reference = name;
  bool areEqual = std::equal(baseline.outputs.begin(), baseline.outputs.end(),
                             candidate.outputs.begin(), candidate.outputs.end(),
                             [](const Output &a, const Output &b) {
                               return a.hash == b.hash && a.shape == b.shape;
                             });
  if (areEqual && any_of(candidate.outputs, std::mem_fn(&Output::hasNonZero)) &&
      all_of(candidate.outputs, [](const Output &output) {
        return output.hasNonZero || !output.nonFiniteCount;
      }))
    check.status = OutputCheckStatus::Match;
  else
    check.notes.emplace_back(
        areEqual
            ? "an output holds only NaN, infinity and zero"
            : "the outputs are not the same bit for bit, and stored results "
              "cannot show whether that is rounding");
  return check;
}

Expected<Results> bench::joinUnpaired(Results baseline, Results candidate,
                                      StringRef baselineName,
                                      StringRef candidateName,
                                      bool hasSpeedGate) {
  if (Error error = joinErrors(keepOneVariant(baseline, baselineName),
                               keepOneVariant(candidate, candidateName)))
    return error;
  Results joined;
  auto groupCount = static_cast<int64_t>(candidate.results.size());
  int64_t groupIndex = 0;
  for (Result &candidateResult : candidate.results) {
    auto baselineResult = find_if(baseline.results, [&](const Result &result) {
      return result.dims == candidateResult.dims;
    });
    if (!baseline.results.empty())
      if (Error error =
              checkSignatures(baseline.results.front(), candidateResult))
        return error;
    if (baselineResult == baseline.results.end())
      return createFileError(
          baselineName,
          createStringError("the blob has no result" +
                            (candidateResult.shapes.empty()
                                 ? " of static shapes"
                                 : " at " + candidateResult.shapes) +
                            "; pass the same --dim and --seed to both runs"));
    Validation &validation = candidateResult.validation;
    // A variant that failed its check was not timed under any settings.
    if (candidateResult.getStatus() == Status::Ok &&
        baselineResult->getStatus() == Status::Ok)
      if (Error error = checkSettings(*baselineResult, candidateResult,
                                      hasSpeedGate ||
                                          validation.thresholds.hasSpeedGate()))
        return createFileError(baselineName, std::move(error));
    if (!validation.check)
      validation.check =
          compareHashes(*baselineResult, candidateResult, baselineName);
    validation.variant = {candidateName.str(), validation.variant.params,
                          groupIndex, groupCount};
    Variant &baselineVariant =
        joined.results.emplace_back(*baselineResult).validation.variant;
    baselineVariant = {baselineName.str(), baselineVariant.params, groupIndex,
                       groupCount, /*isBaseline=*/true};
    ++groupIndex;
    joined.results.push_back(std::move(candidateResult));
  }
  return joined;
}
