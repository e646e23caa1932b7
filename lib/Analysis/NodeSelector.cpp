//===- NodeSelector.cpp - Selecting nodes ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/NodeSelector.h"

#include "bench/Metadata/LayerPath.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

using namespace mlir;
using namespace bench;

/// Returns whether one of `names` matches the glob `pattern`, or equals it,
/// since a name may contain a glob's special characters.
static bool matchesAnyName(StringRef pattern, ArrayRef<StringRef> names) {
  std::optional<llvm::GlobPattern> glob =
      llvm::expectedToOptional(llvm::GlobPattern::create(pattern));
  return llvm::any_of(names, [&](StringRef name) {
    return name == pattern || (glob && glob->match(name));
  });
}

/// Returns whether `selector` is `line:N` for `location`, or is `location` with
/// or without its directory and its column.
static bool matchesLocation(StringRef selector, const Twine &location) {
  std::string text = ("/" + location).str();
  StringRef withoutColumn = StringRef(text).rsplit(':').first;
  if (selector.consume_front("line:"))
    return selector == withoutColumn.rsplit(':').second;
  return text.ends_with(selector) || withoutColumn.ends_with(selector);
}

bool bench::matchesSelector(StringRef selector, NodeAttr node, int64_t id) {
  if (selector.consume_front("layer:")) {
    SmallVector<StringRef> layers = getLayerPrefixes(node.getLayer());
    for (SourceOpAttr source : node.getSources())
      layers.append(getLayerPrefixes(source.getLayer()));
    return matchesAnyName(selector.trim('/'), layers);
  }
  int64_t number = 0;
  if (!selector.getAsInteger(10, number))
    return number == id;
  if (selector.contains(':') &&
      !selector.rsplit(':').second.getAsInteger(10, number)) {
    StringRef file = node.getLocation().rsplit(':').first.rsplit(':').first;
    return matchesLocation(selector, node.getLocation()) ||
           llvm::any_of(node.getSources(), [&](SourceOpAttr source) {
             return !source.getPosition().empty() &&
                    matchesLocation(selector,
                                    file + ":" + source.getPosition());
           });
  }
  SmallVector<StringRef> names{node.getName()};
  for (StringRef part : llvm::split(node.getName(), '+'))
    llvm::append_values(names, part, part.split('.').second);
  return matchesAnyName(selector, names);
}

LogicalResult bench::emitNoMatchError(Location location, StringRef selector) {
  InFlightDiagnostic error = emitError(location)
                             << "no node matches `" << selector << "`";
  error.attachNote(UnknownLoc::get(location.getContext()))
      << "give an id, a name pattern, line:N or layer:GLOB; --list-nodes shows "
         "them";
  return error;
}
