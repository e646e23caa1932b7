//===- PairedBenchmark.cpp - Times variants against each other ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each round is one runner process that interleaves all pending variants.
// `StoppingRule` decides their order, and when to stop.
//
//===----------------------------------------------------------------------===//

#include "PairedBenchmark.h"

#include "bench/CodeGen/LibraryDigest.h"
#include "bench/Comparison/Ratio.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace llvm;
using namespace bench;

/// Appends the records of one round to `results`, which are in the order of the
/// runner's libraries. Returns whether the round is complete. If it is not,
/// only the result that was running receives records, and it is finished.
static bool demultiplexRecords(ArrayRef<Record> records,
                               const blob::Round &round,
                               ArrayRef<ResultRecords *> results) {
  auto isSwitch = [](const Record &record) {
    return record.kind == blob::Kind::LibrarySwitch;
  };
  auto end = records.back().getPayloadAs<blob::End>();
  bool isComplete = end.reason == blob::StopReason::RepeatsDone;
  ArrayRef<Record> sharedRecords = records.drop_back().take_until(isSwitch);
  auto beginRound = [&](ResultRecords &result) {
    if (round.index == 0)
      for (const Record &record : sharedRecords)
        result.records.addRecord(record);
    result.records.addRound(round);
  };
  if (isComplete)
    for (ResultRecords *result : results)
      beginRound(*result);

  // A failure before the first switch is attributed to all results.
  ArrayRef<ResultRecords *> running = results;
  for (const Record &record :
       records.drop_back().drop_front(sharedRecords.size())) {
    if (isSwitch(record))
      running =
          results.slice(record.getPayloadAs<blob::LibrarySwitch>().library, 1);
    else if (isComplete && record.kind != blob::Kind::Cooldown)
      running.front()->records.addRecord(record);
  }
  if (isComplete)
    return true;
  for (ResultRecords *result : running) {
    beginRound(*result);
    for (const Record &record : records)
      if (record.kind == blob::Kind::Failure)
        result->records.addRecord(record);
    result->end = end;
  }
  return false;
}

/// Returns the part of a round's `wallSeconds` that counts toward the time
/// budget, which excludes the sleeps of `--cooldown-interval-ms`.
static double getBudgetedSeconds(double wallSeconds, ArrayRef<Record> records) {
  double seconds = wallSeconds;
  for (const Record &record : records)
    if (record.kind == blob::Kind::Cooldown)
      seconds -= record.getPayloadAs<blob::Cooldown>().seconds;
  // The sleeps of a simulated clock take no wall time.
  return seconds > 0 ? seconds : wallSeconds;
}

/// Returns whether `records` have node samples, and the probes are a negligible
/// part of each.
static bool areProbesNegligible(ArrayRef<Record> records) {
  bool hasNodeSample = false;
  for (const Record &record : records) {
    if (record.kind != blob::Kind::NodeSample)
      continue;
    hasNodeSample = true;
    double ticks = 0, hitCount = 0;
    for (StringRef totals = record.payload.substr(sizeof(blob::NodeSample));
         totals.size() >= sizeof(blob::NodeTotal);
         totals = totals.drop_front(sizeof(blob::NodeTotal))) {
      blob::NodeTotal total = {};
      std::memcpy(&total, totals.begin(), sizeof(total));
      ticks += static_cast<double>(total.ticks);
      hitCount += static_cast<double>(total.hitCount);
    }
    if (hitCount * record.getPayloadAs<blob::NodeSample>().probeTicks >=
        kNegligibleProbeFraction * ticks)
      return false;
  }
  return hasNodeSample;
}

static RunRequest makeRoundRequest(const DriverOptions &options,
                                   const StoppingRule &rule) {
  RunRequest request = options.baseRequest;
  request.mode = RunMode::Compare;
  request.roundIndex = rule.getRoundCount();
  request.protocol.budgetMs = std::min(rule.getBudgetSeconds() * 1000, 1e9);
  request.protocol.repeat = rule.getNextRepeatCount().value_or(blob::kAuto);
  request.timesNodes = options.compile.instrument.instrumentNodes;
  request.savesOutputs =
      request.roundIndex == 0 && !options.saveOutputsDirectory.empty();
  return request;
}

