//===- OptTool.h - Runs the user's mlir-opt on the model --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_FRONTEND_OPTTOOL_H
#define BENCH_FRONTEND_OPTTOOL_H

#include "bench/Frontend/Options.h"
#include "llvm/Support/Error.h"

namespace bench {

/// The file name of the locations in a tool's output that refer to the model.
constexpr llvm::StringLiteral kOptToolInputName = "<input of --opt-tool>";

/// Splits `command` into words by the quoting rules of a POSIX shell, without
/// any expansion. A blank `command` has no words.
llvm::Expected<std::vector<std::string>> splitCommand(llvm::StringRef command);

/// Returns the path of the executable of `command`, which must not be empty, or
/// its first word if `PATH` has no such program.
std::string findExecutable(llvm::ArrayRef<std::string> command);

/// Returns the name of the stream in `options.sources` that holds the output of
/// `options.optTool` and the importers for `options.model`. There is no such
/// stream if none of them has run.
std::string getOptToolStreamName(const FrontendOptions &options);

/// Returns the name of the stream in `options.sources` that holds the path of
/// the weights to which that output refers, if it refers to any.
std::string getImportedWeightsStreamName(const FrontendOptions &options);

/// Runs `options.optTool` and the importers that the model needs, unless their
/// output is in `options.sources` already. Copies the tool's standard error to
/// `diagnostics`. `useCache` applies only to the importers.
llvm::Error runOptTool(const FrontendOptions &options, bool useCache,
                       llvm::raw_ostream &diagnostics);

} // namespace bench

#endif // BENCH_FRONTEND_OPTTOOL_H
