//===- ImportedWeights.h - The weights of an imported model -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An importer writes large tensors to a file. The IR refers to each by a
// resource without a blob, whose key is `bench_weight_OFFSET_SIZE`.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_LIB_FRONTEND_IMPORTEDWEIGHTS_H
#define BENCH_LIB_FRONTEND_IMPORTEDWEIGHTS_H

#include "bench/Frontend/Options.h"
#include "bench/Support/TempFile.h"
#include "mlir/IR/MLIRContext.h"

namespace bench {

/// Makes `options.sources` own `file` as the weights of the imported model.
void setImportedWeights(const FrontendOptions &options, TempFile file);

/// Maps the weights of the imported model, if it has any, into the resources of
/// `context`, after the model has been parsed.
llvm::Error attachImportedWeights(const FrontendOptions &options,
                                  mlir::MLIRContext &context);

/// Returns the text of the imported model with its weights in hexadecimal.
llvm::Expected<std::string> printWithWeights(const FrontendOptions &options);

} // namespace bench

#endif // BENCH_LIB_FRONTEND_IMPORTEDWEIGHTS_H
