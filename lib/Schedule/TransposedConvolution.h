//===- TransposedConvolution.h - Skipping interleaved zeros -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_SCHEDULE_TRANSPOSEDCONVOLUTION_H
#define BENCH_LIB_SCHEDULE_TRANSPOSEDCONVOLUTION_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace bench {

/// If `op` convolves an input that is interleaved with zeros, replaces it with
/// a convolution of the dense input.
void skipInterleavedZeros(mlir::IRRewriter &rewriter,
                          mlir::linalg::GenericOp op);

} // namespace bench

#endif // BENCH_LIB_SCHEDULE_TRANSPOSEDCONVOLUTION_H
