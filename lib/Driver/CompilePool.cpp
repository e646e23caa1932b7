//===- CompilePool.cpp - Compiles in worker processes ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A worker is a re-executed bench-opt with the parent's command line, so that
// LLVM's and MLIR's global options apply. Starting one takes as long as
// compiling a small model, so it serves many jobs. The parent writes a job file
// and sends a byte on a socket, and the worker replies with a byte. A closed
// socket is a crash, after which the next job starts a new worker.
//
//===----------------------------------------------------------------------===//

#include "CompilePool.h"

#include "bench/Runtime/Host.h"
#include "bench/Support/Interrupt.h"
#include "bench/Support/Subprocess.h"
#include "llvm/Support/Errno.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace llvm;
using namespace bench;

/// Limits the memory use, because each worker holds a whole model.
static constexpr size_t kMaxWorkerCount = 8;
/// The interval at which a wait for the workers checks for an interrupt.
static constexpr int kInterruptPollMs = 100;

struct CompilePool::Worker {
  ~Worker() { stop(); }

  Error start(ArrayRef<std::string> commandLine);
  /// Closes the socket, on which an idle worker exits. A busy one is
  /// terminated.
  void stop();
  Error submit(const Batch &batch, CompileJob job,
               ArrayRef<std::string> commandLine);
  /// Reads the worker's reply, and passes the results of `batch` to `onResult`.
  Error collect(const Batch &batch, ResultHandler onResult);

  std::optional<TempFile> jobFile;
  /// The library, the result and the log of each task, in that order.
  std::vector<TempFile> taskFiles;
  /// The index of the running batch, or empty if the worker is idle.
  std::optional<size_t> batchIndex;
  int socketFd = -1;
  std::optional<Subprocess> process;
};

Error CompilePool::Worker::start(ArrayRef<std::string> commandLine) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    return createStringError("cannot create a socket: " + sys::StrError());
  socketFd = sockets[0];
  std::vector<std::string> argv = commandLine;
  argv.insert(argv.begin() + 1,
              ("--" + kCompileJobOption + "=" + jobFile->getPath()).str());
  // A worker that cannot start writes the cause to its first task's log.
  Expected<Subprocess> child = Subprocess::spawn(
      argv, {.input = sockets[1], .error = taskFiles[2].getPath()});
  close(sockets[1]);
  if (!child)
    return child.takeError();
  process.emplace(std::move(*child));
  return Error::success();
}

void CompilePool::Worker::stop() {
  if (socketFd >= 0)
    close(std::exchange(socketFd, -1));
  if (process && !batchIndex)
    process->wait();
  process.reset();
}

Error CompilePool::Worker::submit(const Batch &batch, CompileJob job,
                                  ArrayRef<std::string> commandLine) {
  if (!jobFile) {
    Expected<TempFile> file = TempFile::create("job");
    if (!file)
      return file.takeError();
    jobFile.emplace(std::move(*file));
  }
  taskFiles.clear();
  for (const CompiledVariant *variant : batch) {
    CompileTask &task = job.tasks.emplace_back(variant->options);
    for (auto [extension, path] : {std::pair("so", &task.libraryPath),
                                   std::pair("json", &task.resultPath),
                                   std::pair("log", &task.logPath)}) {
      Expected<TempFile> file = TempFile::create(extension);
      if (!file)
        return file.takeError();
      *path = taskFiles.emplace_back(std::move(*file)).getPath();
    }
  }
  job.copyStreamsFrom(*batch.front()->options.frontend.sources);
  if (Error error = overwriteFile(jobFile->getPath(), [&](raw_ostream &os) {
        os << encodeCompileJob(std::move(job));
      }))
    return error;
  if (Error error = process ? Error::success() : start(commandLine))
    return error;
  // If the worker has died, `collect` finds the socket closed.
  send(socketFd, "j", 1, MSG_NOSIGNAL);
  return Error::success();
}

Error CompilePool::Worker::collect(const Batch &batch, ResultHandler onResult) {
  size_t index = *std::exchange(batchIndex, std::nullopt);
  char reply = 0;
  if (sys::RetryAfterSignal(-1, ::read, socketFd, &reply, 1) != 1)
    stop();
  for (auto [taskIndex, variant] : enumerate(batch)) {
    TempFile &libraryFile = taskFiles[3 * taskIndex];
    const TempFile &logFile = taskFiles[(3 * taskIndex) + 2];
    if (auto log = expectedToOptional(logFile.read()))
      variant->diagnostics += (*log)->getBuffer();
    auto result = taskFiles[(3 * taskIndex) + 1].read();
    if (!result)
      return result.takeError();
    if ((*result)->getBuffer().empty()) {
      variant->setOutcome(std::nullopt, std::move(libraryFile));
      return checkFreeSpace(logFile.getPath());
    }
    if (Error error = onResult(index, *variant, (*result)->getBuffer(),
                               std::move(libraryFile)))
      return error;
  }
  return Error::success();
}

