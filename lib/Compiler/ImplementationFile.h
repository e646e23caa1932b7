//===- ImplementationFile.h - Reads --implementation ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_COMPILER_IMPLEMENTATIONFILE_H
#define BENCH_LIB_COMPILER_IMPLEMENTATIONFILE_H

#include "bench/CodeGen/Target.h"
#include "bench/Support/TempFile.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

namespace bench {

/// The prefix that MLIR gives to the C interface of a function.
constexpr llvm::StringLiteral kCInterfacePrefix = "_mlir_ciface_";

/// An implementation that is not MLIR, in the form that the linker takes.
struct NativeImplementation {
  /// A relocatable object, or an empty string for a shared library.
  std::string object;
  /// For a shared library, a stub whose soname is its absolute path. Two builds
  /// of one library have the same soname, so the loader would use only one.
  std::optional<TempFile> importStub;
  /// The symbols that the object requires from libraries.
  std::vector<std::string> undefinedSymbols;
  /// The types of the C interface and of the function that it wraps. They are
  /// null unless the file is LLVM IR that defines them.
  mlir::LLVM::LLVMFunctionType interfaceType, loweredType;
  /// Remarks on how LLVM IR was compiled.
  std::vector<std::string> notes;
};

/// Returns whether `file` is an ELF file or LLVM IR, or else fails if it cannot
/// be MLIR either.
llvm::Expected<bool> isNativeImplementation(llvm::MemoryBufferRef file);

/// Reads `file`, which must define the C interface of `entry` for `target`.
/// LLVM IR is compiled at -O3. The buffer's identifier is the file's path.
llvm::Expected<NativeImplementation>
loadNativeImplementation(llvm::MemoryBufferRef file, llvm::StringRef entry,
                         const Target &target, mlir::MLIRContext &context);

/// Returns the error for a file that lacks the C interface of `entry`, and has
/// the functions `definedNames`.
llvm::Error makeMissingInterfaceError(llvm::StringRef entry,
                                      llvm::ArrayRef<std::string> definedNames);

} // namespace bench

#endif // BENCH_LIB_COMPILER_IMPLEMENTATIONFILE_H
