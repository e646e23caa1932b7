//===- InstrumentNodes.cpp - Outline nodes and add a probed caller --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass wraps each top-level node of the function in a `bench.node`, and
// clones the function. The clone keeps the wrappers as probes, and only its
// nested nodes are wrapped. The original is unwrapped, so its code does not
// depend on which nodes are probed. Both call the same outlined functions.
//
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "NodeOutliner.h"
#include "NodeTable.h"
#include "bench/Analysis/Globals.h"
#include "bench/Analysis/IRUtils.h"
#include "bench/Analysis/NodeSelector.h"
#include "bench/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "bench-instrument-nodes"

namespace bench {
#define GEN_PASS_DEF_INSTRUMENTNODES
#include "bench/Transforms/Passes.h.inc"
} // namespace bench

using namespace mlir;
using namespace bench;

static SmallVector<NodeOp> collectNodes(func::FuncOp function) {
  return llvm::to_vector(function.getOps<NodeOp>());
}

static func::FuncOp cloneFunction(func::FuncOp function, const Twine &name,
                                  SymbolTable &symbols) {
  func::FuncOp clone = function.clone();
  clone.setName(name.str());
  clone->removeAttr("llvm.emit_c_interface");
  symbols.insert(clone, std::next(function->getIterator()));
  return clone;
}

/// Returns whether `loop` was lowered from one source op, so that it contains
/// no nested nodes.
static bool implementsSingleSourceOp(Operation *loop) {
  SmallVector<SourceOp, 1> loopSources = getSourceOps(loop->getLoc());
  if (loopSources.empty())
    return false;
  WalkResult walk = loop->walk([&](Operation *op) {
    for (const SourceOp &source : getSourceOps(op->getLoc()))
      if (source.isCompute && source.id != loopSources.front().id)
        return WalkResult::interrupt();
    return WalkResult::advance();
  });
  return !walk.wasInterrupted();
}

/// Returns the regions whose nodes can replace `node`. A callee is cloned
/// first, so that each call site gets separate rows in the node table.
static SmallVector<Region *> getNestedRegions(NodeOp node, SymbolTable &symbols,
                                              bool isThreaded) {
  SmallVector<Region *> regions;
  for (Operation &op : node.getOps()) {
    if (isThreaded &&
        isa<scf::ParallelOp, scf::ForallOp, affine::AffineParallelOp>(op))
      return {};
  }
  for (Operation &op : node.getOps()) {
    StringRef dialect = op.getName().getDialectNamespace();
    if (auto call = dyn_cast<func::CallOp>(op)) {
      auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
      if (callee.isExternal())
        continue;
      callee = cloneFunction(callee, callee.getName() + ".probed", symbols);
      callee.setPrivate();
      call.setCallee(callee.getName());
      regions.push_back(&callee.getBody());
    } else if ((dialect == "scf" || dialect == "affine") &&
               !implementsSingleSourceOp(&op)) {
      llvm::append_range(regions, llvm::make_pointer_range(op.getRegions()));
    }
  }
  return regions;
}

/// Replaces the loops and calls among `nodes` with their nested nodes, and
/// returns the resulting leaf nodes.
static SmallVector<NodeOp> expandNodes(ArrayRef<NodeOp> nodes, NodeTable &table,
                                       SymbolTable &symbols, bool isThreaded) {
  SmallVector<NodeOp> leaves;
  for (NodeOp node : nodes) {
    size_t previousLeafCount = leaves.size();
    for (Region *region : getNestedRegions(node, symbols, isThreaded))
      leaves.append(
          table.wrapNodes(*region, static_cast<int64_t>(node.getId())));
    if (leaves.size() == previousLeafCount)
      leaves.push_back(node);
    else
      unwrapNode(node);
  }
  return leaves;
}

/// Marks the nodes that match `selectors` as selected and timed. With
/// `timesAll`, the other nodes are timed too.
static LogicalResult selectNodes(ArrayRef<std::string> selectors, bool timesAll,
                                 ArrayRef<NodeOp> nodes, NodeTable &table,
                                 Location loc) {
  for (NodeOp node : nodes)
    table[node].isTimed = timesAll && !table[node].isUntimed;
  for (const std::string &selector : selectors) {
    bool hasMatch = false;
    for (NodeOp node : nodes) {
      NodeEntry &entry = table[node];
      if (entry.isUntimed ||
          !matchesSelector(selector, entry.toAttribute(),
                           static_cast<int64_t>(node.getId())))
        continue;
      entry.isTimed = true;
      entry.isSelected = true;
      hasMatch = true;
    }
    if (!hasMatch)
      return emitNoMatchError(loc, selector);
  }
  return success();
}

