//===- TextTable.cpp - Text in aligned columns ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TextTable.h"

#include "bench/Report/Format.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;
using namespace bench;

static constexpr size_t kColumnGap = 2;
static constexpr size_t kMinTextWidth = 12;

static size_t getWidth(StringRef text) {
  int columnCount = sys::unicode::columnWidthUTF8(text);
  return columnCount < 0 ? text.size() : columnCount;
}

static bool isContinuationByte(char byte) { return (byte & 0xC0) == 0x80; }

static std::string truncateCell(StringRef text, size_t width,
                                TextTable::Style style) {
  if (getWidth(text) <= width)
    return text.str();
  size_t keptBytes = width - 2;
  if (style == TextTable::KeepStart) {
    while (keptBytes > 0 && isContinuationByte(text[keptBytes]))
      --keptBytes;
    return (text.take_front(keptBytes) + "..").str();
  }
  // Drop whole words, since a partial shape would read as a smaller shape.
  StringRef end = text.take_back(keptBytes).drop_while(isContinuationByte);
  return (".." + (end.contains(' ') ? end.substr(end.find(' ')) : end)).str();
}

void TextTable::print(raw_ostream &os) const {
  std::vector<size_t> widths(styles.size());
  for (const std::vector<std::string> &row : rows)
    for (auto [width, cell] : zip(widths, row))
      width = std::max(width, getWidth(cell));
  size_t totalWidth = sum_of(widths) + (kColumnGap * (widths.size() - 1));
  for (; totalWidth > kPageWidth; --totalWidth) {
    size_t *widest = nullptr;
    for (auto [width, style] : zip(widths, styles))
      if (style != Number && style != KeepAll && width > kMinTextWidth &&
          (!widest || width >= *widest))
        widest = &width;
    if (!widest)
      break;
    --*widest;
  }

  for (const std::vector<std::string> &row : rows) {
    std::string line(row.empty() ? totalWidth : 0, '-');
    for (auto [cell, width, style] : zip(row, widths, styles)) {
      std::string text = truncateCell(makePrintable(cell), width, style);
      std::string padding(width - std::min(width, getWidth(text)), ' ');
      line += style == Number ? padding + text : text + padding;
      line.append(kColumnGap, ' ');
    }
    os << StringRef(line).rtrim() << '\n';
  }
  os << footer;
}

void bench::printWrapped(raw_ostream &os, StringRef text, size_t indent) {
  std::string printable = makePrintable(text);
  StringRef remaining = printable;
  for (size_t maxWidth = kPageWidth; remaining.size() > maxWidth;
       maxWidth = kPageWidth - indent) {
    size_t spaceIndex = remaining.rfind(' ', maxWidth + 1);
    if (spaceIndex == StringRef::npos || spaceIndex <= indent)
      spaceIndex = remaining.find(' ', maxWidth);
    if (spaceIndex == StringRef::npos)
      break;
    os << remaining.take_front(spaceIndex) << '\n';
    os.indent(indent);
    remaining = remaining.drop_front(spaceIndex + 1);
  }
  os << remaining << '\n';
}
