//===- SourceListing.cpp - The model's source lines for a blob ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SourceListing.h"

#include "bench/Frontend/ModelFormat.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

/// Lines are truncated, because a line of weights can be megabytes long.
static constexpr size_t kMaxColumnCount = 200;
static constexpr size_t kMaxLineCount = 50'000;

std::vector<std::string> bench::getSourceLines(StringRef text) {
  std::vector<std::string> lines;
  if (detectModelFormat(text) != ModelFormat::Text)
    return lines;
  text.consume_front("\xEF\xBB\xBF");
  while (!text.empty() && !text.starts_with("{-#") &&
         lines.size() < kMaxLineCount) {
    StringRef line;
    std::tie(line, text) = text.split('\n');
    line.consume_back("\r");
    std::string prefix = line.take_front(kMaxColumnCount).str();
    lines.push_back(json::isUTF8(prefix) ? prefix : json::fixUTF8(prefix));
    if (line.size() > kMaxColumnCount)
      lines.back() += "...";
  }
  return lines;
}
