//===- Instruction.cpp - One decoded machine instruction ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Instruction.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

void bench::LinearExpression::addOperand(StringRef operand, int64_t scale,
                                         const RegisterNumbers &registers) {
  operand = operand.trim(" #");
  if (auto number = registers.find(operand); number != registers.end())
    terms.emplace_back(number->second, scale);
  else if (int64_t value = 0; !operand.getAsInteger(/*Radix=*/0, value))
    constant += static_cast<uint64_t>(value) * static_cast<uint64_t>(scale);
  else
    isKnown = false;
}

std::optional<uint64_t>
bench::LinearExpression::evaluate(const RegisterValues &values) const {
  if (!isKnown)
    return std::nullopt;
  uint64_t sum = constant;
  for (auto [number, scale] : terms) {
    if (!values[number])
      return std::nullopt;
    sum += *values[number] * static_cast<uint64_t>(scale);
  }
  return sum;
}

void bench::Instruction::execute(RegisterValues &values) const {
  std::optional<uint64_t> assigned;
  if (assignment)
    assigned = assignment->second.evaluate(values);
  for (uint32_t mask = clobberedRegisters; mask; mask &= mask - 1)
    values[countr_zero(mask)].reset();
  if (assignment)
    values[assignment->first] = assigned;
}

bool bench::startsWithAny(StringRef text, StringRef prefixes) {
  return any_of(split(prefixes, ' '),
                [&](StringRef prefix) { return text.starts_with(prefix); });
}