PairedBenchmark::PairedBenchmark(const DriverOptions &options,
                                 RunnerClient &runner,
                                 const InputCase &inputCase,
                                 MutableArrayRef<ResultRecords> group)
    : options(options), runner(runner), inputCase(inputCase), group(group),
      rule(options.baseRequest.protocol, options.hasUserBudget, group.size()) {
  bool isSweep = group.size() > 2 ||
                 (group.size() == 2 && !group.front().variant->info.isBaseline);
  if (!isSweep || options.measuresIdentical)
    return;
  std::map<std::string, size_t> indicesByDigest;
  for (auto [index, result] : enumerate(group))
    if (result.isPending())
      if (std::optional<std::string> digest =
              readLibraryDigest(result.variant->getLibrary().path))
        if (auto [entry, isNew] = indicesByDigest.try_emplace(*digest, index);
            !isNew)
          originals[index] = entry->second;
}

void bench::shareSamples(const ResultRecords &original,
                         ResultRecords &duplicate) {
  Validation &validation = duplicate.annotations.validation;
  validation.variant.identicalTo = original.annotations.validation.variant.name;
  if (!validation.check)
    validation.check = original.annotations.validation.check;
  duplicate.records = original.records;
  duplicate.end = original.end;
}

bool PairedBenchmark::isFinished() const {
  return none_of(group, std::mem_fn(&ResultRecords::isPending));
}

Error PairedBenchmark::runRound() {
  std::vector<ResultRecords *> pending;
  for (auto [index, result] : enumerate(group))
    if (result.isPending() && !originals.contains(index))
      pending.push_back(&result);
  auto updateDuplicates = [&] {
    for (auto [index, originalIndex] : originals)
      shareSamples(group[originalIndex], group[index]);
  };
  std::vector<ResultRecords *> ordered;
  std::vector<KernelLibrary> libraries;
  for (size_t index : rule.getNextVariantOrder(pending.size())) {
    ordered.push_back(pending[index]);
    libraries.push_back(pending[index]->variant->getLibrary());
  }

  auto startTime = std::chrono::steady_clock::now();
  RunRequest request = makeRoundRequest(options, rule);
  request.timesOnlyProbed = timesOnlyProbed;
  Expected<std::string> roundBlob =
      runner.run(request, inputCase.arguments, libraries);
  std::chrono::duration<double> wallTime =
      std::chrono::steady_clock::now() - startTime;
  if (!roundBlob)
    return roundBlob.takeError();
  std::vector<Record> records = splitRecords(*roundBlob);
  bool isComplete = demultiplexRecords(
      records, {rule.getRoundCount(), wallTime.count()}, ordered);
  updateDuplicates();
  // Calling only the probed function halves the time of each later round.
  if (isComplete && request.roundIndex == 0)
    timesOnlyProbed =
        !libraries.front().isForGpu && areProbesNegligible(records);

  // The results of an interim analysis point into `groupBlob`.
  std::string groupBlob;
  Expected<StoppingDecision> decision = rule.finishRound(
      getBudgetedSeconds(wallTime.count(), records), isComplete, [&] {
        groupBlob = serializeResults(group);
        return readBlob(groupBlob);
      });
  if (!decision)
    return decision.takeError();
  for (size_t index : decision->eliminated)
    group[index].finish(blob::StopReason::Eliminated);
  for (ResultRecords &result : group)
    if (decision->stopReason && result.isPending())
      result.finish(*decision->stopReason);
  updateDuplicates();
  return Error::success();
}

Error bench::runPairedBenchmark(const DriverOptions &options,
                                RunnerClient &runner,
                                const InputCase &inputCase,
                                MutableArrayRef<ResultRecords> group,
                                ProgressListener &progress) {
  PairedBenchmark benchmark(options, runner, inputCase, group);
  bool showsRounds = group.size() > 2;
  while (!benchmark.isFinished()) {
    if (showsRounds)
      progress.setDetail(
          formatv("round {0}, {1} of {2} variants",
                  benchmark.getRoundCount() + 1,
                  count_if(group, std::mem_fn(&ResultRecords::isPending)),
                  group.size())
              .str());
    if (Error error = benchmark.runRound())
      return error;
  }
  if (showsRounds)
    progress.setDetail("");
  return Error::success();
}
