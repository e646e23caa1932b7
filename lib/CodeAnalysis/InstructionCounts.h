//===- InstructionCounts.h - Static counts over machine code ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CODEANALYSIS_INSTRUCTIONCOUNTS_H
#define BENCH_LIB_CODEANALYSIS_INSTRUCTIONCOUNTS_H

#include "LibraryCode.h"
#include "bench/Results/Code.h"

namespace bench {

/// Counts the instructions of `functions`, which must include every function of
/// the library that they reach.
InstructionCounts
countInstructions(LibraryCode &library,
                  llvm::ArrayRef<const CodeFunction *> functions);

/// Counts the instructions of `loop` that are not in a nested loop.
InstructionCounts countInstructions(LibraryCode &library, const CodeLoop &loop);

} // namespace bench

#endif // BENCH_LIB_CODEANALYSIS_INSTRUCTIONCOUNTS_H
