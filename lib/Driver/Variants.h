//===- Variants.h - Enumerates and names the variants -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_DRIVER_VARIANTS_H
#define BENCH_LIB_DRIVER_VARIANTS_H

#include "CompiledVariant.h"

namespace bench {

/// Returns a pending variant for each schedule and each combination of the
/// parameters that it has knobs for. Fails if no schedule uses a parameter.
/// With `--tune`, it returns only the first combination.
llvm::Expected<std::vector<CompiledVariant>>
listCandidates(const DriverOptions &options);

/// Returns the file of a variant's first script, or else that of its model.
std::string getScriptPath(const CompileOptions &options);

enum class BaselineKind : uint8_t { None, Model, Library, Blob };
llvm::Expected<BaselineKind> identifyBaseline(const DriverOptions &options);

/// Returns the variant for a baseline of kind `Model` or `Library`. A model is
/// not compiled yet, and a library's metadata is not read yet.
CompiledVariant makeBaseline(const DriverOptions &options, BaselineKind kind);

/// Names each unnamed variant by the options in which it differs from the
/// others.
void nameVariants(llvm::ArrayRef<CompiledVariant *> variants);

/// Returns whether two variants have the same model, tool, schedule and passes.
bool haveSameSpecification(const CompiledVariant &baseline,
                           const CompiledVariant &candidate);

} // namespace bench

#endif // BENCH_LIB_DRIVER_VARIANTS_H
