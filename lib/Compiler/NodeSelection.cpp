//===- NodeSelection.cpp - The nodes that scripts select ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NodeSelection.h"

#include "LibraryCache.h"
#include "NodeExtraction.h"
#include "bench/Analysis/NodeSelector.h"
#include "mlir/AsmParser/AsmParser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace bench;

/// Selectors see loops and calls expanded to this depth. It is not
/// `--node-depth`, because the probes must not change the code.
static constexpr unsigned kSelectorDepth = 6;

FailureOr<ArrayAttr> bench::getCachedNodes(CompileOptions options,
                                           unsigned depth, Cache &cache,
                                           MLIRContext &context,
                                           ListNodesFn listNodes) {
  options.schedule = {options.schedule.name, {}, options.schedule.threads};
  options.instrument.nodeDepth = depth;
  std::string libraryKey = LibraryCache(options, cache).getKey();
  if (libraryKey.empty())
    return listNodes(depth);
  std::string key = "nodes " + libraryKey;
  if (std::optional<std::string> text = cache.load(key))
    if (auto nodes =
            dyn_cast_if_present<ArrayAttr>(parseAttribute(*text, &context)))
      return nodes;
  FailureOr<ArrayAttr> nodes = listNodes(depth);
  if (succeeded(nodes))
    cache.store(key, llvm::to_string(Attribute(*nodes)));
  return nodes;
}

/// Appends the outermost computing nodes that `selector` matches.
static void matchNodes(StringRef selector, ArrayAttr nodes, size_t scriptIndex,
                       const SourceOutliner &outliner,
                       SmallVectorImpl<SelectedNode> &selected) {
  DenseSet<int64_t> coveredIds;
  for (auto [index, node] : llvm::enumerate(nodes.getAsRange<NodeAttr>())) {
    auto id = static_cast<int64_t>(index);
    if (coveredIds.contains(node.getParent())) {
      coveredIds.insert(id);
    } else if (matchesSelector(selector, node, id) &&
               !outliner.findOps(node).empty()) {
      coveredIds.insert(id);
      selected.push_back({node, id, scriptIndex});
    }
  }
}

FailureOr<SmallVector<SelectedNode>>
bench::resolveSelectors(const CompileOptions &options, Location loc,
                        ListNodesFn listNodes, const SourceOutliner &outliner) {
  FailureOr<ArrayAttr> nodes = listNodes(kSelectorDepth);
  if (failed(nodes))
    return failure();
  SmallVector<SelectedNode> selected;
  for (auto [index, nodeSchedule] :
       llvm::enumerate(options.schedule.nodeSchedules)) {
    for (StringRef selector : llvm::split(nodeSchedule.selectors, ',')) {
      size_t previousCount = selected.size();
      matchNodes(selector, *nodes, index, outliner, selected);
      if (selected.size() == previousCount)
        return emitNoMatchError(loc, selector);
    }
  }
  llvm::stable_sort(selected, [](const SelectedNode &a, const SelectedNode &b) {
    return a.id < b.id;
  });
  return selected;
}

LogicalResult bench::checkDisjoint(ArrayRef<SelectedNode> selected,
                                   ArrayRef<NodeSchedule> nodeSchedules,
                                   const SourceOutliner &outliner) {
  DenseMap<Operation *, size_t> scriptsByOp;
  for (const SelectedNode &selection : selected) {
    Operation *last = outliner.findOps(selection.node).back();
    WalkResult walk = last->walk([&](Operation *op) {
      size_t other =
          scriptsByOp.try_emplace(op, selection.scriptIndex).first->second;
      if (other == selection.scriptIndex)
        return WalkResult::advance();
      return WalkResult(emitError(last->getLoc())
                        << "this op is selected by --node-schedule="
                        << nodeSchedules[other].format()
                        << " and by --node-schedule="
                        << nodeSchedules[selection.scriptIndex].format());
    });
    if (walk.wasInterrupted())
      return failure();
  }
  return success();
}
