//===- RunnerClient.h - Sends requests to bench-run -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_EXECUTION_RUNNERCLIENT_H
#define BENCH_EXECUTION_RUNNERCLIENT_H

#include "bench/Execution/Executor.h"
#include "bench/Metadata/InputCase.h"
#include "bench/Support/TempFile.h"

#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace bench {

/// Names a kernel library, with the properties that affect how it is run.
struct KernelLibrary {
  std::string path;
  bool isForGpu = false;
  bool isolatesNodes = false;
  /// The paths of the weight files, which must keep their names.
  std::vector<std::string> weightPaths = {};
};

/// Maps an argument index to the raw elements that the user supplied.
using ArgumentData = std::map<unsigned, std::string>;

/// Runs kernel libraries through an executor, all on the same input data.
class RunnerClient {
public:
  /// `executor` must outlive this object.
  explicit RunnerClient(Executor &executor) : executor(executor) {}

  /// Uploads the files that every later request refers to: `data`, and the
  /// shared libraries that the runner must load before a kernel library.
  llvm::Error uploadSharedFiles(const ArgumentData &data,
                                llvm::ArrayRef<std::string> preloadPaths);

  /// Returns a hash of the `data` of `uploadSharedFiles`.
  const std::string &getDataHash() const { return dataHash; }

  /// Makes every later request treat the arguments at `indices` as outputs.
  void addOutputArguments(llvm::ArrayRef<int64_t> indices);
  bool isOutputArgument(int64_t index) const;

  /// Keeps every input set of the arguments at `indices` inside their range.
  void setBoundedArguments(llvm::ArrayRef<int64_t> indices) {
    boundedArguments = indices;
  }

  /// Returns whether several threads may call `run` at once for CPU libraries.
  bool supportsConcurrency() const { return executor.supportsConcurrency(); }

  /// Completes `request` with `arguments`, `libraries` and the shared files,
  /// and runs it. Returns the runner's blob, which ends with an `End` record
  /// even if the runner was killed.
  llvm::Expected<std::string> run(RunRequest request,
                                  llvm::ArrayRef<ArgumentCase> arguments,
                                  llvm::ArrayRef<KernelLibrary> libraries);

private:
  /// Uploads a file once, and returns a path that stays valid with this object.
  llvm::Expected<const char *> uploadFile(const std::string &path);
  /// Uploads `libraries` and their weights, and returns their paths.
  llvm::Expected<std::vector<const char *>>
  uploadLibraries(llvm::ArrayRef<KernelLibrary> libraries);

  Executor &executor;
  std::mutex uploadMutex;
  std::vector<TempFile> tempFiles;
  /// Maps the local path of each uploaded file to the path that runners open.
  std::map<std::string, std::string> uploadedPaths;
  std::set<std::string> uploadedWeightPaths;
  std::vector<DataFile> dataFiles;
  std::string dataHash;
  std::vector<const char *> preloadedLibraries;
  std::vector<int64_t> outputArguments;
  std::vector<int64_t> boundedArguments;
};

/// Converts `arguments` to the form that a `RunRequest` takes.
std::vector<ArgumentSpec>
makeArgumentSpecs(llvm::ArrayRef<ArgumentCase> arguments);

} // namespace bench

#endif // BENCH_EXECUTION_RUNNERCLIENT_H
