//===- StageOutput.cpp - Implements --stage and --extract -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "StageOutput.h"

#include "NodeExtraction.h"
#include "bench/Pipelines/Passes.h"
#include "bench/Support/TempFile.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace bench;

/// A constant with more elements, or a resource with more characters, is a
/// weight.
static constexpr int64_t kMaxPrintedElements = 256;
static constexpr int64_t kMaxPrintedResourceLength = 4096;

bool StageOutput::selectsNodes() const {
  using enum Artifact;
  return artifact == Nodes ||
         (!options.nodes.empty() &&
          llvm::is_contained({Mlir, Llvm, Assembly, Ptx}, artifact));
}

bool StageOutput::captureStage(Stage stage, ModuleOp module, bool isScheduled) {
  if (stage != options.stage || snapshot)
    return isComplete();
  snapshot = module.clone();
  for (auto function : snapshot->getOps<func::FuncOp>())
    for (unsigned index : llvm::seq(function.getNumArguments()))
      function.removeArgAttr(index, kInputAttr);
  if (isScheduled)
    snapshot.get()->setAttr(kScheduleAttr,
                            StringAttr::get(module.getContext(), "none"));
  return isComplete();
}

static FailureOr<std::vector<ExtractedNode>>
extractSelectedNodes(ModuleOp module, ModuleOp snapshot,
                     const InstrumentOptions &options, bool keepsHarness) {
  std::vector<ExtractedNode> nodes =
      snapshot ? extractSourceNodes(module, snapshot)
               : extractIsolatedNodes(module, keepsHarness);
  if (nodes.empty() && !options.nodes.empty())
    return emitError(findHarness(module).getLoc())
           << "--nodes=" << llvm::join(options.nodes, ",")
           << " selects only allocations, transfers or other nodes that have "
              "no code of their own at this stage";
  return nodes;
}

/// Replaces the contents of `module` with the symbols of `nodes`.
static void replaceWithNodes(ModuleOp module,
                             MutableArrayRef<ExtractedNode> nodes) {
  module.getBody()->clear();
  SymbolTable symbols(module);
  for (ExtractedNode &node : nodes) {
    for (Operation &symbol :
         llvm::make_early_inc_range(node.module->getOps())) {
      if (symbols.lookup(SymbolTable::getSymbolName(&symbol)))
        continue;
      symbol.remove();
      symbols.insert(&symbol);
    }
  }
}

LogicalResult StageOutput::restrictToNodes(ModuleOp module) {
  if (!selectsNodes())
    return success();
  bool keepsHarness =
      artifact == Artifact::Mlir && options.stage == Stage::Instrumented;
  auto nodes = extractSelectedNodes(module, *snapshot, options, keepsHarness);
  if (failed(nodes))
    return failure();
  replaceWithNodes(snapshot ? *snapshot : module, *nodes);
  return success();
}

LogicalResult StageOutput::exportNodes(ModuleOp module) {
  // PTX has only the kernels, so it needs no harness.
  if (!selectsNodes() || artifact == Artifact::Ptx)
    return restrictToNodes(module);
  auto nodes =
      extractSelectedNodes(module, nullptr, options, /*keepsHarness=*/false);
  if (failed(nodes))
    return failure();
  SymbolTable symbols(module);
  for (ExtractedNode &node : *nodes)
    exportedFunctions.push_back(symbols.insert(
        node.module->lookupSymbol(getNodeFunctionName(node.id))->clone()));
  return success();
}

void StageOutput::eraseOtherSymbols(ModuleOp module) {
  if (exportedFunctions.empty())
    return;
  SymbolTable symbols(module);
  SetVector<Operation *> used =
      findReachableSymbols(llvm::map_to_vector(exportedFunctions,
                                               [&](StringAttr name) {
                                                 return symbols.lookup(name);
                                               }),
                           symbols);
  for (Operation &op : llvm::make_early_inc_range(module.getOps()))
    if (!used.contains(&op))
      op.erase();
}

static std::string getExtractedFileName(const ExtractedNode &extracted) {
  std::string name = getNodeFunctionName(extracted.id) + "-";
  for (char character : extracted.node.getKind())
    name += llvm::isAlnum(character) || character == '.' ? character : '_';
  return name.substr(0, 100) + ".mlir";
}

static std::string printExtractedNode(ExtractedNode &extracted) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "// " << getNodeFunctionName(extracted.id) << ": ";
  llvm::printEscapedString(extracted.node.getName(), os);
  os << ", from ";
  llvm::printEscapedString(extracted.node.getLocation(), os);
  if (StringRef layer = extracted.node.getLayer(); !layer.empty())
    llvm::printEscapedString(layer, os << ", in ");
  extracted.module->print(os << '\n');
  return text;
}

LogicalResult StageOutput::writeIR(ModuleOp module, StringRef path,
                                   CompileResult &result) {
  if (artifact == Artifact::Nodes) {
    auto nodes = extractSelectedNodes(module, *snapshot, options,
                                      options.stage == Stage::Instrumented);
    if (failed(nodes))
      return failure();
    for (ExtractedNode &node : *nodes) {
      if (!snapshot && options.stage != Stage::Instrumented)
        makeStandalone(node);
      result.extracted[getExtractedFileName(node)] = printExtractedNode(node);
    }
    return success();
  }
  if (failed(restrictToNodes(module)))
    return failure();
  OpPrintingFlags flags;
  if (elidesWeights())
    flags.elideLargeElementsAttrs(kMaxPrintedElements)
        .elideLargeResourceString(kMaxPrintedResourceLength);
  if (llvm::Error error = overwriteFile(path, [&](raw_ostream &os) {
        (snapshot ? *snapshot : module).print(os, flags);
      }))
    return emitError(UnknownLoc::get(module.getContext()))
           << toString(std::move(error));
  return success();
}
