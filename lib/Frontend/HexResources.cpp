//===- HexResources.cpp - Decodes hexadecimal weights ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HexResources.h"

#include "bench/Analysis/DeferredResources.h"
#include "bench/Support/Cache.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Parallel.h"

#include <bit>
#include <ranges>

using namespace mlir;
using namespace bench;

/// A blob's first bytes give its alignment.
static constexpr size_t kHeaderDigits = 8;
static constexpr size_t kMinDigits = 4096;
/// A placeholder is this prefix followed by the blob's index in decimal.
static constexpr StringLiteral kPlaceholderPrefix = "bench-opt decodes blob ";

static bool consumeTokens(StringRef &text,
                          std::initializer_list<StringRef> tokens) {
  return llvm::all_of(tokens, [&](StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  });
}

/// Returns the address of each quote in `text`, in order.
static std::vector<const char *> findQuotes(StringRef text) {
  constexpr size_t kBlockBytes = 8 << 20;
  std::vector<std::vector<const char *>> blocks(
      llvm::divideCeil(text.size(), kBlockBytes));
  llvm::parallelFor(0, blocks.size(), [&](size_t index) {
    StringRef block = text.substr(index * kBlockBytes, kBlockBytes);
    for (size_t offset = 0;
         (offset = block.find('"', offset)) != StringRef::npos; ++offset)
      blocks[index].push_back(block.begin() + offset);
  });
  return blocks | std::views::join | std::ranges::to<std::vector>();
}

/// Recognizes only the syntax that MLIR prints. MLIR parses any other blob.
HexResources::HexResources(StringRef text) {
  StringRef remaining = text.substr(text.find("{-#"));
  if (!consumeTokens(remaining, {"{-#", "dialect_resources", ":", "{",
                                 "builtin", ":", "{"}))
    return;
  const char *copyStart = text.begin();
  std::vector<const char *> quotes = findQuotes(remaining);
  quotes.push_back(text.end());
  do {
    remaining = remaining.ltrim().drop_while([](char c) {
      return llvm::isAlnum(c) || StringRef("_$.").contains(c);
    });
    if (!consumeTokens(remaining, {":", "\"0x"}))
      break;
    StringRef digits = remaining.take_front(
        *llvm::lower_bound(quotes, remaining.begin()) - remaining.begin());
    remaining = remaining.drop_front(digits.size());
    if (digits.size() < kMinDigits)
      continue;
    shortText.append(copyStart, digits.begin() + kHeaderDigits);
    shortText += llvm::toHex((kPlaceholderPrefix + Twine(blobs.size())).str());
    blobs.push_back(digits.drop_front(kHeaderDigits));
    copyStart = digits.end();
  } while (consumeTokens(remaining, {"\"", ","}));
  if (!blobs.empty())
    shortText.append(copyStart, text.end());
}

/// Decodes `digits` into half as many `bytes`. Returns false if their number is
/// odd or one is not hexadecimal.
static bool decodeDigits(StringRef digits, char *bytes) {
  using Digits [[gnu::vector_size(16)]] = uint8_t;
  using Pairs [[gnu::vector_size(16)]] = uint16_t;
  using Bytes [[gnu::vector_size(8)]] = uint8_t;
  static_assert(std::endian::native == std::endian::little);
  Digits isInvalid = {};
  const char *next = digits.begin();
  for (size_t count = digits.size() / sizeof(Digits); count > 0; --count) {
    Digits text;
    __builtin_memcpy(&text, next, sizeof(text));
    auto isLetter = Digits(Digits((text | 0x20) - 'a') < 6);
    isInvalid |= ~(isLetter | Digits(Digits(text - '0') < 10));
    auto pairs = Pairs((text & 15) + (isLetter & 9));
    auto decoded =
        __builtin_convertvector(((pairs << 4) | (pairs >> 8)) & 255, Bytes);
    __builtin_memcpy(bytes, &decoded, sizeof(decoded));
    next += sizeof(text);
    bytes += sizeof(decoded);
  }
  std::string tail;
  if (digits.size() % 2 != 0 || std::bit_cast<__uint128_t>(isInvalid) != 0 ||
      !llvm::tryGetFromHex(StringRef(next, digits.end() - next), tail))
    return false;
  llvm::copy(tail, bytes);
  return true;
}

/// Returns the bytes that `digits`, which are part of `file`, encode.
static DeferredBytes
deferDecoding(StringRef digits, const std::shared_ptr<llvm::MemoryBuffer> &file,
              StringAttr name) {
  auto computeKey = [digits, file] { return "hex " + computeHash(digits); };
  auto write = [digits, file, name](char *bytes) -> LogicalResult {
    if (decodeDigits(digits, bytes))
      return success();
    size_t line = std::count(file->getBufferStart(), digits.begin(), '\n') + 1;
    return emitError(FileLineColLoc::get(name, line, 1))
           << "the resource is not an even number of hex digits";
  };
  return {digits.size() / 2, computeKey, write};
}

LogicalResult HexResources::replacePlaceholders(
    const std::shared_ptr<llvm::MemoryBuffer> &file, StringAttr name) const {
  if (blobs.empty())
    return success();
  using Entry = DialectResourceBlobManager::BlobEntry;
  std::vector<std::pair<StringRef, DeferredBytes>> resources;
  bool hasOddLength = false;
  DenseResourceElementsHandle::getManagerInterface(name.getContext())
      .getBlobManager()
      .getBlobMap([&](const llvm::StringMap<Entry> &entries) {
        for (const auto &[key, entry] : entries) {
          StringRef data = entry.getBlob()
                               ? llvm::toStringRef(entry.getBlob()->getData())
                               : "";
          size_t index = 0;
          if (!data.consume_front(kPlaceholderPrefix) ||
              data.getAsInteger(10, index) || index >= blobs.size())
            continue;
          resources.emplace_back(key, deferDecoding(blobs[index], file, name));
          // This is reported now, or it would appear as a wrong size.
          hasOddLength |= blobs[index].size() % 2 != 0 &&
                          !resources.back().second.compute();
        }
      });
  return hasOddLength ? failure()
                      : setResourceBytes(*name.getContext(), resources);
}
