//===- LocalExecutor.cpp - Starts bench-run on this machine ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The runner writes its blob to a file. With a pipe, each record would wake
// this process just as the next timed span starts.
//
//===----------------------------------------------------------------------===//

#include "bench/Execution/LocalExecutor.h"

#include "bench/Support/Interrupt.h"
#include "bench/Support/TempFile.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <climits>
#include <poll.h>
#include <unistd.h>

using namespace llvm;
using namespace bench;

LocalExecutor::LocalExecutor(const std::string &runner,
                             std::vector<std::string> emulator)
    : commandPrefix(std::move(emulator)) {
  runnerPath = runner;
  commandPrefix.push_back(runner);
}

Expected<ProcessResult> LocalExecutor::run(RunRequest request,
                                           bool usesGpuSession,
                                           unsigned timeoutSeconds) {
  if (usesGpuSession)
    return runInGpuSession(request, timeoutSeconds);
  Expected<TempFile> blobFile = TempFile::create("blob");
  if (!blobFile)
    return blobFile.takeError();
  request.parentPid = getpid();
  std::vector<std::string> argv = commandPrefix;
  append_range(argv, request.toArgv<std::vector<std::string>>());
  Expected<ProcessStatus> status = Subprocess::run(
      argv, {.input = "/dev/null", .output = blobFile->getPath()},
      timeoutSeconds);
  if (!status)
    return status.takeError();
  auto output = blobFile->read();
  if (!output)
    return output.takeError();
  ProcessResult result{*status, (*output)->getBuffer().str()};
  // The runner exits with status 1 if it cannot write the blob, which is not a
  // failure of the model.
  if (status->exitCode == 1)
    if (Error error = checkFreeSpace(blobFile->getPath()))
      return error;
  return result;
}

Expected<ProcessResult>
LocalExecutor::runInGpuSession(const RunRequest &request,
                               unsigned timeoutSeconds) {
  std::vector<std::string> sessionCommand = commandPrefix;
  sessionCommand.emplace_back(runtime::kSessionOption);
  auto arguments = request.toArgv<std::vector<std::string>>();
  if (!gpuSession.submitRequest(makeArgv(sessionCommand).data(),
                                makeArgv(arguments).data()))
    return createStringError("cannot start " + commandPrefix.front() + ": " +
                             sys::StrError());

  ProcessResult result;
  pollfd reply = {gpuSession.socketFd, POLLIN, 0};
  int timeoutMs = timeoutSeconds && timeoutSeconds < INT_MAX / 1000
                      ? static_cast<int>(timeoutSeconds) * 1000
                      : -1;
  setInterruptTarget(gpuSession.pid);
  int readyCount = sys::RetryAfterSignal(-1, poll, &reply, 1, timeoutMs);
  setInterruptTarget(0);
  if (readyCount == 0) {
    gpuSession.stop();
    result.status.cause = ProcessStatus::TimedOut;
  } else {
    result.status = ProcessStatus::fromWaitStatus(gpuSession.waitForStatus());
  }
  SmallString<0> output;
  lseek(gpuSession.outputFd, 0, SEEK_SET);
  if (Error error = sys::fs::readNativeFileToEOF(gpuSession.outputFd, output))
    return error;
  result.output = output.str();
  return result;
}
