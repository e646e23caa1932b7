//===- Lowerings.h - The parts of convert-bench-to-llvm ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_CONVERSION_LOWERINGS_H
#define BENCH_LIB_CONVERSION_LOWERINGS_H

#include "RuntimeBuilder.h"
#include "bench/Dialect/Bench.h"

namespace bench {

enum class ProbeClock : uint8_t { Call, Tsc, Cntvct };

constexpr llvm::StringLiteral kProbesSymbol = "bench.probes";
constexpr llvm::StringLiteral kGlobalTableSymbol = "bench.globals";
constexpr llvm::StringLiteral kGlobalLocatorSymbol = "bench.locate_global";

inline std::string getManifestSymbol(llvm::StringRef harness) {
  return (harness + ".manifest").str();
}

/// Replaces `measure` with loops, and the bench ops in it with runtime calls.
void lowerHarness(RuntimeBuilder &builder, MeasureOp measure);

/// Lowers a `bench.node`, `bench.start`, `bench.mark` or `bench.capture`.
void lowerProbe(RuntimeBuilder &builder, mlir::Operation *op, ProbeClock clock);

/// Makes the nodes of dispatchers call one function for their probes, because
/// LLVM is slow to compile inline assembly. It precedes `lowerProbe`.
void shareProbes(RuntimeBuilder &builder, ProbeClock clock);

/// Adds the function whose empty nodes, of id `slot`, calibrate the probes, and
/// returns its name.
llvm::StringRef addCalibrationProbes(RuntimeBuilder &builder, int64_t slot);

/// Lowers the launches, transfers, syncs and allocations of a module that has a
/// device. Its kernels must be in `gpu.binary` ops.
mlir::LogicalResult lowerDeviceOps(RuntimeBuilder &builder);

/// Adds `abi::Library::locateGlobal` for the `globals` of a `bench.measure`.
void addGlobalLocator(RuntimeBuilder &builder, mlir::ArrayAttr globals);

/// Returns the bytes of the `abi::GlobalTable` for `globals`, followed by one
/// `abi::Value` for each.
std::string serializeGlobalTable(mlir::ArrayAttr globals);

/// Returns the bytes of the `abi::Manifest` for `measure`, followed by its
/// `abi::Value` array and its JSON description.
std::string serializeManifest(MeasureOp measure, bool isolatesNodes);

} // namespace bench

#endif // BENCH_LIB_CONVERSION_LOWERINGS_H
