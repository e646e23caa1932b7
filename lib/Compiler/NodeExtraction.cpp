//===- NodeExtraction.cpp - Extracts nodes as models ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NodeExtraction.h"

#include "SourceOutliner.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace bench;

std::string bench::getNodeFunctionName(int64_t id) {
  return "node" + std::to_string(id);
}

std::vector<ExtractedNode> bench::extractIsolatedNodes(ModuleOp module,
                                                       bool keepsHarness) {
  SymbolTable symbols(module);
  ArrayAttr nodes = findHarness(module).getNodesAttr();
  std::vector<ExtractedNode> extracted;
  module.walk([&](CaptureOp capture) {
    auto harness = symbols.lookup<func::FuncOp>(capture.getHarness());
    MeasureOp measure = *harness.getOps<MeasureOp>().begin();
    auto function = symbols.lookup<func::FuncOp>(measure.getFunction());
    // A transfer node has no computation to extract.
    if (!function.getOps<TransferOp>().empty())
      return;
    auto id = static_cast<int64_t>(capture.getId());
    OwningOpRef<ModuleOp> copy = ModuleOp::create(function.getLoc());
    func::FuncOp root = (keepsHarness ? harness : function).clone();
    root.setName(getNodeFunctionName(id) + (keepsHarness ? ".bench" : ""));
    root.setPublic();
    copy->push_back(root);
    cloneUsedSymbols(root, symbols, *copy);
    extracted.push_back({cast<NodeAttr>(nodes[id]), id, std::move(copy)});
  });
  return extracted;
}

std::vector<ExtractedNode> bench::extractSourceNodes(ModuleOp module,
                                                     ModuleOp snapshot) {
  SourceOutliner outliner(snapshot);
  std::vector<ExtractedNode> extracted;
  // Several nodes have the same ops if a script split them, or in a callee.
  DenseSet<Operation *> lastOps;
  for (auto [index, node] : llvm::enumerate(
           findHarness(module).getNodesAttr().getAsRange<NodeAttr>())) {
    SmallVector<Operation *> ops = outliner.findOps(node);
    if (node.getProbes() == 0 || ops.empty() ||
        !lastOps.insert(ops.back()).second)
      continue;
    auto id = static_cast<int64_t>(index);
    OutlinedOps outlined = outliner.outline(ops, getNodeFunctionName(id));
    if (Attribute schedule = snapshot->getAttr(kScheduleAttr))
      outlined.module.get()->setAttr(kScheduleAttr, schedule);
    extracted.push_back({node, id, std::move(outlined.module)});
  }
  return extracted;
}

void bench::makeStandalone(ExtractedNode &extracted) {
  ModuleOp module = *extracted.module;
  Builder builder(module);
  module->setAttr(kScheduleAttr, builder.getStringAttr("none"));
  auto entry =
      module.lookupSymbol<func::FuncOp>(getNodeFunctionName(extracted.id));
  entry->setDiscardableAttrs(builder.getDictionaryAttr({}));
  entry.removeArgAttrsAttr();
  entry.setNoInline(false);
  entry.walk([](BarrierOp barrier) { barrier.erase(); });
}
