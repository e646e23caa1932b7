//===- AnalyzeCode.h - Explains the code of a result ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_CODEANALYSIS_ANALYZECODE_H
#define BENCH_CODEANALYSIS_ANALYZECODE_H

#include "bench/Results/Result.h"
#include "bench/Runtime/Inspection.h"
#include "llvm/Support/Error.h"

namespace bench {

struct Profile : blob::Profile {
  std::vector<blob::ProfileSample> samples;
};

/// Observes untimed calls of the library under analysis. `isProbed` selects the
/// probed harness, which alone runs the code of nested nodes.
class Profiler {
public:
  virtual llvm::Expected<Profile> takeProfile(bool isProbed) = 0;
  /// Returns how often one call executes each of `sites`.
  virtual llvm::Expected<std::vector<uint64_t>>
  countIterations(bool isProbed, llvm::ArrayRef<PatchSite> sites) = 0;

protected:
  ~Profiler() = default;
};

/// Analyzes the CPU code of `result`, which was timed from the kernel library
/// at `libraryPath`. If `profiler` is null, only the static counts are made. If
/// it fails, the analysis has a note in place of the missing part.
llvm::Expected<CodeAnalysis> analyzeMachineCode(llvm::StringRef libraryPath,
                                                const Result &result,
                                                Profiler *profiler);

/// Analyzes the kernels that `result` launched on a GPU.
CodeAnalysis analyzeKernels(const Result &result);

} // namespace bench

#endif // BENCH_CODEANALYSIS_ANALYZECODE_H
