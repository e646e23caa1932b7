//===- LayerPath.cpp - The path of a layer in a model ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Metadata/LayerPath.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

using namespace llvm;

SmallVector<StringRef> bench::getLayerPrefixes(StringRef layer) {
  SmallVector<StringRef> prefixes;
  bool hasSlash = layer.contains('/');
  for (size_t index = 1; index + 1 < layer.size(); ++index)
    if (hasSlash ? layer[index] == '/'
                 : layer[index] == '.' && !isDigit(layer[index + 1]))
      prefixes.push_back(layer.take_front(index));
  if (!layer.empty())
    prefixes.push_back(layer);
  return prefixes;
}

std::string bench::joinLayers(StringRef outer, StringRef inner) {
  if (outer.empty() || is_contained(getLayerPrefixes(inner), outer))
    return inner.str();
  return inner.empty() ? outer.str() : (outer + "/" + inner).str();
}
