//===- Instruction.h - One decoded machine instruction ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CODEANALYSIS_INSTRUCTION_H
#define BENCH_LIB_CODEANALYSIS_INSTRUCTION_H

#include "bench/Runtime/Inspection.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCInst.h"

#include <array>
#include <optional>
#include <string>

namespace bench {

/// Holds the general-purpose registers whose values are known, indexed by their
/// DWARF numbers.
using RegisterValues =
    std::array<std::optional<uint64_t>, blob::ProfileSample::kRegisterCount>;

/// Maps the name of a general-purpose register, or of its low half, to its
/// DWARF number.
using RegisterNumbers = llvm::StringMap<unsigned>;

/// A constant plus multiples of general-purpose registers.
struct LinearExpression {
  /// Adds `scale` times `operand`, which is the text of a register or of an
  /// integer. Any other operand makes the expression unknown.
  void addOperand(llvm::StringRef operand, int64_t scale,
                  const RegisterNumbers &registers);
  std::optional<uint64_t> evaluate(const RegisterValues &values) const;

  /// Each term is a DWARF number and its factor.
  llvm::SmallVector<std::pair<unsigned, int64_t>, 2> terms;
  uint64_t constant = 0;
  bool isKnown = true;
};

/// Each instruction has one category. Arithmetic with a memory operand is
/// arithmetic.
enum class Category : uint8_t {
  VectorArithmetic,
  /// Floating-point arithmetic on one element.
  ScalarArithmetic,
  /// Any other operation on vector or floating-point registers.
  Shuffle,
  Integer,
  Load,
  Store,
  Branch,
  Call,
};

struct Instruction {
  bool isArithmetic() const { return category <= Category::ScalarArithmetic; }
  bool isSpillOrReload() const { return isSpill || isReload; }
  /// Updates `values` as executing the instruction would.
  void execute(RegisterValues &values) const;

  uint64_t address = 0;
  uint64_t size = 0;
  llvm::MCInst inst;

  Category category = Category::Integer;
  /// The width of the widest packed operand, or 0 if there is none.
  unsigned vectorBits = 0;
  /// An operand is a vector or floating-point register.
  bool usesVectorRegisters = false;
  bool isIntegerMultiply = false;
  bool isPcRelative = false;
  bool isSpill = false, isReload = false;

  /// The destination of a direct branch or call.
  std::optional<uint64_t> target;
  /// The next instruction can follow this one.
  bool fallsThrough = true;
  bool isIndirectBranch = false;

  bool loads = false, stores = false;
  /// The address that is loaded or stored, and the size of the access.
  LinearExpression accessAddress;
  unsigned accessBytes = 0;

  /// The general-purpose registers that the instruction writes, as a bit mask
  /// of DWARF numbers.
  uint32_t clobberedRegisters = 0;
  /// The DWARF number and the new value of one of those registers.
  std::optional<std::pair<unsigned, LinearExpression>> assignment;
};

/// These complete `instruction` from its `text`, in Intel's syntax on x86-64.
/// LLVM does not install the enumerations of its opcodes. They require the
/// fields that `MCInstrDesc` provides to be set.
void parseX86Instruction(llvm::StringRef text, const RegisterNumbers &registers,
                         Instruction &instruction);
void parseAArch64Instruction(llvm::StringRef text,
                             const RegisterNumbers &registers,
                             Instruction &instruction);

/// Returns whether `text` starts with one of the space-separated `prefixes`.
bool startsWithAny(llvm::StringRef text, llvm::StringRef prefixes);

} // namespace bench

#endif // BENCH_LIB_CODEANALYSIS_INSTRUCTION_H
