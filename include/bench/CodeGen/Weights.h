//===- Weights.h - Hides large globals from the optimizer -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// The optimizer sees only declarations of large globals, and the definitions
// are added after it has run. LLVM would otherwise spend minutes on a network's
// weights, and would fold a splat into code that then performs fewer loads than
// the real model does.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_CODEGEN_WEIGHTS_H
#define BENCH_CODEGEN_WEIGHTS_H

#include "bench/Analysis/Constants.h"
#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bench {

struct Weight {
  /// The global's name in the model, and its generated linker symbol.
  std::string name;
  std::string symbol;
  ConstantBytes bytes;
  uint64_t alignment;
  bool isConstant;
  /// The weight may be more than 2 GB away from the code.
  bool isFar = false;
  /// The hash of the data; `storeWeights` sets it.
  std::string checksum = {};
  /// The data, unless it has a file of its own; `storeWeights` sets it.
  std::shared_ptr<const char> inlineData = {};

  /// Returns whether the data is in a file beside the library.
  bool hasOwnFile() const {
    constexpr uint64_t kMinFileBytes = 256 << 10;
    return isConstant && !bytes.isSplat && bytes.totalBytes >= kMinFileBytes;
  }
};

/// Turns the large globals of `module` into declarations.
std::vector<Weight> extractWeights(mlir::ModuleOp module);

mlir::LogicalResult checkWeightsFit(mlir::ModuleOp module,
                                    llvm::ArrayRef<Weight> weights,
                                    uint64_t memoryLimit);

/// Renames the declarations in `module` to their linker symbols, and selects a
/// code model that can address each.
void declareWeights(llvm::Module &module, llvm::ArrayRef<Weight> weights);

/// Defines the weights in `module`. A splat takes no space in the file, because
/// a global constructor initializes it.
void defineWeights(llvm::Module &module, llvm::ArrayRef<Weight> weights);

} // namespace bench

#endif // BENCH_CODEGEN_WEIGHTS_H