CompilePool::CompilePool(ArrayRef<std::string> commandLine)
    : commandLine(commandLine) {}
CompilePool::~CompilePool() = default;

void CompilePool::stopWorkers() { workers.clear(); }

Error CompilePool::runBatches(ArrayRef<Batch> batches, CompileJob::Mode mode,
                              ResultHandler onResult,
                              function_ref<void(size_t)> onFinish) {
  if (batches.empty())
    return Error::success();
  size_t cpuCount = std::max<size_t>(runtime::countUsableCpus(), 1);
  size_t workerCount = std::min({cpuCount, kMaxWorkerCount, batches.size()});
  while (workers.size() < workerCount)
    workers.push_back(std::make_unique<Worker>());
  CompileJob job{.mode = mode,
                 .threadCount = static_cast<unsigned>(cpuCount / workerCount)};
  // A busy worker's reply must not be taken for that of a later batch.
  auto cancelBatches = [&](Error error) {
    stopWorkers();
    return error;
  };

  size_t nextIndex = 0;
  for (size_t finishedCount = 0; finishedCount < batches.size();) {
    std::vector<pollfd> sockets;
    for (Worker &worker : make_pointee_range(workers)) {
      if (!worker.batchIndex && nextIndex < batches.size()) {
        if (Error error = worker.submit(batches[nextIndex], job, commandLine))
          return cancelBatches(std::move(error));
        worker.batchIndex = nextIndex++;
      }
      sockets.push_back({worker.batchIndex ? worker.socketFd : -1, POLLIN, 0});
    }
    poll(sockets.data(), sockets.size(), kInterruptPollMs);
    if (isInterrupted())
      return cancelBatches(make_error<InterruptedError>());
    for (auto [worker, socket] : zip(workers, sockets)) {
      if (!socket.revents)
        continue;
      size_t index = *worker->batchIndex;
      if (Error error = worker->collect(batches[index], onResult))
        return cancelBatches(std::move(error));
      ++finishedCount;
      if (onFinish)
        onFinish(index);
    }
  }
  return Error::success();
}

Error CompilePool::compile(ArrayRef<Batch> batches, CompileJob::Mode mode,
                           function_ref<void(size_t)> onFinish) {
  auto setOutcome = [](size_t, CompiledVariant &variant, StringRef text,
                       TempFile libraryFile) -> Error {
    Expected<CompileResult> result = json::parse<CompileResult>(text);
    if (!result)
      return result.takeError();
    variant.setOutcome(std::move(*result), std::move(libraryFile));
    return Error::success();
  };
  return runBatches(batches, mode, setOutcome, onFinish);
}

Expected<std::vector<std::vector<std::string>>>
CompilePool::listFunctions(ArrayRef<CompiledVariant *> variants) {
  std::vector<Batch> batches;
  for (CompiledVariant *variant : variants)
    batches.push_back({variant});
  std::vector<std::vector<std::string>> functionNames(variants.size());
  auto setNames = [&](size_t index, CompiledVariant &variant, StringRef bytes,
                      TempFile) {
    CompileJob reply = decodeCompileJob(bytes);
    reply.copyStreamsTo(*variant.options.frontend.sources);
    functionNames[index] = std::move(reply.functionNames);
    return Error::success();
  };
  if (Error error =
          runBatches(batches, CompileJob::Mode::ListFunctions, setNames, {}))
    return error;
  return functionNames;
}

Error CompilePool::compileVariants(MutableArrayRef<CompiledVariant> variants,
                                   ProgressListener &progress) {
  progress.beginStage("compiling the variants");
  std::vector<Batch> batches;
  for (CompiledVariant &variant : variants)
    batches.push_back({&variant});
  size_t doneCount = 0;
  Error error = compile(batches, CompileJob::Mode::Variants, [&](size_t) {
    progress.setDetail(
        (Twine(++doneCount) + " of " + Twine(batches.size())).str());
  });
  progress.endStage();
  progress.setDetail("");
  return error;
}

Error bench::compileInSubprocesses(MutableArrayRef<CompiledVariant> variants,
                                   ArrayRef<std::string> commandLine,
                                   ProgressListener &progress) {
  return CompilePool(commandLine).compileVariants(variants, progress);
}
