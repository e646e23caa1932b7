//===- UserInputs.h - Parses --input, --dim and --resident ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_FRONTEND_USERINPUTS_H
#define BENCH_FRONTEND_USERINPUTS_H

#include "bench/Analysis/InputCaseGenerator.h"
#include "bench/Frontend/Options.h"

namespace bench {

/// Returns each argument's name in the source text, or "" if it has none.
std::vector<std::string> getArgumentNames(mlir::func::FuncOp function);

struct UserInputs {
  CaseOptions options;
  /// Maps an argument index to the user's elements, or to one splat element.
  std::map<unsigned, std::string> data;
  llvm::SmallVector<unsigned> resident;
};

mlir::FailureOr<UserInputs> readUserInputs(mlir::func::FuncOp function,
                                           llvm::ArrayRef<std::string> names,
                                           const InputOptions &options);

/// Returns the shape of each unranked argument that `--input` sets, by index.
/// A splat has a single dynamic size.
mlir::FailureOr<std::map<unsigned, std::vector<int64_t>>>
readUnrankedShapes(mlir::func::FuncOp function,
                   llvm::ArrayRef<std::string> names,
                   const InputOptions &options);

} // namespace bench

#endif // BENCH_FRONTEND_USERINPUTS_H
