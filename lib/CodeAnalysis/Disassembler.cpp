//===- Disassembler.cpp - Decodes and prints instructions -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Disassembler.h"

#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using bench::Disassembler;

/// The registers that a call may change, as masks of DWARF numbers.
static constexpr uint32_t kX86CallerSaved = 0x0F37;
static constexpr uint32_t kAArch64CallerSaved = 0x4007FFFF;

Expected<std::unique_ptr<Disassembler>>
Disassembler::create(const Triple &triple, StringRef cpu) {
  if (triple.isX86_64()) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
  } else if (triple.isAArch64()) {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
  } else {
    return createStringError("cannot disassemble code for " + triple.str());
  }
  std::string unused;
  const Target &target = *TargetRegistry::lookupTarget(triple, unused);
  auto result = std::make_unique<Disassembler>();
  Disassembler &mc = *result;
  StringRef features = triple.isAArch64() ? "+all" : "";
  mc.subtarget.reset(target.createMCSubtargetInfo(triple, "generic", features));
  if (mc.subtarget->isCPUStringValid(cpu))
    mc.subtarget.reset(target.createMCSubtargetInfo(triple, cpu, features));
  mc.registerInfo.reset(target.createMCRegInfo(triple));
  mc.instrInfo.reset(target.createMCInstrInfo());
  mc.instrAnalysis.reset(target.createMCInstrAnalysis(mc.instrInfo.get()));
  mc.asmInfo.reset(
      target.createMCAsmInfo(*mc.registerInfo, triple, MCTargetOptions()));
  mc.context = std::make_unique<MCContext>(
      triple, mc.asmInfo.get(), mc.registerInfo.get(), mc.subtarget.get());
  mc.decoder.reset(target.createMCDisassembler(*mc.subtarget, *mc.context));
  auto createPrinter = [&](unsigned syntax) {
    return target.createMCInstPrinter(triple, syntax, *mc.asmInfo,
                                      *mc.instrInfo, *mc.registerInfo);
  };
  mc.printer.reset(createPrinter(0));
  mc.printer->setPrintBranchImmAsAddress(true);
  mc.syntaxPrinter.reset(createPrinter(triple.isX86() ? 1 : 0));
  mc.numberRegisters();
  return result;
}

void Disassembler::numberRegisters() {
  registerBits.resize(registerInfo->getNumRegs());
  unsigned registerCount = isX86() ? 16 : blob::ProfileSample::kRegisterCount;
  for (unsigned number = 0; number < registerCount; ++number) {
    MCRegister root = *registerInfo->getLLVMRegNum(number, /*isEH=*/false);
    for (MCRegAliasIterator alias(root, registerInfo.get(), true);
         alias.isValid(); ++alias)
      registerBits[(*alias).id()] |= 1U << number;
  }
  if (isX86()) {
    for (unsigned id = 1; id < registerBits.size(); ++id) {
      // Of the parts of a register, only `eax` and `r8d` hold whole indices.
      std::string name = StringRef(registerInfo->getName(id)).lower();
      if (registerBits[id] && (name[0] == 'e' || name[0] == 'r') &&
          (name == "rbp" || name == "rbx" ||
           StringRef(name).find_first_of("bwh", 2) == StringRef::npos))
        registerNumbers[name] = countr_zero(registerBits[id]);
    }
    return;
  }
  for (unsigned number = 0; number + 1 < registerCount; ++number)
    for (const char *prefix : {"x", "w"})
      registerNumbers[prefix + std::to_string(number)] = number;
  registerNumbers["sp"] = registerCount - 1;
}

uint32_t Disassembler::getClobberedRegisters(const MCInst &inst) const {
  const MCInstrDesc &desc = instrInfo->get(inst.getOpcode());
  if (desc.isCall())
    return isX86() ? kX86CallerSaved : kAArch64CallerSaved;
  uint32_t mask = 0;
  for (unsigned i = 0; i < std::min(desc.getNumDefs(), inst.getNumOperands());
       ++i)
    if (inst.getOperand(i).isReg())
      mask |= registerBits[inst.getOperand(i).getReg().id()];
  for (MCPhysReg reg : desc.implicit_defs())
    mask |= registerBits[reg];
  return mask;
}

std::optional<bench::Instruction>
Disassembler::decodeInstruction(ArrayRef<uint8_t> bytes,
                                uint64_t address) const {
  bench::Instruction instruction{.address = address};
  MCInst &inst = instruction.inst;
  if (decoder->getInstruction(inst, instruction.size, bytes, address,
                              nulls()) == MCDisassembler::Fail)
    return std::nullopt;
  const MCInstrDesc &desc = instrInfo->get(inst.getOpcode());
  instruction.loads = desc.mayLoad();
  instruction.stores = desc.mayStore();
  instruction.clobberedRegisters = getClobberedRegisters(inst);
  if (desc.isCall() || desc.isBranch() || desc.isReturn() || desc.isTrap()) {
    instruction.category = desc.isCall() ? Category::Call : Category::Branch;
    instruction.fallsThrough = desc.isCall() || desc.isConditionalBranch();
    instruction.isIndirectBranch = desc.isIndirectBranch();
    if (uint64_t target = 0;
        instrAnalysis->evaluateBranch(inst, address, instruction.size, target))
      instruction.target = target;
  }
  SmallString<128> text;
  raw_svector_ostream os(text);
  syntaxPrinter->printInst(&inst, address, "", *subtarget, os);
  (isX86() ? parseX86Instruction
           : parseAArch64Instruction)(text, registerNumbers, instruction);
  return instruction;
}

std::string
Disassembler::printInstruction(const bench::Instruction &instruction) const {
  std::string text;
  raw_string_ostream os(text);
  // The x86 printer takes a displacement to be relative to the given address.
  printer->printInst(&instruction.inst,
                     instruction.address + (isX86() ? instruction.size : 0), "",
                     *subtarget, os);
  llvm::replace(text, '\t', ' ');
  return StringRef(text).trim().str();
}
