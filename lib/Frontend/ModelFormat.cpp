//===- ModelFormat.cpp - Identifies a model by its content ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Frontend/ModelFormat.h"

#include "SourceScanner.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/Encoding.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

using namespace bench;
using llvm::StringRef;

ModelFormat bench::detectModelFormat(StringRef bytes) {
  if (mlir::isBytecode({bytes, ""}))
    return ModelFormat::Bytecode;
  // A ModelProto starts with the tag of `ir_version`, and its small value.
  constexpr uint8_t kMaxOnnxIrVersion = 63;
  if (bytes.size() > 2 && bytes[0] == '\x08' &&
      static_cast<uint8_t>(bytes[1]) <= kMaxOnnxIrVersion)
    return ModelFormat::Onnx;
  if (!bytes.starts_with("PK\3\4"))
    return ModelFormat::Text;
  // The names of the entries are at the end. The second is that of torch 2.7.
  for (StringRef entry : {"/archive_format", "serialized_exported_program"})
    if (bytes.take_back(1 << 24).rfind(entry) != StringRef::npos)
      return ModelFormat::Pt2;
  return ModelFormat::Zip;
}

/// Removes and returns an unsigned integer of MLIR's bytecode, or 0 at the end.
static uint64_t consumeVarInt(StringRef &bytes) {
  if (bytes.empty())
    return 0;
  size_t length = std::countr_zero(static_cast<uint8_t>(bytes.front())) + 1;
  StringRef encoded = bytes.take_front(length);
  bytes = bytes.drop_front(encoded.size());
  uint64_t value = 0;
  bool hasPrefixByte = length > sizeof(value);
  encoded = encoded.drop_front(hasPrefixByte);
  std::memcpy(&value, encoded.data(), encoded.size());
  return hasPrefixByte ? value : value >> length;
}

static StringRef findBytecodeSection(StringRef bytes, uint8_t expectedId) {
  constexpr uint8_t kHasAlignment = 0x80;
  constexpr size_t kMagicLength = 4;
  StringRef remaining = bytes.substr(kMagicLength);
  // Skip the version and the name of the producer.
  consumeVarInt(remaining);
  remaining = remaining.split('\0').second;
  while (!remaining.empty()) {
    auto id = static_cast<uint8_t>(remaining.front());
    remaining = remaining.drop_front();
    uint64_t length = consumeVarInt(remaining);
    if (id & kHasAlignment) {
      uint64_t alignment = consumeVarInt(remaining);
      remaining = remaining.substr((bytes.begin() - remaining.begin()) &
                                   (alignment - 1));
    }
    if ((id & ~kHasAlignment) == expectedId)
      return remaining.take_front(length);
    remaining = remaining.substr(length);
  }
  return "";
}

static llvm::StringSet<> findBytecodeDialects(StringRef bytes) {
  namespace bytecode = mlir::bytecode;
  // The table has the lengths in reverse order, and then the strings.
  StringRef table = findBytecodeSection(bytes, bytecode::Section::kString);
  uint64_t stringCount = consumeVarInt(table);
  std::vector<uint64_t> lengths(std::min<uint64_t>(stringCount, table.size()));
  for (uint64_t &length : llvm::reverse(lengths))
    length = consumeVarInt(table);
  // The writer numbers the names of the dialects before any other string.
  StringRef dialects = findBytecodeSection(bytes, bytecode::Section::kDialect);
  lengths.resize(std::min<uint64_t>(consumeVarInt(dialects), lengths.size()));
  llvm::StringSet<> names;
  for (uint64_t length : lengths) {
    names.insert(table.take_front(length).rtrim('\0'));
    table = table.substr(length);
  }
  return names;
}

llvm::StringSet<> bench::findDialectNames(StringRef bytes) {
  if (mlir::isBytecode({bytes, ""}))
    return findBytecodeDialects(bytes);
  llvm::StringSet<> names;
  StringRef previous;
  // `{-#` starts the resources.
  while (!bytes.empty() && !(previous == "{" && bytes.starts_with("-#"))) {
    StringRef token = consumeSourceToken(bytes);
    StringRef name = token;
    // Exporters name attributes after their dialects, as in `{torch.name}`. A
    // quoted name is an op only before operands; `"a.b"(#loc)` is a location.
    bool isOpOrType =
        name.consume_front("\"")
            ? bytes.starts_with("(%") || bytes.starts_with("()")
            : name.consume_front("!") || (previous != "{" && previous != ",");
    if (size_t dot = isOpOrType ? name.find('.') : StringRef::npos;
        dot != StringRef::npos)
      names.insert(name.take_front(dot));
    previous = token;
  }
  return names;
}