/// Unwraps `node`. If it could fault on a later call, a `bench.mark` is left so
/// that the crash report can name it.
static void removeProbe(NodeOp node, SymbolTable &symbols) {
  bool cannotFault = llvm::all_of(node.getOps(), [&](Operation &op) {
    if (auto call = dyn_cast<func::CallOp>(op))
      return NodeOutliner::isInlined(
          symbols.lookup<func::FuncOp>(call.getCallee()));
    return isTinyOp(&op) || isa<memref::DeallocOp>(op) ||
           (isa<memref::AllocOp>(op) && op.getNumOperands() == 0 &&
            !op.hasAttr(kMemoryAttr));
  });
  OpBuilder builder(node);
  if (!cannotFault)
    MarkOp::create(builder, node.getLoc(), node.getId());
  unwrapNode(node);
}

/// Inserts a `bench.capture` before each timed node. A node whose operand or
/// result types the runtime does not support becomes untimed.
static void addCaptures(ArrayRef<NodeOp> nodes, NodeTable &table,
                        NodeOutliner &outliner, func::FuncOp preproc,
                        SymbolTableCollection &symbols) {
  // Adding a harness modifies the function, so harnesses are added after all
  // functions have been deduplicated.
  SmallVector<std::pair<NodeOp, OutlinedFunction>> captured;
  llvm::DenseSet<uint64_t> seenIds;
  for (NodeOp node : nodes) {
    // The harness of an allocation also frees it, so skip the deallocation,
    // which has the same id.
    if (!table[node].isTimed || !seenIds.insert(node.getId()).second)
      continue;
    std::optional<OutlinedFunction> outlined =
        outliner.createFunction(node, /*mayInline=*/false);
    bool isAllocation =
        getOpKind(&*node.getOps().begin()) == OpKind::Allocation;
    table[node].isTimed =
        outlined &&
        llvm::all_of(outlined->function.getArgumentTypes(), isPassable) &&
        llvm::all_of(node.getResultTypes(), [&](Type type) {
          return isPassable(type) && (isAllocation || !isa<MemRefType>(type));
        });
    table[node].probeCount = 1;
    if (table[node].isTimed)
      captured.emplace_back(node, *outlined);
    else
      LDBG() << "node " << node.getId() << " cannot be isolated";
    outliner.outlineNode(node);
  }

  DenseMap<Operation *, MeasureOp> harnesses;
  for (auto &[node, outlined] : captured) {
    MeasureOp &measure = harnesses[outlined.function];
    if (!measure)
      measure = createNodeHarness(outlined.function, preproc, symbols);
    OpBuilder builder(node);
    CaptureOp::create(builder, node.getLoc(), node.getId(),
                      measure->getParentOfType<func::FuncOp>().getName(),
                      outlined.operands);
  }
}

/// Returns whether `probed` may reach a `bench.capture` several times, with
/// operands on which the node takes different times.
static bool hasVariableVisits(func::FuncOp probed, SymbolTable &symbols) {
  WalkResult walk = symbols.getOp()->walk([&](CaptureOp capture) {
    if (capture->getBlock() == &probed.front())
      return WalkResult::advance();
    MeasureOp measure = *symbols.lookup<func::FuncOp>(capture.getHarness())
                             .getOps<MeasureOp>()
                             .begin();
    bool hasConstantTime =
        measure.getIgnoresData() && measure.getIgnoresIntegers() &&
        llvm::all_of(capture.getValues().getTypes(), [](Type type) {
          auto memref = dyn_cast<MemRefType>(type);
          return !memref || memref.hasStaticShape();
        });
    return hasConstantTime ? WalkResult::advance() : WalkResult::interrupt();
  });
  return walk.wasInterrupted();
}

/// Returns whether `preproc` may write a global that `function` accesses.
static bool writesGlobalOf(func::FuncOp preproc, func::FuncOp function,
                           SymbolTableCollection &symbols) {
  CallEffects call = getCallEffects(function, symbols);
  return llvm::any_of(
      getCallEffects(preproc, symbols).globals, [&](const auto &entry) {
        return entry.second.mayWrite && call.globals.contains(entry.first);
      });
}

static void addProbedHarness(MeasureOp measure, func::FuncOp probed,
                             SymbolTable &symbols) {
  func::FuncOp harness =
      cloneFunction(measure->getParentOfType<func::FuncOp>(),
                    measure.getFunction() + ".probed.bench", symbols);
  MeasureOp clone = *harness.getOps<MeasureOp>().begin();
  clone.setProbed(true);
  getTimedCall(clone).setCallee(probed.getName());
}

