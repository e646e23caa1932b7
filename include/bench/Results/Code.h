//===- Code.h - The analysis of a result's machine code ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A `Code` record stores a `CodeAnalysis` as JSON. The JSON report has the same
// keys, so none may change its spelling or its meaning.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_RESULTS_CODE_H
#define BENCH_RESULTS_CODE_H

#include "llvm/Support/JSON.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Static counts over some machine code.
struct InstructionCounts {
  int64_t instructionCount = 0;
  /// Maps a category, such as `load`, to its number of instructions.
  std::map<std::string, int64_t> mix;
  /// The width of the widest vector arithmetic or, in code without arithmetic,
  /// of the widest vector access. It is 0 for scalar code.
  int64_t vectorBits = 0;
  /// These omit integer registers outside the innermost loops. They are empty
  /// for code without spill tables.
  std::optional<int64_t> spillCount, reloadCount;
  /// The call instructions inside loops, and those of them that allocate.
  int64_t loopCallCount = 0, loopAllocationCount = 0;
};

struct AssemblyLine {
  int64_t address = 0;
  std::string text;
  /// The source position as `file:line`, or empty if it is unknown.
  std::string location;
  /// The samples at this instruction, and in the library function it calls.
  int64_t sampleCount = 0;
  /// Lists tags such as `spill` and `stride 2048`, separated by commas.
  std::string note;
};

/// What LLVM's machine-code analyzer predicts for one iteration of a loop if
/// every access hits the L1 cache and every branch is predicted.
struct LoopModel {
  std::string cpu;
  double cycles = 0;
  /// Describes the limiting resource.
  std::string limit;
  /// The two lower bounds of `cycles`: that of the dispatch width and the
  /// execution units, and that of the longest loop-carried dependency chain
  /// through floating-point or vector registers.
  double throughputCycles = 0, recurrenceCycles = 0;
};

/// The loop with the most samples. Its counts exclude the loops inside it.
struct HotLoop : InstructionCounts {
  std::string symbol;
  bool isInnermost = true;
  /// The loop's share of the samples of its function or node.
  double sampleFraction = 0;
  /// The iterations in one call of the function, over all nodes that run it.
  std::optional<double> iterationCount;
  std::optional<double> measuredCycles;
  /// Only an innermost loop without calls and branches has a model.
  std::optional<LoopModel> model;
  /// The distance between the accesses that waste most of their cache lines.
  std::optional<int64_t> strideBytes;
  /// The loop's instructions or, if it is very long, the hottest run of them.
  std::vector<AssemblyLine> assembly;
};

/// The resources that one GPU kernel uses.
struct KernelUsage {
  std::string name;
  int64_t registerCount = 0, localBytes = 0, sharedBytes = 0;
  int64_t blockCount = 0, blockThreadCount = 0;
  /// The fraction of a multiprocessor's warps that the kernel's resources let
  /// be resident. It is empty for an unknown architecture.
  std::optional<double> occupancy;
  /// Names the resource that limits `occupancy`, or is empty if none does.
  std::string occupancyLimit;
};

/// Describes the code of a function or a node, with all that it calls in the
/// kernel library. On a GPU, only `kernels`, `spillCount`, `findings` and
/// `diagnosis` are set.
struct CodeSummary : InstructionCounts {
  /// The id of the node, or -1 for the function.
  int64_t nodeId = -1;
  /// The samples of all threads.
  int64_t sampleCount = 0;
  /// Maps the name of a function in another library to its share of them.
  std::map<std::string, double> calleeFractions;
  std::optional<HotLoop> hotLoop;
  std::vector<KernelUsage> kernels;
  /// Names each problem with clear evidence, as in `spills`.
  std::vector<std::string> findings;
  /// States `findings` in one sentence. It is empty if there are none.
  std::string diagnosis;
};

struct CodeAnalysis {
  /// Returns the summary of the node `id`, or null if it has no code of its
  /// own.
  const CodeSummary *findNode(int64_t id) const;

  CodeSummary function;
  /// The summaries are sorted by id.
  std::vector<CodeSummary> nodes;
  /// This is false if only `--max-spills` requested the analysis.
  bool isExplained = false;
  /// The measured clock rate of the core, in hertz.
  std::optional<double> clockRate;
  /// Maps an `AssemblyLine::location` in the model to the text of that line.
  std::map<std::string, std::string> sourceText;
  /// Each note says why a part of the analysis is missing.
  std::vector<std::string> notes;
};

llvm::json::Value toJSON(const CodeSummary &summary);
llvm::json::Value toJSON(const CodeAnalysis &analysis);
bool fromJSON(const llvm::json::Value &value, CodeAnalysis &analysis,
              llvm::json::Path path);

} // namespace bench

#endif // BENCH_RESULTS_CODE_H
