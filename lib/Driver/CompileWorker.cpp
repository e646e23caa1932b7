//===- CompileWorker.cpp - The worker process of a CompilePool ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompileJob.h"
#include "CompiledVariant.h"
#include "bench/Frontend/OptTool.h"
#include "bench/Support/Cache.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/ScopedPrinter.h"

#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
using namespace bench;

void CompileJob::copyStreamsFrom(const SourceManager &sources) {
  for (const auto &[path, buffer] : sources.getStreams())
    if (buffer)
      streams[path.str()] = buffer->getBuffer();
}

void CompileJob::copyStreamsTo(SourceManager &sources) const {
  for (const auto &[path, contents] : streams)
    if (!sources.getStreams().contains(path))
      sources.addStream(path, MemoryBuffer::getMemBufferCopy(
                                  contents, path == "-" ? "<stdin>" : path));
}

static void redirectStream(int stream, const std::string &path, int flags) {
  int file = open(path.c_str(), flags | O_CLOEXEC);
  dup2(file, stream);
  close(file);
}

/// Returns a key that is equal for two options only if they compile the same
/// text in the same way, or nothing if that text is unknown.
static std::optional<std::string> getSourceKey(CompileOptions options) {
  FrontendOptions &frontend = options.frontend;
  // If the tool fails, the compilation runs it again and reports that.
  std::string diagnostics;
  raw_string_ostream os(diagnostics);
  if (errorToBool(runOptTool(frontend, options.useCache, os)))
    return std::nullopt;
  errs() << diagnostics;
  std::string streamName = getOptToolStreamName(frontend);
  bool hasToolOutput = frontend.sources->getStreams().contains(streamName);
  // A file in another format can refer to weights in the files beside it.
  if (!hasToolOutput && !StringRef(frontend.model).ends_with(".mlir"))
    return std::nullopt;
  auto source =
      frontend.sources->read(hasToolOutput ? streamName : frontend.model);
  if (!source)
    return std::nullopt;
  frontend.model = computeHash((*source)->getBuffer());
  frontend.optTool.clear();
  options.instrument.probesAllNodes = false;
  return encodeCompileJob({.tasks = {{options}}});
}

namespace {
/// Runs the tasks of one job.
class JobRunner {
public:
  JobRunner(CompileJob job, ProgressListener &progress)
      : job(std::move(job)), progress(progress) {}
  void runTasks();

private:
  /// These return the contents of the task's result file, or nothing.
  std::optional<std::string> compileTask(const CompileTask &task);
  std::optional<std::string> listFunctions(const CompileTask &task);
  bool canReuseFirstLibrary(const CompileTask &task);

  CompileJob job;
  ProgressListener &progress;
  std::optional<CompileResult> firstResult;
};
} // namespace

bool JobRunner::canReuseFirstLibrary(const CompileTask &task) {
  if (job.mode != CompileJob::Mode::DeduplicatedCase || !firstResult)
    return false;
  const CompileTask &first = job.tasks.front();
  std::optional<std::string> key = getSourceKey(task.options);
  return key && key == getSourceKey(first.options) &&
         !sys::fs::copy_file(first.libraryPath, task.libraryPath);
}

std::optional<std::string> JobRunner::compileTask(const CompileTask &task) {
  std::optional<CompileResult> result;
  if (canReuseFirstLibrary(task)) {
    result = firstResult;
    result->metadata.build.model = task.options.frontend.model;
  } else {
    result = runCompiler(task.options, Artifact::Library, task.libraryPath,
                         errs(), progress, /*showsStages=*/false);
  }
  if (!result)
    return std::nullopt;
  if (firstResult || job.mode == CompileJob::Mode::Variants)
    result->data.clear();
  std::string text = to_string(toJSON(*result));
  result->data.clear();
  if (!firstResult)
    firstResult = std::move(result);
  return text;
}

std::optional<std::string> JobRunner::listFunctions(const CompileTask &task) {
  progress.setCrashContext(task.options.frontend.model, "reading");
  std::optional<std::vector<std::string>> names =
      findPublicFunctions(task.options, errs());
  if (!names)
    return std::nullopt;
  CompileJob reply{.functionNames = std::move(*names)};
  // Imported weights are in a temporary file that is removed with this job.
  const FrontendOptions &frontend = task.options.frontend;
  if (!frontend.sources->getStreams().contains(
          getImportedWeightsStreamName(frontend)))
    reply.copyStreamsFrom(*frontend.sources);
  return encodeCompileJob(std::move(reply));
}

void JobRunner::runTasks() {
  parallel::strategy = hardware_concurrency(job.threadCount);
  auto sources = std::make_shared<SourceManager>();
  job.copyStreamsTo(*sources);
  job.streams.clear();
  for (CompileTask &task : job.tasks) {
    task.options.frontend.sources = sources;
    redirectStream(STDERR_FILENO, task.logPath, O_WRONLY | O_APPEND);
    std::optional<std::string> result =
        job.mode == CompileJob::Mode::ListFunctions ? listFunctions(task)
                                                    : compileTask(task);
    if (!result)
      return;
    // The parent must not see a partial result if this process is killed.
    if (std::error_code code =
            writeAtomically(task.resultPath, {*result}, S_IRUSR | S_IWUSR)) {
      errs() << "error: " << task.resultPath << ": " << code.message() << '\n';
      return;
    }
  }
}

ExitStatus bench::runCompileJob(StringRef jobPath, ProgressListener &progress) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  // No child process may hold the socket open after a crash of this one.
  int socketFd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  redirectStream(STDIN_FILENO, "/dev/null", O_RDONLY);
  for (char request = 0;
       sys::RetryAfterSignal(-1, ::read, socketFd, &request, 1) == 1;) {
    auto jobFile = MemoryBuffer::getFile(jobPath);
    if (!jobFile) {
      errs() << "error: " << jobPath << ": " << jobFile.getError().message()
             << '\n';
      return kInvalidInput;
    }
    JobRunner(decodeCompileJob((*jobFile)->getBuffer()), progress).runTasks();
    if (write(socketFd, &request, 1) != 1)
      return kInvalidInput;
  }
  return kSuccess;
}
