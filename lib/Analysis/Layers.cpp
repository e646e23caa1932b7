//===- Layers.cpp - The user's layer names in locations -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// torch-mlir's ONNX importer gives each op its node's name, such as
// `"/encoder/layer.0/query/MatMul"`. JAX nests three kinds of names, as in
// `"add:"("jit(f)/encoder/add"("forward"("model.py":7:4)))`: the primitive, the
// path of named scopes, and the Python traceback. Only the second is a layer.
//
//===----------------------------------------------------------------------===//

#include "bench/Analysis/Layers.h"

#include "bench/Metadata/LayerPath.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace bench;

/// Returns `name` without empty levels, and without the leading `jit(...)`
/// levels, which JAX gives every op of a function.
static std::string normalizeLayerName(StringRef name) {
  SmallVector<StringRef> levels;
  name.split(levels, '/', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  ArrayRef<StringRef> path = levels;
  while (path.size() > 1 && path.front().starts_with("jit("))
    path = path.drop_front();
  return llvm::join(path, "/");
}

static std::string getNamedLayer(NameLoc location) {
  StringRef name = location.getName();
  auto child = dyn_cast<NameLoc>(location.getChildLoc());
  if (child && name.ends_with(":"))
    return normalizeLayerName(child.getName());
  if (!child || name.starts_with("jit("))
    return normalizeLayerName(name);
  return joinLayers(normalizeLayerName(name), getNamedLayer(child));
}

std::string bench::getLayer(Location location) {
  if (auto name = dyn_cast<NameLoc>(location))
    return getNamedLayer(name);
  if (auto call = dyn_cast<CallSiteLoc>(location))
    return joinLayers(getLayer(call.getCaller()), getLayer(call.getCallee()));
  if (auto fused = dyn_cast<FusedLoc>(location))
    for (Location member : fused.getLocations())
      if (std::string layer = getLayer(member); !layer.empty())
        return layer;
  return "";
}

std::string bench::getLayer(const SourceOp &source) {
  std::string layer = getLayer(source.location);
  for (Location caller : source.callers)
    layer = joinLayers(getLayer(caller), layer);
  return layer;
}
