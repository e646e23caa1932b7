//===- PipelineModel.cpp - Predicts the cycles of a loop ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The simulation gives the cycles. The limiting resource is the largest of the
// lower bounds from the same scheduling model: each execution resource, the
// dispatch width, and the loop-carried dependency chains.
//
//===----------------------------------------------------------------------===//

#include "PipelineModel.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MCA/Context.h"
#include "llvm/MCA/InstrBuilder.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

/// Each simulation executes about this many instructions.
static constexpr size_t kSimulatedInstructionCount = 4000;
/// No bound is the limit if the simulation exceeds all by this factor.
static constexpr double kMaxUnexplainedRatio = 1.35;

using McaInstructions = ArrayRef<std::unique_ptr<mca::Instruction>>;

static Expected<unsigned> simulateLoop(McaInstructions instructions,
                                       unsigned iterationCount,
                                       const bench::Disassembler &mc) {
  mca::Context context(*mc.registerInfo, *mc.subtarget);
  mca::CircularSourceMgr source(instructions, iterationCount);
  mca::CustomBehaviour behavior(*mc.subtarget, source, *mc.instrInfo);
  // A size of 0 selects that of the scheduling model.
  mca::PipelineOptions options(0, 0, 0, 0, 0, 0, /*NoAlias=*/true);
  return context.createDefaultPipeline(options, source, behavior)->run();
}

/// Returns the cycles per iteration of the longest loop-carried dependency
/// chain through the instructions that `isIncluded` accepts.
static double
getRecurrenceCycles(const bench::CodeLoop &loop, McaInstructions instructions,
                    const bench::Disassembler &mc,
                    function_ref<bool(const bench::Instruction &)> isIncluded) {
  constexpr int kIterationCount = 12;
  struct Definition {
    int readyCycle;
    unsigned writeResource;
  };
  // Overlapping registers are keyed by their first register unit.
  std::map<MCRegUnit, Definition> definitions;
  auto getUnit = [&](MCPhysReg reg) {
    return *mc.registerInfo->regunits(reg).begin();
  };
  const MCSchedModel &model = mc.subtarget->getSchedModel();
  auto runIterations = [&] {
    int lastCycle = 0;
    for (int i = 0; i < kIterationCount; ++i) {
      for (auto [entry, instruction] : zip(loop.body, instructions)) {
        int issueCycle = 0;
        for (const mca::ReadState &read : instruction->getUses()) {
          if (!read.getRegisterID() || read.isIndependentFromDef() ||
              !isIncluded(*entry.instruction))
            continue;
          auto definition = definitions.find(getUnit(read.getRegisterID()));
          if (definition == definitions.end())
            continue;
          // An instruction with a folded load reads its other operands late.
          int advance = mc.subtarget->getReadAdvanceCycles(
              model.getSchedClassDesc(read.getSchedClass()),
              read.getDescriptor().UseIndex, definition->second.writeResource);
          issueCycle =
              std::max(issueCycle, definition->second.readyCycle - advance);
        }
        for (const mca::WriteState &write : instruction->getDefs()) {
          int cycle = issueCycle + static_cast<int>(write.getLatency());
          if (write.getRegisterID())
            definitions[getUnit(write.getRegisterID())] = {
                cycle, write.getWriteResourceID()};
          lastCycle = std::max(lastCycle, cycle);
        }
      }
    }
    return lastCycle;
  };
  runIterations();
  int startCycle = runIterations();
  return static_cast<double>(runIterations() - startCycle) / kIterationCount;
}

/// Names a group by its units, because several groups can have the same units,
/// each named after one kind of instruction.
static std::string getResourceName(const MCSchedModel &model,
                                   const MCProcResourceDesc &resource) {
  if (!resource.SubUnitsIdxBegin)
    return resource.Name;
  SetVector<StringRef> names;
  for (unsigned index : ArrayRef(resource.SubUnitsIdxBegin, resource.NumUnits))
    names.insert(model.getProcResource(index)->Name);
  return join(names, "+");
}

