//===- PipelineModel.h - Predicts the cycles of a loop ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CODEANALYSIS_PIPELINEMODEL_H
#define BENCH_LIB_CODEANALYSIS_PIPELINEMODEL_H

#include "LibraryCode.h"
#include "bench/Results/Code.h"

namespace bench {

/// Simulates `loop` with LLVM's MCA library. Returns nothing unless the loop is
/// innermost, has neither calls nor conditional instructions, and has only
/// instructions that the CPU's scheduling model describes.
std::optional<LoopModel> modelLoop(const CodeLoop &loop,
                                   const Disassembler &disassembler);

} // namespace bench

#endif // BENCH_LIB_CODEANALYSIS_PIPELINEMODEL_H
