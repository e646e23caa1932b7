//===- EntryAdapter.h - Calls compiled code as a model ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_ENTRYADAPTER_H
#define BENCH_LIB_COMPILER_ENTRYADAPTER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace bench {

/// The properties of a model's entry function that lowering does not preserve.
struct EntrySpecification {
  explicit EntrySpecification(mlir::func::FuncOp function);

  std::string name;
  mlir::Location location;
  /// The function's type, with buffers in place of tensors.
  mlir::FunctionType type;
  /// The `InputAttr` of each argument.
  llvm::SmallVector<mlir::Attribute> inputs;
  /// For each result, the argument that is updated in place to compute it.
  llvm::SmallVector<std::optional<unsigned>> tiedArguments;
  /// The arguments that compiled code receives as unranked memrefs.
  llvm::SmallVector<unsigned> unrankedArguments;
};

/// Adds the entry function that `specification` describes to the module of
/// `callee`, and makes it call `callee`. The calling convention is inferred
/// from `loweredType`, the type of the function that MLIR lowered. If
/// `isCInterface` is set, `callee` is that function's C interface, and
/// `loweredType` may be null. If `callee` has no body and is variadic, its type
/// is unknown and is set here.
mlir::LogicalResult createAdaptedEntry(const EntrySpecification &specification,
                                       mlir::LLVM::LLVMFuncOp callee,
                                       mlir::LLVM::LLVMFunctionType loweredType,
                                       bool isCInterface);

/// Moves the body of `function` into a new function, which it then calls. The
/// call is its only node.
void outlineFunctionBody(mlir::func::FuncOp function);

} // namespace bench

#endif // BENCH_LIB_COMPILER_ENTRYADAPTER_H
