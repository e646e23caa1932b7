//===- TextTable.h - Text in aligned columns --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_TEXTTABLE_H
#define BENCH_LIB_REPORT_TEXTTABLE_H

#include "llvm/Support/raw_ostream.h"

#include <string>
#include <vector>

namespace bench {

constexpr size_t kPageWidth = 100;

struct TextTable {
  /// A `Number` is right-aligned and never truncated. The other styles name the
  /// part of the text that truncation keeps.
  enum Style : uint8_t { Number, KeepStart, KeepEnd, KeepAll };

  std::vector<Style> styles;
  /// An empty row is drawn as a rule.
  std::vector<std::vector<std::string>> rows;
  /// These lines are printed below the rows.
  std::string footer;

  /// Prints the table, truncating the widest text until it fits `kPageWidth`.
  void print(llvm::raw_ostream &os) const;
};

/// Wraps `text` at `kPageWidth`, and indents continuation lines by `indent`.
void printWrapped(llvm::raw_ostream &os, llvm::StringRef text, size_t indent);

} // namespace bench

#endif // BENCH_LIB_REPORT_TEXTTABLE_H
