//===- HotLoop.h - Describes the loop with the most samples -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CODEANALYSIS_HOTLOOP_H
#define BENCH_LIB_CODEANALYSIS_HOTLOOP_H

#include "Diagnosis.h"
#include "bench/Runtime/Inspection.h"

namespace bench {

/// A sample with the code that it is in.
struct LocatedSample {
  const blob::ProfileSample *sample;
  /// These are null if the sample is in no function, or in no loop.
  const CodeFunction *function = nullptr;
  const Instruction *instruction = nullptr;
  const CodeLoop *loop = nullptr;
  /// The name of the function in another library that the thread was in.
  llvm::StringRef callee;
};

LocatedSample locateSample(LibraryCode &library,
                           const blob::ProfileSample &sample);

/// Sets the fields of `code` that come from its `samples` alone, and returns
/// the evidence for its diagnosis.
Evidence summarizeSamples(LibraryCode &library,
                          llvm::ArrayRef<LocatedSample> samples,
                          CodeSummary &code);

/// Returns instructions that each iteration of `loop` executes once, and that
/// have room for a jump.
std::optional<PatchSite> findPatchSite(const CodeLoop &loop,
                                       const Disassembler &disassembler);

} // namespace bench

#endif // BENCH_LIB_CODEANALYSIS_HOTLOOP_H
