//===- X86.cpp - The semantics of x86-64 instructions ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Instruction.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using bench::Category;
using bench::LinearExpression;

/// The mnemonics of arithmetic on vector registers, without the prefix `v`.
/// Shifts and conversions are absent, because scalar code applies their packed
/// forms to one f16 or bf16 element.
static constexpr StringLiteral kX86ArithmeticPrefixes =
    "add sub mul div sqrt rsqrt rcp min max fmadd fmsub fnm round rndscale "
    "scalef getexp cmp comi ucomi hadd hsub dp padd psub pmul pmadd pmin pmax "
    "pdp pabs pavg psad phadd";

/// Parses an address such as `rax + 4*rcx - 32`.
static LinearExpression parseX86Address(StringRef text,
                                        const bench::RegisterNumbers &registers,
                                        const bench::Instruction &instruction) {
  LinearExpression address;
  int64_t sign = 1;
  for (StringRef token : split(text, ' ')) {
    auto [scaleText, index] = token.split('*');
    int64_t scale = 1;
    if (token == "+" || token == "-")
      sign = token == "+" ? 1 : -1;
    else if (token == "rip")
      address.constant += instruction.address + instruction.size;
    else if (!index.empty() && to_integer(scaleText, scale))
      address.addOperand(index, sign * scale, registers);
    else
      address.addOperand(token, sign, registers);
  }
  return address;
}

static unsigned getX86AccessBytes(StringRef operands) {
  StringRef beforePtr = operands.split(" ptr ").first;
  return StringSwitch<unsigned>(beforePtr.substr(beforePtr.rfind(' ') + 1))
      .Case("byte", 1)
      .Case("word", 2)
      .Case("dword", 4)
      .Case("qword", 8)
      .Case("xmmword", 16)
      .Case("ymmword", 32)
      .Case("zmmword", 64)
      .Default(0);
}

/// Returns the value that an integer instruction writes to its first operand.
static LinearExpression getX86Result(StringRef mnemonic,
                                     ArrayRef<StringRef> operands,
                                     const bench::RegisterNumbers &registers) {
  LinearExpression value;
  int64_t immediate = 0;
  bool hasImmediate = to_integer(operands.back().trim(), immediate);
  if (is_contained({"mov", "movabs", "movsxd"}, mnemonic)) {
    value.addOperand(operands.back(), 1, registers);
  } else if (is_contained({"add", "sub"}, mnemonic) && operands.size() == 2) {
    value.addOperand(operands[0], 1, registers);
    value.addOperand(operands[1], mnemonic == "add" ? 1 : -1, registers);
  } else if (is_contained({"inc", "dec"}, mnemonic)) {
    value.addOperand(operands.back(), 1, registers);
    value.addOperand("1", mnemonic == "inc" ? 1 : -1, registers);
  } else if (mnemonic == "shl" && hasImmediate && immediate >= 0 &&
             immediate < 32) {
    value.addOperand(operands[0], int64_t{1} << immediate, registers);
  } else if (mnemonic == "imul" && hasImmediate && operands.size() == 3) {
    value.addOperand(operands[1], immediate, registers);
  } else {
    value.isKnown = false;
  }
  return value;
}

void bench::parseX86Instruction(StringRef text,
                                const RegisterNumbers &registers,
                                Instruction &instruction) {
  // A prefix such as `{vex}` or `lock` is a field of its own.
  SmallVector<StringRef> fields;
  text.trim().split(fields, '\t', -1, /*KeepEmpty=*/false);
  while (fields.size() > 2)
    fields.erase(fields.begin());
  if (fields.size() < 2)
    return;
  StringRef mnemonic = fields[0].trim();
  StringRef operandText = fields[1];
  if (mnemonic == "nop") {
    instruction.loads = false;
    return;
  }

  LinearExpression address = parseX86Address(
      operandText.split('[').second.split(']').first, registers, instruction);
  instruction.isPcRelative |= operandText.contains("rip");
  // LLVM describes a prefetch as both a load and a store.
  if (mnemonic.starts_with("prefetch")) {
    instruction.category = Category::Load;
    return;
  }
  instruction.accessBytes = getX86AccessBytes(operandText);
  instruction.accessAddress = address;
  instruction.loads |= instruction.accessBytes && !instruction.stores;
  SmallVector<StringRef> operands(split(operandText, ','));
  if (auto result = registers.find(operands[0]);
      result != registers.end() &&
      (instruction.clobberedRegisters >> result->second & 1))
    instruction.assignment = {
        result->second, mnemonic == "lea"
                            ? address
                            : getX86Result(mnemonic, operands, registers)};
  if (instruction.category != Category::Integer)
    return;

  unsigned registerBits = operandText.contains("zmm")   ? 512
                          : operandText.contains("ymm") ? 256
                          : operandText.contains("xmm") ? 128
                                                        : 0;
  instruction.usesVectorRegisters = registerBits != 0;
  instruction.isIntegerMultiply = mnemonic == "imul";
  mnemonic.consume_front("v");
  bool isScalar = !startsWithAny(mnemonic, "p broadcast") &&
                  is_contained({"ss", "sd", "sh"}, mnemonic.take_back(2));
  bool isMove =
      startsWithAny(mnemonic, "mov push pop broadcast pbroadcast maskmov "
                              "pmaskmov pmov gather pgather scatter pscatter");
  if (registerBits && startsWithAny(mnemonic, kX86ArithmeticPrefixes)) {
    instruction.category =
        isScalar ? Category::ScalarArithmetic : Category::VectorArithmetic;
    instruction.vectorBits = isScalar ? 0 : registerBits;
  } else if (instruction.stores || (instruction.loads && isMove)) {
    instruction.category =
        instruction.stores ? Category::Store : Category::Load;
    instruction.vectorBits =
        instruction.accessBytes >= 16 ? 8 * instruction.accessBytes : 0;
  } else if (registerBits) {
    instruction.category = Category::Shuffle;
  }
}
