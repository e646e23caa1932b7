//===- RunnerClient.cpp - Sends requests to bench-run ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Execution/RunnerClient.h"

#include "bench/Results/BlobBuilder.h"
#include "bench/Results/BlobReader.h"
#include "bench/Support/Cache.h"
#include "bench/Support/Interrupt.h"
#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace llvm;
using namespace bench;

/// The runner enforces `--timeout` itself. It is killed this much later, in
/// case the model has disabled the runner's timer.
static constexpr double kGraceSeconds = 30;

/// Returns the seconds after which to kill the runner, or 0 for no limit.
static unsigned getKillTimeoutSeconds(const RunRequest &request,
                                      const KernelLibrary &library) {
  // The timeout applies to each isolated node, library and check call.
  if (library.isolatesNodes)
    return 0;
  size_t timeoutCount = request.kernelLibraries.size() *
                        std::max<size_t>(request.checkCalls.size(), 1);
  double seconds =
      request.protocol.timeoutSeconds * static_cast<double>(timeoutCount);
  return static_cast<unsigned>(std::min(seconds + kGraceSeconds, 1e9));
}

/// Returns the `End` record for a runner that terminated without writing one.
static blob::End makeEndRecord(ProcessStatus status, bool isDisconnected) {
  blob::End end = {blob::StopReason::Exited, -1, {}};
  if (isDisconnected)
    end.reason = blob::StopReason::Disconnected;
  else if (status.cause == ProcessStatus::TimedOut)
    end.reason = blob::StopReason::TimedOut;
  else if (status.cause == ProcessStatus::Signaled)
    end.reason = blob::StopReason::Crashed;
  if (const char *name = status.signal ? sigabbrev_np(status.signal) : nullptr)
    snprintf(end.signal, sizeof(end.signal), "SIG%s", name);
  return end;
}

std::vector<ArgumentSpec>
bench::makeArgumentSpecs(ArrayRef<ArgumentCase> arguments) {
  std::vector<ArgumentSpec> specs;
  for (const ArgumentCase &argument : arguments) {
    // No library accepts a higher rank.
    ArrayRef sizes = ArrayRef(argument.sizes).take_front(abi::kMaxRank);
    specs.push_back({.index = static_cast<uint32_t>(specs.size()),
                     .low = argument.low,
                     .high = argument.high,
                     .rank = static_cast<uint32_t>(sizes.size()),
                     .pattern = argument.pattern,
                     .isDiagonallyDominant = argument.isDiagonallyDominant});
    llvm::copy(sizes, specs.back().sizes);
  }
  return specs;
}

Expected<const char *> RunnerClient::uploadFile(const std::string &path) {
  auto [entry, isNew] = uploadedPaths.try_emplace(path);
  if (isNew) {
    if (Error error = executor.uploadFile(path).moveInto(entry->second)) {
      uploadedPaths.erase(entry);
      return error;
    }
  }
  return entry->second.c_str();
}

Error RunnerClient::uploadSharedFiles(const ArgumentData &data,
                                      ArrayRef<std::string> preloadPaths) {
  for (const auto &[index, elements] : data) {
    dataHash = computeHash(dataHash + std::to_string(index) + ' ' +
                           computeHash(elements));
    Expected<TempFile> file = TempFile::create("bin");
    if (!file)
      return file.takeError();
    const std::string &path =
        tempFiles.emplace_back(std::move(*file)).getPath();
    if (Error error =
            overwriteFile(path, [&](raw_ostream &os) { os << elements; }))
      return error;
    if (Error error =
            uploadFile(path).moveInto(dataFiles.emplace_back(index).path))
      return error;
  }
  for (const std::string &path : preloadPaths)
    if (Error error =
            uploadFile(path).moveInto(preloadedLibraries.emplace_back()))
      return error;
  return Error::success();
}

Expected<std::vector<const char *>>
RunnerClient::uploadLibraries(ArrayRef<KernelLibrary> libraries) {
  std::scoped_lock lock(uploadMutex);
  std::vector<const char *> libraryPaths;
  std::vector<std::string> newWeightPaths;
  for (const KernelLibrary &library : libraries) {
    if (Error error =
            uploadFile(library.path).moveInto(libraryPaths.emplace_back()))
      return error;
    for (const std::string &path : library.weightPaths)
      if (uploadedWeightPaths.insert(path).second)
        newWeightPaths.push_back(path);
  }
  if (Error error = executor.uploadNamedFiles(newWeightPaths))
    return error;
  return libraryPaths;
}

void RunnerClient::addOutputArguments(ArrayRef<int64_t> indices) {
  append_range(outputArguments, indices);
}

bool RunnerClient::isOutputArgument(int64_t index) const {
  return is_contained(outputArguments, index);
}

Expected<std::string> RunnerClient::run(RunRequest request,
                                        ArrayRef<ArgumentCase> arguments,
                                        ArrayRef<KernelLibrary> libraries) {
  // These override the inputs that are built into a library, because a
  // baseline's may differ from the candidate's.
  std::vector<ArgumentSpec> specs = makeArgumentSpecs(arguments);
  for (ArgumentSpec &spec : specs) {
    spec.isOutput = isOutputArgument(spec.index);
    spec.isBounded = is_contained(boundedArguments, int64_t{spec.index});
  }
  request.arguments = specs;
  if (!arguments.empty())
    request.dataFiles = dataFiles;
  request.preloadedLibraries = preloadedLibraries;
  std::vector<const char *> libraryPaths;
  if (Error error = uploadLibraries(libraries).moveInto(libraryPaths))
    return error;
  request.kernelLibraries = libraryPaths;

  Expected<ProcessResult> result =
      executor.run(request, libraries.front().isForGpu,
                   getKillTimeoutSeconds(request, libraries.front()));
  // The signal may have ended the runner, which is no failure of the model.
  if (isInterrupted()) {
    consumeError(result.takeError());
    return make_error<InterruptedError>();
  }
  if (!result)
    return result.takeError();

  std::string &bytes = result->output;
  std::vector<Record> records = splitRecords(bytes);
  if (records.empty()) {
    if (Error error = executor.checkConnection())
      return error;
    int signal = result->status.signal;
    return createStringError(
        "the runner " + executor.getRunnerPath() + " did not start measuring" +
        (signal ? std::string(": ") + strsignal(signal) : ""));
  }
  // Drop a truncated last record.
  bool hasEnd = records.back().kind == blob::Kind::End;
  bytes.resize(records.back().bytes.end() - bytes.data());
  BlobBuilder suffix;
  if (!hasEnd)
    suffix.addEnd(makeEndRecord(result->status, executor.isDisconnected()));
  return std::move(bytes) + suffix.getRecords();
}
