//===- NodeTable.h - Wrapping nodes and describing them ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_TRANSFORMS_NODETABLE_H
#define BENCH_LIB_TRANSFORMS_NODETABLE_H

#include "bench/Analysis/Nodes.h"
#include "bench/Dialect/Bench.h"

namespace bench {

/// Describes one node while its function is being instrumented.
struct NodeEntry {
  NodeName name;
  /// This is the id of the enclosing loop or call, or -1.
  int64_t parent;
  /// Counts the `bench.node` ops in one execution of the node. An allocation
  /// has two, because its time includes the deallocation.
  int64_t probeCount = 1;
  bool isFallback = false;
  /// The function runs on a device, and this node does not.
  bool isOnHost = false;
  /// The node is never timed. This is set for allocations in a GPU program,
  /// which a memory pool serves in negligible time.
  bool isUntimed = false;
  bool isTimed = false;
  /// The `nodes` option selects the node, so gates apply to it.
  bool isSelected = false;

  /// Identifies the ops whose FLOPs and bytes the node has; see `tagCosts`.
  llvm::SmallVector<int64_t> costTags;

  bool isCall = false;
  /// The layer to which the layers of the node's ops are relative.
  std::string outerLayer;

  NodeAttr toAttribute() const;
};

/// Holds the nodes of one function, indexed by id.
class NodeTable {
public:
  explicit NodeTable(mlir::SymbolTableCollection &symbols) : symbols(symbols) {}

  /// Wraps each node of `region` in a `bench.node` with a new id.
  llvm::SmallVector<NodeOp> wrapNodes(mlir::Region &region, int64_t parent);

  NodeEntry &operator[](NodeOp node) {
    assert(node.getId() < entries.size() && "the node is not in this table");
    return entries[node.getId()];
  }

  /// Returns the `nodes` attribute of a `bench.measure`.
  mlir::ArrayAttr toAttribute(mlir::MLIRContext *context) const;

private:
  int64_t assignId(llvm::ArrayRef<mlir::Operation *> ops, int64_t parent);

  void recordExecutionEffects(NodeOp node);

  mlir::SymbolTableCollection &symbols;
  std::vector<NodeEntry> entries;
};

} // namespace bench

#endif // BENCH_LIB_TRANSFORMS_NODETABLE_H
