//===- Nodes.h - The units of work in a function ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_ANALYSIS_NODES_H
#define BENCH_ANALYSIS_NODES_H

#include "bench/Analysis/SourceOps.h"

namespace bench {

/// Marks an op that the default schedule has left as scalar loops.
constexpr llvm::StringLiteral kFallbackAttr = "bench.fallback";

/// Marks an op that the default schedule has vectorized and unrolled
/// completely, and as an LLVM attribute, a function that has only such ops.
constexpr llvm::StringLiteral kVectorizedAttr = "bench.vectorized";

/// Marks a linalg op that a script of `--node-schedule` has left, to which the
/// default schedule does not apply.
constexpr llvm::StringLiteral kScriptedAttr = "bench.scripted";

enum class OpKind : uint8_t {
  /// A constant, a view, index arithmetic or a terminator. It is never a node.
  NoCost,
  Allocation,
  Deallocation,
  /// A `memref.copy`, or a copy that is not part of its source op.
  Copy,
  Compute,
};

OpKind getOpKind(mlir::Operation *op);

/// Returns whether `function` has the LLVM attribute `kDispatcherAttr`.
bool isDispatcherFunction(mlir::Operation *function);

/// Returns whether `op` is so small that the overhead of a call would distort
/// its time, and accesses the same addresses on each call.
bool isTinyOp(mlir::Operation *op);

/// Returns the outermost computing source ops that `ops` were lowered from, in
/// file order.
llvm::SmallVector<SourceOp> getOrigins(llvm::ArrayRef<mlir::Operation *> ops);

/// The id and the step of each of several source ops.
using OriginIds = llvm::SmallVector<std::pair<int64_t, int64_t>>;

/// Identifies the origins of `op`. Adjacent ops with equal origins form one
/// node.
OriginIds getOriginIds(mlir::Operation *op);

struct NodeName {
  /// The display name, such as `linalg.matmul+add+relu`.
  std::string name;
  /// The name of the costliest op.
  std::string kind;
  /// `shapes` and `location` describe the op that comes first in `name`.
  std::string shapes;
  mlir::Location location;
  /// The node's source ops, in file order. There is at least one.
  llvm::SmallVector<SourceOp> sources;
  /// The layer of the costliest op that has one, or empty.
  std::string layer;
};

/// Returns the name of the node that consists of `ops`.
NodeName getNodeName(llvm::ArrayRef<mlir::Operation *> ops);

} // namespace bench

#endif // BENCH_ANALYSIS_NODES_H