/// Returns the cycles per iteration of the busiest resource, and its name.
static std::pair<double, std::string>
findBusiestResource(const bench::CodeLoop &loop, McaInstructions instructions,
                    const bench::Disassembler &mc) {
  const MCSchedModel &model = mc.subtarget->getSchedModel();
  double microOpCount = 0;
  // Maps a resource to the cycles for which each mnemonic holds it.
  std::map<unsigned, std::map<std::string, double>> usage;
  for (auto [entry, instruction] : zip(loop.body, instructions)) {
    microOpCount += instruction->getNumMicroOps();
    std::string text = mc.printInstruction(*entry.instruction);
    const MCSchedClassDesc *schedClass =
        model.getSchedClassDesc(instruction->getDesc().SchedClassID);
    for (const MCWriteProcResEntry &use :
         make_range(mc.subtarget->getWriteProcResBegin(schedClass),
                    mc.subtarget->getWriteProcResEnd(schedClass)))
      usage[use.ProcResourceIdx][text.substr(0, text.find(' '))] +=
          use.ReleaseAtCycle - use.AcquireAtCycle;
  }
  std::pair<double, std::string> busiest = {
      microOpCount / model.IssueWidth,
      formatv("the dispatch width of {0}", model.IssueWidth)};
  for (const auto &[index, users] : usage) {
    const MCProcResourceDesc &resource = *model.getProcResource(index);
    double cycles = sum_of(make_second_range(users), 0.0) / resource.NumUnits;
    if (cycles > busiest.first)
      busiest = {cycles, formatv("the throughput of {0} (mostly {1})",
                                 getResourceName(model, resource),
                                 max_element(users, less_second())->first)};
  }
  return busiest;
}

std::optional<bench::LoopModel> bench::modelLoop(const CodeLoop &loop,
                                                 const Disassembler &mc) {
  if (!loop.isInnermost || !mc.subtarget->getSchedModel().hasInstrSchedModel())
    return std::nullopt;
  mca::InstrumentManager instruments(*mc.subtarget, *mc.instrInfo);
  mca::InstrBuilder builder(*mc.subtarget, *mc.instrInfo, *mc.registerInfo,
                            mc.instrAnalysis.get(), instruments,
                            /*CallLatency=*/0);
  std::vector<std::unique_ptr<mca::Instruction>> instructions;
  for (const CodeLoop::Entry &entry : loop.body)
    if (!entry.isUnconditional ||
        entry.instruction->category == Category::Call ||
        errorToBool(builder.createInstruction(entry.instruction->inst, {})
                        .moveInto(instructions.emplace_back())))
      return std::nullopt;

  // The difference of two runs excludes filling and draining the pipeline.
  auto iterationCount = static_cast<unsigned>(
      std::max<size_t>(kSimulatedInstructionCount / instructions.size(), 4));
  std::optional<unsigned> shortRun =
      expectedToOptional(simulateLoop(instructions, iterationCount, mc));
  std::optional<unsigned> longRun =
      expectedToOptional(simulateLoop(instructions, 2 * iterationCount, mc));
  if (!shortRun || !longRun || *longRun <= *shortRun)
    return std::nullopt;

  LoopModel model{.cpu = mc.subtarget->getCPU().str(),
                  .cycles = static_cast<double>(*longRun - *shortRun) /
                            iterationCount};
  std::tie(model.throughputCycles, model.limit) =
      findBusiestResource(loop, instructions, mc);
  model.recurrenceCycles = std::min(
      model.cycles,
      getRecurrenceCycles(loop, instructions, mc,
                          std::mem_fn(&Instruction::usesVectorRegisters)));
  double chainCycles = getRecurrenceCycles(
      loop, instructions, mc, [](const Instruction &) { return true; });
  if (model.cycles >
      kMaxUnexplainedRatio * std::max(model.throughputCycles, chainCycles))
    model.limit = "latency within an iteration";
  else if (chainCycles > model.throughputCycles)
    model.limit = "a loop-carried dependency chain";
  return model;
}
