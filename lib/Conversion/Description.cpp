//===- Description.cpp - The library metadata of a harness ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Conversion/Description.h"

#include "NodeSymbols.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace bench;

/// Formats the part of `type` on which two variants must agree to run on the
/// same buffers. Fully dynamic strides and dense strides are passed
/// identically.
static std::string formatSignatureType(Type type, bool withLayout) {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (auto memref = dyn_cast<MemRefType>(type)) {
    os << '[';
    for (int64_t size : memref.getShape())
      os << (ShapedType::isStatic(size) ? std::to_string(size) : "?") << 'x';
    os << memref.getElementType() << ']';
    auto [strides, offset] = memref.getStridesAndOffset();
    bool isDense =
        memref.getLayout().isIdentity() ||
        memref.canonicalizeStridedLayout().getLayout().isIdentity() ||
        (llvm::all_of(strides, ShapedType::isDynamic) &&
         ShapedType::isDynamic(offset));
    if (withLayout && !isDense)
      os << ' ' << memref.getLayout();
  } else {
    os << type;
  }
  return text;
}

static Signature getSignature(MeasureOp measure) {
  Signature signature;
  for (auto argument : measure.getBody().getOps<ArgumentOp>()) {
    signature.arguments.push_back(
        formatSignatureType(argument.getType(), /*withLayout=*/true));
    if (argument.getOutput())
      signature.writtenArguments.push_back(
          static_cast<int64_t>(argument.getIndex()));
  }
  for (auto keep : measure.getBody().getOps<KeepOp>())
    for (Type type : keep.getValues().getTypes())
      signature.results.push_back(
          formatSignatureType(type, /*withLayout=*/false));
  return signature;
}

static NodeInfo getNodeInfo(NodeAttr node, int64_t id) {
  NodeInfo info{.id = id,
                .parent = node.getParent(),
                .name = node.getName().str(),
                .kind = node.getKind().str(),
                .shapes = node.getShapes().str(),
                .location = node.getLocation().str(),
                .line = node.getLine(),
                .probeCount = node.getProbes(),
                .isFallback = node.getFallback(),
                .isOnHost = node.getHost(),
                .isSelected = node.getSelected(),
                .costTags = node.getCosts().vec(),
                .layer = node.getLayer().str()};
  for (SourceOpAttr source : node.getSources())
    info.sources.push_back({source.getPosition().str(), source.getOp().str(),
                            source.getId(), source.getModelHash()});
  return info;
}

LibraryMetadata bench::getLibraryMetadata(MeasureOp measure) {
  LibraryMetadata metadata = readMetadata(measure->getParentOfType<ModuleOp>());
  metadata.function = measure.getFunction();
  metadata.signature = getSignature(measure);
  metadata.build.keepsState = measure.getKeepsState();
  for (auto call : measure.getSetup().getOps<CallOpInterface>())
    if (auto callee = dyn_cast<SymbolRefAttr>(call.getCallableForCallee()))
      metadata.build.preproc = callee.getLeafReference().str();
  if (ArrayAttr globals = measure.getGlobalsAttr())
    for (auto global : globals.getAsRange<GlobalAttr>())
      metadata.globals.push_back(global.getSymbol().getValue().str());
  if (ArrayAttr nodes = measure.getNodesAttr())
    for (auto node : nodes.getAsRange<NodeAttr>())
      metadata.nodes.push_back(getNodeInfo(node, std::ssize(metadata.nodes)));
  recordNodeSymbols(measure, metadata.nodes);
  return metadata;
}