namespace {
struct InstrumentNodes : bench::impl::InstrumentNodesBase<InstrumentNodes> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<MeasureOp> measure =
        getOrCreateHarness(getOperation(), entry, "");
    if (failed(measure) || failed(instrumentHarness(*measure)))
      signalPassFailure();
  }

  LogicalResult instrumentHarness(MeasureOp measure);
  LogicalResult addProbes(func::FuncOp probed, func::FuncOp preproc,
                          NodeTable &table, NodeOutliner &outliner,
                          SymbolTableCollection &symbolTables);
};
} // namespace

LogicalResult InstrumentNodes::addProbes(func::FuncOp probed,
                                         func::FuncOp preproc, NodeTable &table,
                                         NodeOutliner &outliner,
                                         SymbolTableCollection &symbolTables) {
  SymbolTable &symbols = symbolTables.getSymbolTable(getOperation());
  SmallVector<NodeOp> leaves = collectNodes(probed);
  for (unsigned level = 1; level < depth; ++level) {
    SmallVector<NodeOp> expandedLeaves =
        expandNodes(leaves, table, symbols, threaded);
    if (expandedLeaves == leaves)
      break;
    leaves = std::move(expandedLeaves);
  }
  bool timesAll = nodes.empty() || probeAll;
  if (failed(selectNodes(nodes, timesAll, leaves, table, probed.getLoc())))
    return failure();

  auto builder = OpBuilder::atBlockBegin(&probed.front());
  if (isolate)
    addCaptures(leaves, table, outliner, preproc, symbolTables);
  else
    StartOp::create(builder, probed.getLoc());
  for (NodeOp node : leaves)
    outliner.outlineNode(node);
  for (NodeOp node : leaves) {
    builder.setInsertionPoint(node);
    if (isolate || !table[node].isTimed)
      removeProbe(node, symbols);
    else if (!timesAll)
      StartOp::create(builder, node.getLoc());
  }
  return success();
}

LogicalResult InstrumentNodes::instrumentHarness(MeasureOp measure) {
  func::CallOp call = getTimedCall(measure);
  if (!call || measure.getNodes())
    return emitError(measure.getLoc())
           << "the nodes of @" << measure.getFunction()
           << " are instrumented already";
  SymbolTableCollection symbolTables;
  SymbolTable &symbols = symbolTables.getSymbolTable(getOperation());
  auto function = symbols.lookup<func::FuncOp>(call.getCallee());
  bool isOnlyCalledByHarness = countSymbolUses(function) == 1;

  NodeTable table(symbolTables);
  NodeOutliner outliner(symbols, measure.getFunction());
  SmallVector<NodeOp> topLevelNodes = table.wrapNodes(function.getBody(), -1);
  bool hasProbes = probes && (!topLevelNodes.empty() || !nodes.empty());
  if (isOnlyCalledByHarness)
    outliner.assumeDistinctArguments(function);
  // Outlining inspects the defining ops of buffers, so it precedes unwrapping.
  auto outlineAll = [&] {
    for (NodeOp node : topLevelNodes)
      outliner.outlineNode(node);
  };
  // Outline before cloning where possible, to avoid cloning every loop.
  bool needsNodeBodies = depth > 1 || isolate;
  if (!needsNodeBodies)
    outlineAll();
  func::FuncOp probed =
      hasProbes
          ? cloneFunction(function, measure.getFunction() + ".probed", symbols)
          : function;
  if (isOnlyCalledByHarness)
    outliner.assumeDistinctArguments(probed);
  if (needsNodeBodies)
    outlineAll();
  for (NodeOp node : topLevelNodes)
    removeProbe(node, symbols);

  if (hasProbes) {
    assert(probed != function && "the timed function must have no probes");
    func::FuncOp preproc;
    for (auto setup : measure.getSetup().getOps<func::CallOp>())
      preproc = symbols.lookup<func::FuncOp>(setup.getCallee());
    // `preproc` runs before each repeat of an isolated node, so it must not
    // write globals that the enclosing call is using.
    if (preproc && isolate && writesGlobalOf(preproc, function, symbolTables))
      preproc = nullptr;
    if (failed(addProbes(probed, preproc, table, outliner, symbolTables)))
      return failure();
    measure.setVariableVisits(isolate && hasVariableVisits(probed, symbols));
    addProbedHarness(measure, probed, symbols);
  }
  measure.setNodesAttr(table.toAttribute(&getContext()));
  return success();
}
