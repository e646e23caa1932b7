//===- HexResources.h - Decodes hexadecimal weights -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_FRONTEND_HEXRESOURCES_H
#define BENCH_LIB_FRONTEND_HEXRESOURCES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/MemoryBuffer.h"

#include <string>
#include <vector>

namespace bench {

/// Decodes large `dense_resource` blobs on demand. They are nearly all of the
/// text of an exported network, and MLIR reads them one character at a time and
/// copies them twice. MLIR parses a text with a placeholder for each instead.
class HexResources {
public:
  /// `text` must outlive this object.
  explicit HexResources(llvm::StringRef text);

  /// Returns the text with placeholders, which has the same line numbers, or an
  /// empty string if there is no large blob.
  llvm::StringRef getShortText() const { return shortText; }

  /// Replaces the placeholders after parsing. `file` holds the text, and errors
  /// call it `name`.
  llvm::LogicalResult
  replacePlaceholders(const std::shared_ptr<llvm::MemoryBuffer> &file,
                      mlir::StringAttr name) const;

private:
  std::string shortText;
  std::vector<llvm::StringRef> blobs;
};

} // namespace bench

#endif // BENCH_LIB_FRONTEND_HEXRESOURCES_H
