//===- NodeTable.cpp - Wrapping nodes and describing them -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One source op often lowers to several ops: a fill and a copy for a padding,
// or a main loop and a peeled remainder. Adjacent ops with the same origins
// form one node. The views, allocations and deallocations between them are
// moved before or after it, so that a node neither owns nor returns a buffer.
//
//===----------------------------------------------------------------------===//

#include "NodeTable.h"

#include "GPU/InsertTransfers.h"
#include "bench/Analysis/CostModel.h"
#include "bench/Analysis/Layers.h"
#include "bench/Metadata/LayerPath.h"
#include "bench/Transforms/Outlining.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "bench-instrument-nodes"

using namespace mlir;
using namespace bench;

using OpGroup = SmallVector<Operation *>;

/// Returns the ops of the node that starts at `first`, and reorders the block
/// so that they are adjacent.
static OpGroup collectNodeOps(Operation *first) {
  OpGroup group{first};
  OriginIds origins = getOriginIds(first);
  if (getOpKind(first) != OpKind::Compute || origins.empty())
    return group;

  Operation *last = first;
  for (Operation *op = first->getNextNode(); op; op = op->getNextNode()) {
    OpKind kind = getOpKind(op);
    if (kind == OpKind::Copy || isa<SyncOp>(op) ||
        (kind == OpKind::Compute && getOriginIds(op) != origins))
      break;
    if (kind == OpKind::Compute)
      last = op;
  }
  if (last == first)
    return group;

  SmallPtrSet<Operation *, 8> members{first};
  auto usesMember = [&](Operation *op) {
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return members.contains(operand.getDefiningOp());
    });
  };
  for (Operation &op : llvm::make_early_inc_range(llvm::make_range(
           std::next(first->getIterator()), last->getIterator()))) {
    OpKind kind = getOpKind(&op);
    if (kind == OpKind::Compute || usesMember(&op)) {
      members.insert(&op);
      group.push_back(&op);
    } else if (kind == OpKind::Deallocation) {
      op.moveAfter(last);
    } else {
      op.moveBefore(first);
    }
  }
  group.push_back(last);
  return group;
}

int64_t NodeTable::assignId(ArrayRef<Operation *> ops, int64_t parent) {
  Operation *first = ops.front();
  if (getOpKind(first) == OpKind::Deallocation) {
    auto owner = first->getOperand(0).getDefiningOp<NodeOp>();
    if (owner && owner->getBlock() == first->getBlock() &&
        getOpKind(&owner.getBody().front().front()) == OpKind::Allocation) {
      ++(*this)[owner].probeCount;
      return static_cast<int64_t>(owner.getId());
    }
  }
  entries.push_back({getNodeName(ops), parent});
  LDBG() << "node " << entries.size() - 1 << " is " << entries.back().name.name
         << ", with " << ops.size() << " ops";
  if (parent >= 0) {
    // The names in a callee are relative to its call site, whereas those in a
    // loop are not relative to the loop, unless the op has none.
    const NodeEntry &outer = entries[parent];
    entries.back().outerLayer =
        outer.isCall || entries.back().name.layer.empty()
            ? joinLayers(outer.outerLayer, outer.name.layer)
            : outer.outerLayer;
  }
  entries.back().isCall = isa<CallOpInterface>(first);
  entries.back().costTags = getCostTags(ops);
  entries.back().isFallback = llvm::any_of(
      ops, [](Operation *op) { return op->hasAttr(kFallbackAttr); });
  return static_cast<int64_t>(entries.size()) - 1;
}

void NodeTable::recordExecutionEffects(NodeOp node) {
  OpKind kind = getOpKind(&node.getBody().front().front());
  ExecutionEffects effects = getExecutionEffects(node, symbols);
  NodeEntry &entry = (*this)[node];
  entry.isUntimed = kind == OpKind::Allocation || kind == OpKind::Deallocation;
  entry.isOnHost = !effects.enqueuesDeviceWork && !entry.isUntimed;
  node.setWaits(!effects.isAsynchronous());
}

SmallVector<NodeOp> NodeTable::wrapNodes(Region &region, int64_t parent) {
  SmallVector<NodeOp> nodes;
  for (Block &block : region) {
    // `collectNodeOps` moves ops backwards, so reorder the whole block first.
    for (Operation *op = &block.front(); op; op = op->getNextNode())
      if (getOpKind(op) != OpKind::NoCost)
        op = collectNodeOps(op).back();
    for (Operation *op = &block.front(); op; op = op->getNextNode()) {
      if (getOpKind(op) == OpKind::NoCost)
        continue;
      OpGroup group = collectNodeOps(op);
      nodes.push_back(wrapInNode(group, assignId(group, parent)));
      op = nodes.back();
      if (op->getParentOfType<ModuleOp>()->hasAttr(kDeviceAttr))
        recordExecutionEffects(nodes.back());
    }
  }
  return nodes;
}

NodeAttr NodeEntry::toAttribute() const {
  MLIRContext *context = name.location.getContext();
  auto convertSource = [&](const SourceOp &source) {
    return SourceOpAttr::get(context, (source.name + " " + source.shapes).str(),
                             formatLineColumn(source.location), source.id,
                             source.modelHash,
                             joinLayers(outerLayer, getLayer(source)));
  };
  auto position = name.location->findInstanceOf<FileLineColLoc>();
  std::string location =
      position ? position.getFilename().str() + ":" + formatLineColumn(position)
               : "";
  return NodeAttr::get(context, name.name, name.kind, name.shapes, location,
                       position ? position.getLine() : 0, parent,
                       isTimed ? probeCount : 0, isSelected, isFallback,
                       isOnHost, costTags,
                       llvm::map_to_vector(name.sources, convertSource),
                       joinLayers(outerLayer, name.layer));
}

ArrayAttr NodeTable::toAttribute(MLIRContext *context) const {
  return ArrayAttr::get(
      context, llvm::map_to_vector(entries, [](const NodeEntry &entry) {
        return Attribute(entry.toAttribute());
      }));
}
