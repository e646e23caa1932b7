//===- BareMetalTypes.h - Rejects types on bare metal -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_CODEGEN_BAREMETALTYPES_H
#define BENCH_CODEGEN_BAREMETALTYPES_H

#include "bench/CodeGen/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace bench {

/// Fails if `target` is a microcontroller and the harness of `module` has an
/// argument of narrow floats, which the bare-metal runtime cannot generate.
mlir::LogicalResult checkBareMetalTypes(mlir::ModuleOp module,
                                        const Target &target);

} // namespace bench

#endif // BENCH_CODEGEN_BAREMETALTYPES_H
