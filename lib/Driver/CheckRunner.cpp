//===- CheckRunner.cpp - Runs the calls of an output check ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CheckRunner.h"

#include "bench/CodeGen/LibraryDigest.h"
#include "bench/Results/BlobBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Threading.h"

#include <future>

using namespace llvm;
using namespace bench;

/// Larger samples would evict compiled code from the cache.
static constexpr size_t kMaxCachedBlobBytes = 128 << 20;
/// Each process has its own copy of the arguments and the temporaries.
static constexpr size_t kMaxProcessCount = 4;

Error CheckRunner::ensureCompiled(CompiledVariant &variant) {
  if (variant.isPending())
    if (Error error = compileInProcess(variant, progress))
      return error;
  progress.beginStage("checking");
  return Error::success();
}

/// Returns whether the outputs of `variant` depend only on its library's digest
/// and its inputs.
static bool isSelfContained(const CompiledVariant &variant) {
  const CompileOptions &options = variant.options;
  return !variant.isStoredLibrary() && !options.target.isForGpu() &&
         options.target.sharedLibs.empty() &&
         options.frontend.implementation.empty() &&
         readLibraryDigest(variant.getLibrary().path);
}

std::string CheckRunner::getCacheKey(const CompiledVariant &variant,
                                     const RunRequest &request) const {
  const CompileOptions &options = variant.options;
  std::string digest =
      readLibraryDigest(variant.getLibrary().path).value_or("");
  std::string key = formatv(
      "{0} {1} {2} {3} {4:$[ ]} {5:e17} {6} {7}", digest, toJSON(*inputCase),
      request.protocol.seed, getName(request.protocol.fill),
      iterator_range(options.input.ranges), options.input.density,
      client.getDataHash(), options.target.runner);
  for (int64_t index = 0; index < std::ssize(inputCase->arguments); ++index)
    key += client.isOutputArgument(index) ? 'o' : 'i';
  return key.append(reinterpret_cast<const char *>(request.checkCalls.data()),
                    request.checkCalls.size_bytes());
}

/// Splits the runner's blob into the results of its calls.
static Expected<std::vector<CallResult>>
splitCalls(const CompiledVariant &variant, StringRef runnerBlob,
           bool tracesNodes) {
  // Each call gets a separate blob, so that a report can keep just that call.
  // Only a trace or a failure needs the nodes, which are slow to parse.
  std::vector<Record> records = splitRecords(runnerBlob);
  Expected<LibraryMetadata> metadata =
      parseLibraryMetadata(records.front().payload);
  if (!metadata)
    return createFileError(variant.info.name, metadata.takeError());
  metadata->nodes.clear();
  metadata->nodeCosts.clear();
  BlobBuilder fullDescription, briefDescription;
  fullDescription.addRecord(records.front());
  briefDescription.addDescription(*metadata);

  std::vector<CallResult> callResults;
  for (ArrayRef<Record> remaining = ArrayRef(records).drop_front();
       !remaining.empty();) {
    size_t recordCount = 1 + remaining
                                 .take_until([](const Record &record) {
                                   return record.kind == blob::Kind::End;
                                 })
                                 .size();
    ArrayRef<Record> callRecords = remaining.take_front(recordCount);
    remaining = remaining.drop_front(recordCount);
    bool hasFailed = callRecords.back().getPayloadAs<blob::End>().reason !=
                     blob::StopReason::RepeatsDone;
    // The records of kernel launches refer to nodes too.
    bool needsNodes = tracesNodes || hasFailed || variant.getLibrary().isForGpu;
    CallResult &call = callResults.emplace_back(std::make_unique<std::string>(
        (needsNodes ? fullDescription : briefDescription).buildBlob()));
    for (const Record &record : callRecords)
      *call.blob += record.bytes;
    Expected<Results> results = readBlob(*call.blob);
    if (!results)
      return results.takeError();
    if (results->results.empty() ||
        (!hasFailed && !results->decodeError.empty()))
      return createFileError(variant.info.name,
                             createStringError(results->decodeError));
    call.result = std::move(results->results.front());
  }
  return callResults;
}

RunRequest CheckRunner::makeRequest(ArrayRef<CheckCall> calls) const {
  RunRequest request = baseRequest;
  request.mode = RunMode::Check;
  request.checkCalls = {calls.begin(), calls.end()};
  return request;
}

Expected<std::vector<CallResult>>
CheckRunner::runCalls(const CompiledVariant &variant, ArrayRef<CheckCall> calls,
                      bool tracesNodes) {
  RunRequest request = makeRequest(calls);
  request.tracesNodes = tracesNodes;
  Expected<std::string> blob =
      client.run(request, inputCase->arguments, variant.getLibrary());
  if (!blob)
    return blob.takeError();
  return splitCalls(variant, *blob, tracesNodes);
}

Expected<std::vector<CallResult>>
CheckRunner::loadOrRunCalls(const CompiledVariant &variant,
                            ArrayRef<CheckCall> calls) {
  RunRequest request = makeRequest(calls);
  std::string key = getCacheKey(variant, request);
  if (std::optional<std::string> cached = sampleCache->load(key))
    return splitCalls(variant, *cached, /*tracesNodes=*/false);
  Expected<std::string> blob =
      client.run(request, inputCase->arguments, variant.getLibrary());
  if (!blob)
    return blob.takeError();
  if (blob->size() <= kMaxCachedBlobBytes &&
      splitRecords(*blob).back().getPayloadAs<blob::End>().reason ==
          blob::StopReason::RepeatsDone)
    sampleCache->store(key, *blob);
  return splitCalls(variant, *blob, /*tracesNodes=*/false);
}

Expected<std::vector<CallResult>>
CheckRunner::runReferenceCalls(const CompiledVariant &variant,
                               ArrayRef<CheckCall> calls, bool sharesProcess) {
  if (!isSelfContained(variant))
    return runCalls(variant, calls);
  if (!sampleCache)
    sampleCache.emplace(variant.options.useCache, "reference outputs");
  // Calls that share no state can run in separate processes.
  size_t processCount = 1;
  if (!sharesProcess && variant.getMetadata().globals.empty() &&
      variant.options.schedule.threads == 1 && client.supportsConcurrency())
    processCount = std::clamp<size_t>(
        std::min<size_t>(hardware_concurrency().compute_thread_count(),
                         calls.size()),
        1, kMaxProcessCount);
  std::vector<std::future<Expected<std::vector<CallResult>>>> parts;
  for (size_t index = 0; index < processCount; ++index) {
    size_t begin = index * calls.size() / processCount;
    size_t end = (index + 1) * calls.size() / processCount;
    parts.push_back(
        std::async(index == 0 ? std::launch::deferred : std::launch::async,
                   &CheckRunner::loadOrRunCalls, this, std::cref(variant),
                   calls.slice(begin, end - begin)));
  }
  std::vector<CallResult> results;
  Error error = Error::success();
  for (auto &part : parts) {
    Expected<std::vector<CallResult>> partResults = part.get();
    if (!partResults && error)
      consumeError(partResults.takeError());
    else if (!partResults)
      error = partResults.takeError();
    else if (results.empty() || results.back().isOk())
      std::ranges::move(*partResults, std::back_inserter(results));
  }
  if (error)
    return error;
  return results;
}
