//===- Disassembler.h - Decodes and prints instructions ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CODEANALYSIS_DISASSEMBLER_H
#define BENCH_LIB_CODEANALYSIS_DISASSEMBLER_H

#include "Instruction.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/Error.h"

namespace bench {

/// Owns LLVM's MC objects for x86-64 or AArch64.
class Disassembler {
public:
  /// `cpu` selects the scheduling model. Every instruction decodes with any.
  static llvm::Expected<std::unique_ptr<Disassembler>>
  create(const llvm::Triple &triple, llvm::StringRef cpu);

  /// Decodes the instruction at the start of `bytes`, which is at `address`.
  std::optional<Instruction> decodeInstruction(llvm::ArrayRef<uint8_t> bytes,
                                               uint64_t address) const;
  /// Returns the text in the syntax of `--emit=asm`, with absolute targets.
  std::string printInstruction(const Instruction &instruction) const;

  std::unique_ptr<llvm::MCRegisterInfo> registerInfo;
  std::unique_ptr<llvm::MCInstrInfo> instrInfo;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrAnalysis> instrAnalysis;

private:
  void numberRegisters();
  uint32_t getClobberedRegisters(const llvm::MCInst &inst) const;
  bool isX86() const { return subtarget->getTargetTriple().isX86(); }

  std::unique_ptr<llvm::MCAsmInfo> asmInfo;
  std::unique_ptr<llvm::MCContext> context;
  std::unique_ptr<llvm::MCDisassembler> decoder;
  /// `printer` prints for users, and `syntaxPrinter` for the parsers.
  std::unique_ptr<llvm::MCInstPrinter> printer, syntaxPrinter;
  RegisterNumbers registerNumbers;
  /// Maps each of LLVM's registers to the bit of the general-purpose register
  /// that contains it, or to 0.
  std::vector<uint32_t> registerBits;
};

} // namespace bench

#endif // BENCH_LIB_CODEANALYSIS_DISASSEMBLER_H
