//===- SourceScanner.h - Tokenizes MLIR of any version ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_FRONTEND_SOURCESCANNER_H
#define BENCH_LIB_FRONTEND_SOURCESCANNER_H

#include "llvm/ADT/StringRef.h"

namespace bench {

/// Removes and returns the first token of `text`: a string literal, an
/// identifier with its sigil, or any other single character. It skips
/// whitespace and comments, and returns an empty string at the end.
llvm::StringRef consumeSourceToken(llvm::StringRef &text);

/// Returns `text` without a UTF-8 byte order mark.
llvm::StringRef dropByteOrderMark(llvm::StringRef text);

} // namespace bench

#endif // BENCH_LIB_FRONTEND_SOURCESCANNER_H
