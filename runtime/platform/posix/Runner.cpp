//===- Runner.cpp - Executes the request of bench-run ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "platform/posix/Runner.h"

#include "bench/Runtime/RunRequest.h"
#include "bench/Runtime/Session.h"
#include "check/CheckCalls.h"
#include "core/InterleavedRun.h"
#include "cuda/Cuda.h"
#include "inspect/EventCounters.h"
#include "inspect/Inspection.h"
#include "platform/posix/FailureGuard.h"
#include "platform/posix/InputOptions.h"
#include "platform/posix/Libraries.h"
#include "platform/posix/Peaks.h"
#include "platform/posix/PosixPlatform.h"
#include "platform/posix/Server.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace bench::runtime {

static void printUsage(FILE *stream, const char *prefix, const char *program,
                       bool isLinked) {
  fprintf(stream, "%s %s [options]%s > results.blob\n", prefix, program,
          isLinked ? "" : " KERNEL-LIBRARY");
}

/// By default glibc maps each large block separately and returns freed memory
/// to the kernel, so every call would pay for page faults that a long-running
/// process does not.
static void disableHeapTrimming() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

/// Redirects standard output to /dev/null, which discards what the model
/// prints, and returns a descriptor of the original for the blob.
static int takeStandardOutput() {
  int blobFd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  int nullFd = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nullFd, STDOUT_FILENO);
  close(nullFd);
  return blobFd;
}

/// Loads the libraries of a `RunMode::Compare` request into `run`, and returns
/// the first one, or null on failure.
static const abi::Library *loadVariants(Platform &platform,
                                        const RunRequest &request,
                                        InterleavedRun &run) {
  auto count = static_cast<uint32_t>(request.kernelLibraries.size());
  auto **libraries = static_cast<const abi::Library **>(
      platform.allocate(count * sizeof(void *)));
  if (!libraries || !loadWithRandomLayout(request.kernelLibraries.data(), count,
                                          request.roundIndex, libraries))
    return nullptr;
  run = {libraries, count, request.roundIndex, request.timesNodes,
         request.timesOnlyProbed};
  run.onLibrarySwitch = moveFailureGuard;
  for (uint32_t i = 0; i < count; ++i)
    run.maxLibraryBytes =
        std::max(run.maxLibraryBytes, getSizeInMemory(*libraries[i]));
  return libraries[0];
}

/// Executes a request that runs a model, and returns the exit status.
static int runModel(const RunRequest &request, const abi::Library *library) {
  disableHeapTrimming();
  PosixPlatform platform(takeStandardOutput(), /*ownsProcess=*/true);
  InterleavedRun interleavedRun = {};
  if (request.mode == RunMode::Compare) {
    library = loadVariants(platform, request, interleavedRun);
  } else if (!library) {
    library = loadLibrary(*request.kernelLibraries.begin());
  } else if (const char *errorMessage =
                 checkCompatibility(*library, &bench_features)) {
    fprintf(stderr, "error: %s\n", errorMessage);
    return 1;
  }
  if (!library)
    return 1;

  RunConfig config = {request.protocol, request.savesOutputs,
                      createInputs(platform, *library)};
  config.tracesNodes = request.tracesNodes;
  config.appendsToBlob = request.appendsToBlob;
  if (request.caseMetadata)
    config.caseMetadata = {request.caseMetadata, strlen(request.caseMetadata)};
  if (config.inputs && !applyInputOptions(request, config.inputs,
                                          library->manifest->argumentCount))
    return 1;

  if (request.mode != RunMode::Describe)
    attachDevice(*library, platform, config.protocol.warmup, request.gpu);
  armFailureGuard(platform, *library, config.protocol.timeoutSeconds);
  blob::StopReason reason = blob::StopReason::RepeatsDone;
  if (request.mode == RunMode::Describe) {
    writeFileHeader(platform);
    writeDescription(platform, *library);
  } else if (request.mode == RunMode::Check) {
    // `malloc` then sets every bit, so an element that is never written is NaN.
    mallopt(M_PERTURB, 0x100);
    reason = runCheckCalls(platform, *library, config, request.checkCalls);
  } else if (isInspection(request.mode)) {
    reason = runInspection(platform, *library, config, request);
  } else if (request.mode == RunMode::Compare) {
    reason = runInterleavedBenchmark(platform, interleavedRun, config);
  } else {
    reason = runBenchmark(platform, *library, config);
  }
  disarmFailureGuard();
  writeEnd(platform, *library, reason);
  close(platform.blobFd);
  return reason == blob::StopReason::OutOfMemory ? kFailedStatus : 0;
}

static int runCommand(int argc, char **argv,
                      const abi::Library *linkedLibrary) {
  ParsedRunRequest request;
  if (!request.parseArgv(argc, argv) ||
      !std::ranges::all_of(request.preloadedLibraries, preloadLibrary))
    return 1;

  switch (request.mode) {
  case RunMode::Help:
    printUsage(stdout, "Usage:", argv[0], linkedLibrary);
    puts("\nTimes instrumented code. `bench-opt --decode` reads the blob.\n");
    printRunOptions();
    printf("\nWith only %s, it runs the command lines on standard input.\n",
           kSessionOption);
    return 0;
  case RunMode::FindDevice: {
    blob::Device device = {};
    findCuda().describe(device);
    puts(device.architecture);
    return 0;
  }
  case RunMode::DriverVersion:
    printf("%d\n", getCudaVersion());
    return 0;
  case RunMode::DescribeHost:
    return writeAll(STDOUT_FILENO, asBytes(getHostInfo())) ? 0 : 1;
  case RunMode::MeasurePeaks:
    return writePeakTimings(request.peaks, STDOUT_FILENO) ? 0 : 1;
  case RunMode::CheckEvents:
    return checkEvents(request.eventNames);
  case RunMode::Serve:
    return serve(argv[0]);
  default:
    break;
  }

  size_t libraryCount = request.kernelLibraries.size();
  bool hasValidLibraries = request.mode == RunMode::Compare
                               ? !linkedLibrary && libraryCount > 0
                               : libraryCount == (linkedLibrary ? 0 : 1);
  if (!hasValidLibraries || isatty(STDOUT_FILENO)) {
    printUsage(stderr, "error: expected", argv[0], linkedLibrary);
    return 1;
  }
  if (request.parentPid) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (static_cast<uint64_t>(getppid()) != request.parentPid)
      return 1;
  }
  return runModel(request, linkedLibrary);
}

/// Restarts the program without glibc's per-thread cache, whose blocks bypass
/// `M_PERTURB`. glibc reads that setting only at startup.
static void restartWithoutThreadCache(char **argv) {
  constexpr char kVariable[] = "GLIBC_TUNABLES";
  constexpr char kSetting[] = "glibc.malloc.tcache_count=0";
  const char *current = getenv(kVariable);
  char *tunables = nullptr;
  if ((current && strstr(current, kSetting)) ||
      asprintf(&tunables, "%s%s%s", current ? current : "", current ? ":" : "",
               kSetting) < 0)
    return;
  setenv(kVariable, tunables, /*replace=*/1);
  free(tunables);
  execv(argv[0], argv);
}

int runnerMain(int argc, char **argv, const abi::Library *linkedLibrary) {
  if (argc == 2 && strcmp(argv[1], kSessionOption) == 0 && !linkedLibrary)
    return serveSession(argv[0], runCommand);
  if (std::any_of(argv + 1, argv + argc, [](const char *argument) {
        return strcmp(argument, "--check") == 0;
      }))
    restartWithoutThreadCache(argv);
  return runCommand(argc, argv, linkedLibrary);
}

} // namespace bench::runtime
