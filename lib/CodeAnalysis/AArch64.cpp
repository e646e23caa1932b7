//===- AArch64.cpp - The semantics of AArch64 instructions ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Instruction.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using bench::Category;
using bench::LinearExpression;

static constexpr StringLiteral kAArch64ArithmeticPrefixes =
    "fadd fsub fmul fdiv fsqrt fmla fmls fmad fmsub fnm fmax fmin fcm fabd "
    "frint frecp frsqrt bfdot bfml bfmmla add sub mul mla mls smla umla smul "
    "umul sdot udot usdot smmla ummla smax smin umax umin sadd uadd ssub usub "
    "sq uq";

namespace {
/// The size of a register operand, such as `w1`, `q2`, `v3.4s` or `z4.s`.
struct OperandSize {
  unsigned bytes = 0;
  bool isVectorRegister = false;
  /// The operand is a whole vector, not a scalar or one lane.
  bool isPacked = false;
  /// The size of one element of a packed operand.
  unsigned elementBytes = 0;
};
} // namespace

static unsigned getAArch64LetterBytes(char letter) {
  size_t index = StringRef("bhsdq").find(letter);
  return index == StringRef::npos ? 0 : 1U << index;
}

static OperandSize getAArch64OperandSize(StringRef operand) {
  operand = operand.ltrim(" {").split(' ').first;
  if (operand == "xzr" || operand == "wzr")
    return {operand == "xzr" ? 8U : 4U};
  if (operand.size() < 2 || !isDigit(operand[1]))
    return {};
  char letter = operand.front();
  if (letter == 'x' || letter == 'w')
    return {letter == 'x' ? 8U : 4U};
  if (unsigned bytes = getAArch64LetterBytes(letter))
    return {bytes, true, letter == 'q'};
  if (letter != 'v' && letter != 'z')
    return {};
  StringRef arrangement = operand.split('.').second;
  unsigned laneCount = 0;
  bool hasLaneCount = !arrangement.consumeInteger(10, laneCount);
  unsigned elementBytes =
      arrangement.empty() ? 0 : getAArch64LetterBytes(arrangement.front());
  // A scalable vector has at least 128 bits.
  if (letter == 'z')
    return {16, true, true, elementBytes};
  return {elementBytes * (hasLaneCount ? laneCount : 1), true, hasLaneCount,
          elementBytes};
}

/// Parses `x1`, `x1, #32` or `x1, x2, lsl #2`, with `sign` on the second term.
static LinearExpression
parseAArch64Sum(ArrayRef<StringRef> operands, int64_t sign,
                const bench::RegisterNumbers &registers) {
  LinearExpression sum;
  sum.addOperand(operands[0], 1, registers);
  unsigned shift = 0;
  if (operands.size() > 2) {
    auto [modifier, amount] = operands[2].trim().split(" #");
    sum.isKnown &= is_contained({"lsl", "sxtw", "uxtw"}, modifier) &&
                   (amount.empty() || to_integer(amount, shift)) && shift < 32;
  }
  if (operands.size() > 1 && sum.isKnown)
    sum.addOperand(operands[1], sign * (int64_t{1} << shift), registers);
  return sum;
}

static void parseAArch64Access(StringRef mnemonic, StringRef text,
                               const bench::RegisterNumbers &registers,
                               bench::Instruction &instruction) {
  auto [dataText, addressText] = text.rsplit('[');
  auto [bracketText, suffix] = addressText.split(']');
  SmallVector<StringRef> operands(split(bracketText, ','));
  instruction.accessAddress = parseAArch64Sum(operands, 1, registers);
  // `[x1, #8]!` and `[x1], #8` update the base register.
  if (auto base = registers.find(operands[0]);
      base != registers.end() && !suffix.empty()) {
    LinearExpression updated = instruction.accessAddress;
    if (suffix.consume_front(","))
      updated.addOperand(suffix, 1, registers);
    instruction.assignment = {base->second, updated};
  }

  bool isBroadcast = mnemonic.starts_with("ld1r");
  for (StringRef operand : split(dataText, ',')) {
    OperandSize size = getAArch64OperandSize(operand);
    instruction.accessBytes += isBroadcast ? size.elementBytes : size.bytes;
    if (size.isPacked && !isBroadcast)
      instruction.vectorBits = 8 * size.bytes;
  }
  // `ldrb`, `strh` and `ldrsw` access a part of a general-purpose register.
  if (size_t index = StringRef("bhw").find(mnemonic.back());
      index != StringRef::npos && !instruction.usesVectorRegisters)
    instruction.accessBytes = 1U << index;
}

static LinearExpression
getAArch64Result(StringRef mnemonic, ArrayRef<StringRef> sources,
                 const bench::RegisterNumbers &registers, uint64_t address) {
  LinearExpression value;
  unsigned shift = 0;
  if (mnemonic == "mov" && sources.size() == 1) {
    value.addOperand(sources[0], 1, registers);
  } else if (mnemonic == "adr" || mnemonic == "adrp") {
    value.constant = mnemonic == "adr" ? address : alignDown(address, 4096);
    value.addOperand(sources[0], 1, registers);
  } else if (is_contained({"add", "adds", "sub", "subs"}, mnemonic)) {
    return parseAArch64Sum(sources, mnemonic.starts_with("add") ? 1 : -1,
                           registers);
  } else if (mnemonic == "lsl" &&
             to_integer(sources.back().trim(" #"), shift) && shift < 32) {
    value.addOperand(sources[0], int64_t{1} << shift, registers);
  } else {
    value.isKnown = false;
  }
  return value;
}

void bench::parseAArch64Instruction(StringRef text,
                                    const RegisterNumbers &registers,
                                    Instruction &instruction) {
  auto [mnemonic, operandText] = text.trim().split('\t');
  if (operandText.empty() || instruction.category != Category::Integer)
    return;
  SmallVector<StringRef> operands(split(operandText, ','));
  unsigned packedBits = 0;
  for (StringRef operand : operands) {
    OperandSize size = getAArch64OperandSize(operand);
    instruction.usesVectorRegisters |= size.isVectorRegister;
    packedBits = std::max(packedBits, size.isPacked ? 8 * size.bytes : 0);
  }

  if (mnemonic.starts_with("prf")) {
    instruction.category = Category::Load;
    instruction.isPcRelative = !operandText.contains('[');
  } else if (startsWithAny(mnemonic, "ld st")) {
    instruction.category =
        instruction.stores ? Category::Store : Category::Load;
    // A load of a literal has no base register.
    if (operandText.contains('['))
      parseAArch64Access(mnemonic, operandText, registers, instruction);
    else
      instruction.isPcRelative = true;
  } else if (instruction.usesVectorRegisters &&
             startsWithAny(mnemonic, kAArch64ArithmeticPrefixes)) {
    instruction.category =
        packedBits ? Category::VectorArithmetic : Category::ScalarArithmetic;
    instruction.vectorBits = packedBits;
  } else if (instruction.usesVectorRegisters) {
    instruction.category = Category::Shuffle;
  } else if (auto result = registers.find(operands[0]);
             result != registers.end() && operands.size() > 1 &&
             (instruction.clobberedRegisters >> result->second & 1)) {
    instruction.isPcRelative |= mnemonic.starts_with("adr");
    instruction.isIntegerMultiply = startsWithAny(mnemonic, "mul madd msub");
    instruction.assignment = {result->second,
                              getAArch64Result(mnemonic,
                                               ArrayRef(operands).drop_front(),
                                               registers, instruction.address)};
  }
}
