//===- SpillTables.cpp - Records where the code spills --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A pass just before the assembly printer labels machine instructions, and
// lists the labels in the tables. `!pcsections` metadata would do the same, but
// LLVM emits it in the order of a pointer-keyed map, into loaded sections.
//
//===----------------------------------------------------------------------===//

#include "SpillTables.h"

#include "bench/Metadata/SpillSections.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCStreamer.h"

using namespace llvm;

/// Returns whether `instruction` accesses a spill slot in the way that `kind`
/// names. Saving a callee-saved register is not a spill.
static bool accessesSpillSlot(const MachineInstr &instruction,
                              MachineMemOperand::Flags kind) {
  if (instruction.getFlag(MachineInstr::FrameSetup) ||
      instruction.getFlag(MachineInstr::FrameDestroy))
    return false;
  const MachineFrameInfo &frame = instruction.getMF()->getFrameInfo();
  return any_of(instruction.memoperands(), [&](MachineMemOperand *operand) {
    const auto *slot = dyn_cast_if_present<FixedStackPseudoSourceValue>(
        operand->getPseudoValue());
    return slot && (operand->getFlags() & kind) &&
           frame.isSpillSlotObjectIndex(slot->getFrameIndex());
  });
}

namespace {
struct SpillTagger final : MachineFunctionPass {
  SpillTagger(char &id, AsmPrinter &printer)
      : MachineFunctionPass(id), printer(printer) {}

  StringRef getPassName() const override { return "Tag spills and reloads"; }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    bool isCovered = false;
    for (MachineBasicBlock &block : function) {
      for (MachineInstr &instruction : block) {
        if (instruction.isMetaInstruction())
          continue;
        if (!std::exchange(isCovered, true))
          addEntry(bench::kCoverageSection, instruction);
        if (accessesSpillSlot(instruction, MachineMemOperand::MOStore))
          addEntry(bench::kSpillSection, instruction);
        if (accessesSpillSlot(instruction, MachineMemOperand::MOLoad))
          addEntry(bench::kReloadSection, instruction);
      }
    }
    return true;
  }

  void addEntry(StringRef sectionName, MachineInstr &instruction) {
    MCContext &context = printer.OutContext;
    if (!instruction.getPreInstrSymbol())
      instruction.setPreInstrSymbol(*instruction.getMF(),
                                    context.createTempSymbol());
    MCStreamer &streamer = *printer.OutStreamer;
    streamer.pushSection();
    streamer.switchSection(
        context.getELFSection(sectionName, ELF::SHT_PROGBITS, /*Flags=*/0));
    streamer.emitSymbolValue(instruction.getPreInstrSymbol(), sizeof(uint64_t));
    streamer.popSection();
  }

  AsmPrinter &printer;
};

/// Adds a `SpillTagger` to the pipeline that the target builds, which has no
/// extension point before its printer.
struct SpillTaggingPassManager final : legacy::PassManager {
  void add(Pass *pass) override {
    if (auto *printer = dynamic_cast<AsmPrinter *>(pass))
      PassManager::add(new SpillTagger(passId, *printer));
    PassManager::add(pass);
  }

  char passId = 0;
};
} // namespace

void bench::writeObjectWithSpillTables(Module &module, TargetMachine &machine,
                                       raw_pwrite_stream &os) {
  SpillTaggingPassManager passes;
  machine.addPassesToEmitFile(passes, os, nullptr, CodeGenFileType::ObjectFile);
  passes.run(module);
}
