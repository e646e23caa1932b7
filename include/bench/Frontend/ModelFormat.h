//===- ModelFormat.h - Identifies a model by its content --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_FRONTEND_MODELFORMAT_H
#define BENCH_FRONTEND_MODELFORMAT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/StringSet.h"

#include <cstdint>

namespace bench {

enum class ModelFormat : uint8_t {
  Text,
  Bytecode,
  Onnx,
  /// An archive that `torch.export.save` wrote.
  Pt2,
  /// Any other zip archive, such as a PyTorch checkpoint.
  Zip
};

ModelFormat detectModelFormat(llvm::StringRef bytes);

/// Returns the dialects that MLIR text or bytecode uses, without parsing it.
/// For text it can include other names, and omit dialects that have only
/// attributes.
llvm::StringSet<> findDialectNames(llvm::StringRef bytes);

} // namespace bench

#endif // BENCH_FRONTEND_MODELFORMAT_H
