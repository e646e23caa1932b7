//===- Scalar.cpp - Parsing one element -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Scalar.h"

#include "Types.h"
#include "llvm/ADT/APFloat.h"

using namespace llvm;
using namespace bench;

/// This many characters can represent any f64 exactly. The limit is needed
/// because APFloat overruns a buffer on many thousands of digits.
static constexpr size_t kMaxNumberLength = 2000;

static Error makeOutOfRangeError(StringRef text, const InputType &type) {
  return makeError("{0} is out of the range of {1}", quoteText(text),
                   formatElement(type));
}

static Expected<uint64_t> parseInteger(StringRef text, const InputType &type) {
  bool isBool = type.element.kind == ElementKind::Bool;
  if (isBool && (text == "true" || text == "false"))
    return text == "true";
  StringRef digits = text;
  bool isNegative = digits.consume_front("-");
  if (!isNegative)
    digits.consume_front("+");
  // LLVM's radix detection would read `010` as octal.
  unsigned radix = digits.consume_front_insensitive("0x") ? 16 : 10;
  APInt magnitude;
  if (digits.getAsInteger(radix, magnitude))
    return makeError("expected {0} for {1}, but got {2}",
                     isBool ? "true, false, 0 or 1" : "an integer",
                     formatElement(type), quoteText(text));
  std::optional<uint64_t> value = magnitude.tryZExtValue();
  if (!value || !isInRange(*value, isNegative, type))
    return makeOutOfRangeError(text, type);
  return isNegative ? -*value : *value;
}

static const fltSemantics &getSemantics(Element element) {
  if (element.kind == ElementKind::BFloat)
    return APFloat::BFloat();
  if (element.partBytes == 2)
    return APFloat::IEEEhalf();
  return element.partBytes == 4 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

static Expected<uint64_t> parseFloat(StringRef text, const InputType &type) {
  Element element = type.element;
  APFloat value(getSemantics(element));
  std::optional<APFloat::opStatus> status = expectedToOptional(
      value.convertFromString(text, APFloat::rmNearestTiesToEven));
  // APFloat accepts an exponent without digits, so reject that here.
  if (!status || StringRef("eE+-").contains(text.back()))
    return makeError("expected a number for {0}, but got {1}",
                     formatElement(element), quoteText(text));
  if ((*status & APFloat::opOverflow) ||
      (value.isZero() && (*status & APFloat::opInexact)))
    return makeOutOfRangeError(text, type);
  if (const NarrowFloat *format = element.getNarrowFloat()) {
    std::optional<uint64_t> bits =
        encodeNarrowFloat(value.convertToDouble(), *format);
    if (!bits)
      return makeOutOfRangeError(text, type);
    return *bits;
  }
  return value.bitcastToAPInt().getZExtValue();
}

Error bench::appendScalar(std::string &bytes, StringRef text,
                          const InputType &type) {
  Element element = type.element;
  std::pair<StringRef, StringRef> parts = {text, "0"};
  if (element.partCount == 2 && text.starts_with("(")) {
    if (!text.ends_with(")") || text.count(',') != 1)
      return makeError("expected (REAL,IMAGINARY), but got {0}",
                       quoteText(text));
    parts = text.drop_front().drop_back().split(',');
  }
  for (unsigned i = 0; i < element.partCount; ++i) {
    StringRef number = (i == 0 ? parts.first : parts.second).trim();
    if (number.size() > kMaxNumberLength)
      return makeError("{0} is longer than {1} characters", quoteText(number),
                       kMaxNumberLength);
    Expected<uint64_t> part = element.isFloat() ? parseFloat(number, type)
                                                : parseInteger(number, type);
    if (!part)
      return part.takeError();
    appendPart(bytes, *part, element);
  }
  return Error::success();
}
