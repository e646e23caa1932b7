//===- Safetensors.cpp - Reading a safetensors archive --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The file is the length of the header in eight bytes, the header and the data.
// The header is JSON, with offsets from the start of the data:
//
//   {"x": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}}
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "StoredTensor.h"
#include "Types.h"
#include "bench/Support/Json.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace bench;

/// The limit that the safetensors specification sets.
static constexpr uint64_t kMaxHeaderBytes = 100'000'000;

static std::optional<Element> parseSafetensorsDtype(StringRef dtype) {
  using Kind = ElementKind;
  return StringSwitch<std::optional<Element>>(dtype)
      .Case("BOOL", Element{Kind::Bool, 1, 1, 1})
      .Case("I8", Element{Kind::Signed, 1, 1, 8})
      .Case("I16", Element{Kind::Signed, 2, 1, 16})
      .Case("I32", Element{Kind::Signed, 4, 1, 32})
      .Case("I64", Element{Kind::Signed, 8, 1, 64})
      .Case("U8", Element{Kind::Unsigned, 1, 1, 8})
      .Case("U16", Element{Kind::Unsigned, 2, 1, 16})
      .Case("U32", Element{Kind::Unsigned, 4, 1, 32})
      .Case("U64", Element{Kind::Unsigned, 8, 1, 64})
      .Case("F8_E4M3", Element::getNarrowFloatByName("f8E4M3FN"))
      .Case("F8_E5M2", Element::getNarrowFloatByName("f8E5M2"))
      .Case("F8_E8M0", Element::getNarrowFloatByName("f8E8M0FNU"))
      .Case("BF16", Element{Kind::BFloat, 2, 1, 16})
      .Case("F16", Element{Kind::Float, 2, 1, 16})
      .Case("F32", Element{Kind::Float, 4, 1, 32})
      .Case("F64", Element{Kind::Float, 8, 1, 64})
      .Case("C64", Element{Kind::Float, 4, 2, 32})
      .Default(std::nullopt);
}

static Expected<Input> readEntry(const json::Value &entry, StringRef data,
                                 const InputType &type) {
  std::string dtype;
  std::vector<int64_t> shape;
  std::vector<uint64_t> offsets;
  json::Path::Root root;
  json::ObjectMapper fields(entry, root);
  if (!fields || !fields.map("dtype", dtype) || !fields.map("shape", shape) ||
      !fields.map("data_offsets", offsets))
    return makeError("the header is damaged: {0}", toString(root.getError()));
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    return makeError("the header is damaged: data_offsets is not a range");
  if (offsets[1] > data.size())
    return makeError("the data is truncated: it has {0} of {1} bytes",
                     data.size(), offsets[1]);
  std::optional<Element> element = parseSafetensorsDtype(dtype);
  if (!element)
    return makeError("expected elements of {0}, but got dtype {1}",
                     formatElement(type.element), quoteText(dtype));
  return loadTensor(
      {*element, std::move(shape), data.slice(offsets[0], offsets[1])}, type);
}

Expected<Input> bench::readSafetensors(StringRef bytes, const InputType &type,
                                       const EntrySelector &selector) {
  if (bytes.size() < sizeof(uint64_t))
    return makeError("the file is truncated: it has only {0} bytes",
                     bytes.size());
  uint64_t size = support::endian::read64le(bytes.data());
  bytes = bytes.drop_front(sizeof(size));
  if (size > kMaxHeaderBytes)
    return makeError("this is not a safetensors file: its header would take "
                     "{0} bytes, and the limit is {1}",
                     size, kMaxHeaderBytes);
  if (size > bytes.size())
    return makeError("the header is truncated: it has {0} of {1} bytes",
                     bytes.size(), size);
  Expected<json::Value> header = parseShallowJson(bytes.take_front(size));
  if (!header)
    return makeError("the header is damaged: {0}",
                     toString(header.takeError()));
  const json::Object *entries = header->getAsObject();
  if (!entries)
    return makeError("the header is damaged: it is not a JSON object");

  std::vector<StringRef> keys;
  for (const auto &entry : *entries)
    if (StringRef key = entry.first; key != "__metadata__")
      keys.push_back(key);
  sort(keys);
  Expected<size_t> index = selector.findEntry(keys);
  if (!index)
    return index.takeError();
  StringRef key = keys[*index];
  return addEntryContext(
      key, readEntry(*entries->get(key), bytes.drop_front(size), type));
}
