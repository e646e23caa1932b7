//===- Loops.cpp - Finds the loops of machine code ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The control-flow graph is mirrored as LLVM IR with empty blocks, so that
// LLVM's cycle and dominator analyses apply. Cycles, unlike natural loops,
// include the irreducible ones that tail duplication can leave.
//
//===----------------------------------------------------------------------===//

#include "LibraryCode.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {
class ControlFlowGraph {
public:
  explicit ControlFlowGraph(ArrayRef<bench::Instruction> instructions);

  LLVMContext context;
  Module module{"", context};
  Function *graph = Function::Create(
      FunctionType::get(Type::getVoidTy(context), /*isVarArg=*/false),
      Function::ExternalLinkage, "", module);
  DenseMap<const BasicBlock *, ArrayRef<bench::Instruction>> contents;
};
} // namespace

ControlFlowGraph::ControlFlowGraph(ArrayRef<bench::Instruction> instructions) {
  // The entry block of LLVM IR cannot be the target of a branch.
  IRBuilder<> builder(BasicBlock::Create(context, "", graph));
  DenseSet<uint64_t> targets;
  for (const bench::Instruction &instruction : instructions)
    if (instruction.category == bench::Category::Branch && instruction.target)
      targets.insert(*instruction.target);
  std::map<uint64_t, BasicBlock *> blocks;
  // A jump table can lead to any block that no direct branch reaches.
  SmallVector<BasicBlock *> indirectTargets;
  for (size_t begin = 0, end = 1; begin < instructions.size(); ++end) {
    const bench::Instruction &last = instructions[end - 1];
    if (end < instructions.size() && last.fallsThrough &&
        last.category != bench::Category::Branch &&
        !targets.contains(instructions[end].address))
      continue;
    BasicBlock *block = BasicBlock::Create(context, "", graph);
    uint64_t address = instructions[begin].address;
    blocks[address] = block;
    if (begin > 0 && !instructions[begin - 1].fallsThrough &&
        !targets.contains(address))
      indirectTargets.push_back(block);
    contents[block] = instructions.slice(begin, end - begin);
    begin = end;
  }

  builder.CreateBr(blocks.begin()->second);
  for (BasicBlock *block : make_second_range(blocks)) {
    const bench::Instruction &last = contents[block].back();
    builder.SetInsertPoint(block);
    IndirectBrInst *terminator =
        builder.CreateIndirectBr(PoisonValue::get(builder.getPtrTy()));
    auto addSuccessor = [&](uint64_t address) {
      if (auto successor = blocks.find(address); successor != blocks.end())
        terminator->addDestination(successor->second);
    };
    if (last.fallsThrough)
      addSuccessor(last.address + last.size);
    if (last.category == bench::Category::Branch && last.target)
      addSuccessor(*last.target);
    if (last.isIndirectBranch)
      for (BasicBlock *successor : indirectTargets)
        terminator->addDestination(successor);
  }
}

void bench::findLoops(CodeFunction &function) {
  if (function.instructions.empty())
    return;
  function.enclosingLoops.resize(function.instructions.size());
  ControlFlowGraph cfg(function.instructions);
  CycleInfo cycles;
  cycles.compute(*cfg.graph);
  DominatorTree dominators(*cfg.graph);

  DenseMap<const Cycle *, CodeLoop *> loops;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(cfg.graph)) {
    const Cycle *cycle = cycles.getCycle(block);
    if (!cycle)
      continue;
    CodeLoop *&cycleLoop = loops[cycle];
    if (!cycleLoop)
      cycleLoop =
          &function.loops.emplace_back(&function, cycle->getNumChildren() == 0);
    CodeLoop *loop = cycleLoop;
    bool isUnconditional =
        cycle->isReducible() &&
        all_of(predecessors(cycle->getHeader()), [&](BasicBlock *latch) {
          return !cycle->contains(latch) || dominators.dominates(block, latch);
        });
    // Two nested loops are one cycle if they share their header.
    if (cycle->getNumBlocks() > 1 && is_contained(successors(block), block)) {
      loop->isInnermost = false;
      loop = &function.loops.emplace_back(&function, true);
      isUnconditional = true;
    }
    for (const Instruction &instruction : cfg.contents[block]) {
      loop->body.push_back({&instruction, isUnconditional});
      function.enclosingLoops[&instruction - function.instructions.data()] =
          loop;
    }
  }
}
