//===- UnrankedArguments.h - Gives arguments a rank -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_FRONTEND_UNRANKEDARGUMENTS_H
#define BENCH_FRONTEND_UNRANKEDARGUMENTS_H

#include "bench/Frontend/Options.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace bench {

/// Gives each unranked argument of `function` the ranked type that its casts or
/// an `--input` imply, and each unranked result the type of its value. `names`
/// holds the names of the arguments.
mlir::LogicalResult rankArguments(mlir::func::FuncOp function,
                                  llvm::ArrayRef<std::string> names,
                                  const InputOptions &options);

} // namespace bench

#endif // BENCH_FRONTEND_UNRANKEDARGUMENTS_H
