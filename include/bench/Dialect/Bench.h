//===- Bench.h - The bench dialect ------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_DIALECT_BENCH_H
#define BENCH_DIALECT_BENCH_H

#include "bench/Metadata/LibraryMetadata.h"
#include "bench/Runtime/Element.h"
#include "bench/Runtime/FillPattern.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "bench/Dialect/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "bench/Dialect/Attributes.h.inc"

#define GET_OP_CLASSES
#include "bench/Dialect/Ops.h.inc"

namespace bench {

/// The argument attribute that holds an `InputAttr`.
constexpr llvm::StringLiteral kInputAttr = "bench.input";
/// The module attribute that names the schedule to use without `--schedule`.
constexpr llvm::StringLiteral kScheduleAttr = "bench.schedule";
/// The module attribute that records how the module was compiled. It mirrors
/// the JSON form of `LibraryMetadata`; see `readMetadata`.
constexpr llvm::StringLiteral kBuildAttr = "bench.build";
/// The module attribute that lists the source ops of each row of counters that
/// `bench-count-buffers` adds.
constexpr llvm::StringLiteral kCountedAttr = "bench.counted";

/// The module attribute that names the device kind, once buffers are placed.
constexpr llvm::StringLiteral kDeviceAttr = "bench.device";
/// The attribute of an allocation or argument that is not on the heap. Its
/// value is `kDeviceMemory` or `kPinnedMemory`.
constexpr llvm::StringLiteral kMemoryAttr = "bench.memory";
/// The LLVM function attribute of a dispatcher: a function that only computes
/// addresses, allocates, copies, and calls other functions.
constexpr llvm::StringLiteral kDispatcherAttr = "bench-dispatcher";
constexpr llvm::StringLiteral kDeviceMemory = "device";
constexpr llvm::StringLiteral kPinnedMemory = "pinned";

/// Returns whether `attribute` is a valid value of `kMemoryAttr`.
bool isMemoryKind(mlir::Attribute attribute);

/// Prints `range` as `[low, high]` so that it parses back exactly. The default
/// printer of a dense array rounds to 7 digits. `op` is unused.
void printRange(mlir::AsmPrinter &printer, mlir::Operation *op,
                mlir::DenseF64ArrayAttr range);

/// Converts between a fill pattern and its name in the IR.
std::optional<FillPattern> lookupFillPattern(llvm::StringRef name);
llvm::StringRef getFillPatternName(FillPattern pattern);

/// Returns the metadata in the `kBuildAttr` of `module`. Fields that it does
/// not set have their defaults.
LibraryMetadata readMetadata(mlir::ModuleOp module);

/// Replaces the `kBuildAttr` of `module` with `metadata`.
void writeMetadata(mlir::ModuleOp module, const LibraryMetadata &metadata);

/// Verifies that `value`, the `kBuildAttr` of `op`, is a `LibraryMetadata`.
mlir::LogicalResult verifyMetadata(mlir::Operation *op, mlir::Attribute value);

/// Returns the harness that times the uninstrumented entry function, or null if
/// the module has none.
MeasureOp findHarness(mlir::ModuleOp module);

/// Returns the memory representation of the scalar `type`, or nothing if the
/// runtime cannot generate and read that type.
std::optional<Element> getElement(mlir::Type type);

/// Returns whether a harness can pass or receive a value of `type`: a scalar
/// that `getElement` supports, or a vector or strided memref of such scalars.
bool isPassable(mlir::Type type);

/// Returns whether `type` is a memref with a static shape and the identity
/// layout, so that a bare pointer describes it completely.
bool hasStaticIdentityLayout(mlir::Type type);

} // namespace bench

#endif // BENCH_DIALECT_BENCH_H
