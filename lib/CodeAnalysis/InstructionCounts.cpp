//===- InstructionCounts.cpp - Static counts over machine code ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "InstructionCounts.h"

#include "Diagnosis.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using bench::Category;

namespace {
class InstructionCounter {
public:
  explicit InstructionCounter(const bench::LibraryCode &library)
      : library(library) {}

  void addInstruction(const bench::Instruction &instruction, bool isInLoop,
                      bool countsIntegerSpills);
  bench::InstructionCounts finish(bool hasSpillTables) &&;

private:
  const bench::LibraryCode &library;
  bench::InstructionCounts counts{.spillCount = 0, .reloadCount = 0};
  bool hasArithmetic = false;
  unsigned arithmeticBits = 0, accessBits = 0;
};
} // namespace

static StringRef getCategoryName(Category category) {
  static constexpr StringLiteral kNames[] = {"vector_arithmetic",
                                             "scalar_arithmetic",
                                             "shuffle",
                                             "integer",
                                             "load",
                                             "store",
                                             "branch",
                                             "call"};
  return kNames[std::to_underlying(category)];
}

void InstructionCounter::addInstruction(const bench::Instruction &instruction,
                                        bool isInLoop,
                                        bool countsIntegerSpills) {
  ++counts.instructionCount;
  ++counts.mix[getCategoryName(instruction.category).str()];
  hasArithmetic |= instruction.isArithmetic();
  unsigned &bits = instruction.isArithmetic() ? arithmeticBits : accessBits;
  if (instruction.isArithmetic() || !instruction.isSpillOrReload())
    bits = std::max(bits, instruction.vectorBits);
  if (countsIntegerSpills || instruction.usesVectorRegisters) {
    *counts.spillCount += instruction.isSpill;
    *counts.reloadCount += instruction.isReload;
  }
  if (!isInLoop)
    return;
  counts.loopCallCount += instruction.category == Category::Call;
  counts.loopAllocationCount +=
      bench::isAllocationFunction(library.getImportName(instruction));
}

bench::InstructionCounts InstructionCounter::finish(bool hasSpillTables) && {
  counts.vectorBits = hasArithmetic ? arithmeticBits : accessBits;
  if (!hasSpillTables)
    counts.spillCount = counts.reloadCount = std::nullopt;
  return std::move(counts);
}

bench::InstructionCounts
bench::countInstructions(LibraryCode &library,
                         ArrayRef<const CodeFunction *> functions) {
  SetVector<CodeFunction *> loopCallees;
  for (const CodeFunction *function : functions)
    for (const CodeLoop &loop : function->loops)
      for (const CodeLoop::Entry &entry : loop.body)
        if (entry.instruction->category == Category::Call)
          if (CodeFunction *callee =
                  library.findFunctionAt(entry.instruction->target.value_or(0)))
            loopCallees.insert(callee);
  DenseSet<const CodeFunction *> calledInLoops;
  for (CodeFunction *callee : loopCallees)
    calledInLoops.insert_range(library.getReachableFunctions(*callee));

  InstructionCounter counter(library);
  for (const CodeFunction *function : functions)
    for (auto [instruction, loop] :
         zip(function->instructions, function->enclosingLoops))
      counter.addInstruction(instruction,
                             loop || calledInLoops.contains(function),
                             loop && loop->isInnermost);
  return std::move(counter).finish(
      all_of(functions, std::mem_fn(&CodeFunction::hasSpillTable)));
}

bench::InstructionCounts bench::countInstructions(LibraryCode &library,
                                                  const CodeLoop &loop) {
  InstructionCounter counter(library);
  for (const CodeLoop::Entry &entry : loop.body)
    counter.addInstruction(*entry.instruction, /*isInLoop=*/true,
                           loop.isInnermost);
  return std::move(counter).finish(loop.function->hasSpillTable);
}
