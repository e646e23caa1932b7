//===- Markdown.h - Elements of a Markdown report ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_REPORT_MARKDOWN_H
#define BENCH_LIB_REPORT_MARKDOWN_H

#include "TextTable.h"

namespace bench {

/// Formats anything but plain words and numbers as code, so that GitHub or
/// GitLab renders no links, mentions or emoji in it.
std::string escapeInline(llvm::StringRef rawText);

/// Prints nothing if `text` is empty.
void printCodeBlock(llvm::StringRef text, llvm::raw_ostream &os);
void printMarkdownTable(const TextTable &table, llvm::raw_ostream &os);

} // namespace bench

#endif // BENCH_LIB_REPORT_MARKDOWN_H
