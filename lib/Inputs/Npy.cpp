//===- Npy.cpp - Reading a NumPy array ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The file is a magic string, a version, the length of the header, the header
// and the elements. The header is a Python dictionary:
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "StoredTensor.h"
#include "Types.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace bench;

/// Returns the header, and leaves the elements in `bytes`.
static Expected<StringRef> consumeHeader(StringRef &bytes) {
  constexpr StringLiteral kMagic("\x93NUMPY");
  if (!kMagic.starts_with(bytes.take_front(kMagic.size())))
    return makeError("this is not a NumPy array: it starts with {0}",
                     quoteText(bytes.take_front(kMagic.size())));
  if (bytes.size() < 12)
    return makeError("the array is truncated: it has only {0} bytes",
                     bytes.size());
  unsigned version = bytes.bytes_begin()[6];
  if (version < 1 || version > 3)
    return makeError("expected .npy format 1, 2 or 3, but got {0}", version);
  uint32_t size = version == 1 ? support::endian::read16le(bytes.data() + 8)
                               : support::endian::read32le(bytes.data() + 8);
  bytes = bytes.drop_front(version == 1 ? 10 : 12);
  if (size > bytes.size())
    return makeError("the header is truncated: it has {0} of {1} bytes",
                     bytes.size(), size);
  StringRef header = bytes.take_front(size);
  bytes = bytes.drop_front(size);
  return header;
}

static bool consumeToken(StringRef &text, StringRef token) {
  text = text.ltrim();
  return text.consume_front(token);
}

static std::optional<StringRef> consumeString(StringRef &text) {
  for (StringRef quoteMark : {"'", "\""}) {
    if (!consumeToken(text, quoteMark))
      continue;
    StringRef string;
    std::tie(string, text) = text.split(quoteMark);
    return string;
  }
  return std::nullopt;
}

static bool consumeShape(StringRef &text, std::vector<int64_t> &shape) {
  shape.clear();
  if (!consumeToken(text, "("))
    return false;
  while (!consumeToken(text, ")")) {
    if (text.consumeInteger(10, shape.emplace_back()))
      return false;
    // Python 2 marked long integers.
    text.consume_front("L");
    if (!consumeToken(text, ","))
      return consumeToken(text, ")");
  }
  return true;
}

/// Reads a dtype such as `<f4`: byte order, kind, and size in bytes.
static std::optional<Element> parseDtype(StringRef dtype, Element expected) {
  // ml_dtypes saves f8E5M2 as a float, and its other narrow floats as opaque
  // bytes.
  if (dtype.substr(1) == "f1")
    return Element::getNarrowFloatByName("f8E5M2");
  if (dtype.substr(1) == "V1" && expected.getNarrowFloat())
    return expected;
  uint8_t size = 0;
  if (dtype.size() < 3 || !StringRef("<>|=").contains(dtype[0]) ||
      dtype.drop_front(2).getAsInteger(10, size) || !isPowerOf2_32(size))
    return std::nullopt;
  auto makeElement = [&](ElementKind kind, uint8_t minBytes, uint8_t maxBytes,
                         uint8_t partCount = 1) -> std::optional<Element> {
    if (size < minBytes || size > maxBytes)
      return std::nullopt;
    uint8_t partBytes = size / partCount;
    uint8_t bits = kind == ElementKind::Bool ? 1 : 8 * partBytes;
    return Element{kind, partBytes, partCount, bits};
  };
  switch (dtype[1]) {
  case 'b':
    return makeElement(ElementKind::Bool, 1, 1);
  case 'i':
    return makeElement(ElementKind::Signed, 1, 8);
  case 'u':
    return makeElement(ElementKind::Unsigned, 1, 8);
  case 'f':
    return makeElement(ElementKind::Float, 2, 8);
  case 'c':
    return makeElement(ElementKind::Float, 8, 16, 2);
  case 'V':
    // ml_dtypes saves bfloat16 as two opaque bytes.
    return makeElement(ElementKind::BFloat, 2, 2);
  default:
    return std::nullopt;
  }
}

static Error parseHeader(StringRef header, Element expected,
                         StoredTensor &stored) {
  std::optional<StringRef> dtype;
  bool hasOrder = false;
  bool hasShape = false;
  StringRef remainingText = header;
  for (bool hasMore = consumeToken(remainingText, "{"); hasMore;
       hasMore = consumeToken(remainingText, ",")) {
    std::optional<StringRef> key = consumeString(remainingText);
    if (!key || !consumeToken(remainingText, ":"))
      break;
    if (key == "descr") {
      if (consumeToken(remainingText, "["))
        return makeError(
            "expected an array of numbers, but got one of records");
      dtype = consumeString(remainingText);
    } else if (key == "fortran_order") {
      stored.isColumnMajor = consumeToken(remainingText, "True");
      hasOrder = stored.isColumnMajor || consumeToken(remainingText, "False");
    } else if (key == "shape") {
      hasShape = consumeShape(remainingText, stored.shape);
    }
  }
  if (!dtype || !hasOrder || !hasShape || remainingText.trim() != "}")
    return makeError("the header is damaged: {0}", quoteText(header.rtrim()));
  std::optional<Element> element = parseDtype(*dtype, expected);
  if (!element)
    return makeError("expected a dtype of booleans or of numbers of up to 64 "
                     "bits, but got {0}",
                     quoteText(*dtype));
  stored.element = *element;
  stored.isBigEndian = dtype->starts_with(">");
  return Error::success();
}

Expected<Input> bench::readNpy(StringRef bytes, const InputType &type) {
  Expected<StringRef> header = consumeHeader(bytes);
  if (!header)
    return header.takeError();
  StoredTensor stored{{}, {}, bytes};
  if (Error error = parseHeader(*header, type.element, stored))
    return error;
  return loadTensor(stored, type);
}
