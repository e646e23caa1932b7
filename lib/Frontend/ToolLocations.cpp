//===- ToolLocations.cpp - Tracks locations through a tool ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An op's explicit `loc(...)` replaces its position in the file, and a report
// needs both. So a tool gets the text without those locations, and each
// position in its output is then looked up in the text. The text may be in any
// version's syntax, so it is only tokenized.
//
//===----------------------------------------------------------------------===//

#include "ToolLocations.h"

#include "SourceScanner.h"
#include "bench/Frontend/OptTool.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace bench;

Location bench::addLayerNames(Location position, Location original) {
  if (!original->findInstanceOf<NameLoc>())
    return position;
  return FusedLoc::get(position.getContext(), {position, original});
}

/// If `token` starts a `loc(...)`, removes the rest of it from `text` and
/// returns all of it. Otherwise returns an empty string.
static StringRef consumeLocation(StringRef token, StringRef &text) {
  if (token != "loc" || !text.ltrim().starts_with("("))
    return "";
  for (int depth = 0; !text.empty();) {
    StringRef nested = consumeSourceToken(text);
    depth += int(nested == "(") - int(nested == ")");
    if (depth == 0)
      break;
  }
  return {token.begin(), static_cast<size_t>(text.begin() - token.begin())};
}

/// After this punctuation, `loc(...)` is an attribute or defines an alias.
static bool precedesAttribute(StringRef token) {
  return token.size() == 1 && StringRef("=[(<,").contains(token);
}

void bench::writeWithoutLocations(StringRef text, llvm::raw_ostream &os) {
  const char *copyStart = text.begin();
  for (StringRef previous; !text.empty();) {
    StringRef token = consumeSourceToken(text);
    if (precedesAttribute(std::exchange(previous, token)))
      continue;
    StringRef location = consumeLocation(token, text);
    if (location.empty())
      continue;
    os.write(copyStart, location.begin() - copyStart);
    for (char character : location)
      os << (character == '\n' ? '\n' : ' ');
    copyStart = location.end();
  }
  os.write(copyStart, text.end() - copyStart);
}

/// Returns whether `token`, which is the first on its line and is followed by
/// `text`, starts an op or a block instead of continuing an op.
static bool startsStatement(StringRef token, StringRef text) {
  if (token.starts_with("%")) {
    StringRef results = text.take_until([](char c) { return c == '\n'; });
    return results
        .drop_while([](char c) {
          return llvm::isAlnum(c) || StringRef("%_$.-:, \t").contains(c);
        })
        .starts_with("=");
  }
  return token.starts_with("^") || token.starts_with("\"") ||
         token == "return" || token == "call" ||
         (llvm::isAlpha(token.front()) && token.contains('.'));
}

/// Returns the `loc(...)` of the op that starts `text`, or an empty string.
static StringRef findTrailingLocation(StringRef text) {
  StringRef previous = consumeSourceToken(text);
  for (int depth = 0; depth >= 0;) {
    StringRef token = consumeSourceToken(text);
    if (token.empty())
      break;
    if (depth == 0 && !precedesAttribute(previous)) {
      if (StringRef location = consumeLocation(token, text); !location.empty())
        return location;
      if (StringRef(previous.end(), token.begin() - previous.end())
              .contains('\n') &&
          startsStatement(token, text))
        break;
    }
    depth += int(StringRef("([{").contains(token.front())) -
             int(StringRef(")]}").contains(token.front()));
    previous = token;
  }
  return "";
}

/// Returns the definitions of the location aliases in `text`.
static std::string collectLocationAliases(StringRef text) {
  std::string aliases;
  while (!text.empty()) {
    StringRef name = consumeSourceToken(text);
    if (!name.starts_with("#") || !text.ltrim().starts_with("="))
      continue;
    consumeSourceToken(text);
    StringRef token = consumeSourceToken(text);
    if (StringRef location = consumeLocation(token, text); !location.empty())
      aliases += (name + " = " + location + "\n").str();
  }
  return aliases;
}

/// Returns the text of `model` from `position` to its end.
static StringRef getTextAt(llvm::SourceMgr &model, FileLineColRange position) {
  const char *start = model
                          .FindLocForLineAndColumn(1, position.getStartLine(),
                                                   position.getStartColumn())
                          .getPointer();
  if (!start)
    return "";
  return {start, static_cast<size_t>(model.getMemoryBuffer(1)->getBufferEnd() -
                                     start)};
}

/// Returns the SSA name that starts `text`, without its `%`, or an empty
/// string.
static StringRef findValueName(StringRef text) {
  StringRef name = consumeSourceToken(text);
  return name.consume_front("%") ? name : "";
}

/// Calls `callback` with each position in the model that `location` holds.
static void walkModelPositions(Location location,
                               function_ref<void(FileLineColRange)> callback) {
  location->walk([&](Location nested) {
    auto position = dyn_cast<FileLineColRange>(nested);
    if (position && position.getFilename() == kOptToolInputName)
      callback(position);
    return WalkResult::advance();
  });
}

/// Maps the position of each op of `module` to its explicit location in
/// `model`. The result is empty if MLIR 22 cannot parse those locations.
static DenseMap<Attribute, LocationAttr>
parseExplicitLocations(ModuleOp module, llvm::SourceMgr &model) {
  StringRef text = model.getMemoryBuffer(1)->getBuffer();
  DenseSet<Attribute> visited;
  SmallVector<Attribute> positions;
  std::string carriers;
  module->walk([&](Operation *op) {
    walkModelPositions(op->getLoc(), [&](FileLineColRange position) {
      StringRef location =
          visited.insert(position).second
              ? findTrailingLocation(getTextAt(model, position))
              : "";
      if (location.empty())
        return;
      positions.push_back(position);
      carriers += ("module {} " + location + "\n").str();
    });
  });
  DenseMap<Attribute, LocationAttr> locations;
  Block block;
  ScopedDiagnosticHandler ignoreErrors(module.getContext(),
                                       [](Diagnostic &) {});
  if (!positions.empty() &&
      succeeded(parseSourceString(collectLocationAliases(text) + carriers,
                                  &block, ParserConfig(module.getContext()))))
    for (auto [position, carrier] : llvm::zip(positions, block))
      locations[position] = carrier.getLoc();
  return locations;
}

void bench::mapLocationsToModel(ModuleOp module, StringAttr name,
                                llvm::SourceMgr &model) {
  MLIRContext *context = name.getContext();
  auto findPosition = [&](Location location) {
    Location first = UnknownLoc::get(context);
    walkModelPositions(location, [&](FileLineColRange position) {
      if (isa<UnknownLoc>(first))
        first = FileLineColLoc::get(name, position.getStartLine(),
                                    position.getStartColumn());
    });
    return first;
  };
  // This keeps the call sites and fusions that the tool has built.
  DenseMap<Attribute, LocationAttr> explicitLocations =
      parseExplicitLocations(module, model);
  AttrTypeReplacer restorer;
  restorer.addReplacement([&](FileLineColRange position) {
    return std::pair<Attribute, WalkResult>(
        explicitLocations.lookup_or(position,
                                    LocationAttr(UnknownLoc::get(context))),
        WalkResult::skip());
  });
  module->walk([&](Operation *op) {
    auto original =
        cast<LocationAttr>(restorer.replace(LocationAttr(op->getLoc())));
    op->setLoc(addLayerNames(findPosition(op->getLoc()), original));
  });
  module->walk([&](Block *block) {
    for (BlockArgument argument : block->getArguments()) {
      argument.setLoc(findPosition(argument.getLoc()));
      auto position = dyn_cast<FileLineColLoc>(argument.getLoc());
      if (!position || !isa<FunctionOpInterface>(block->getParentOp()))
        continue;
      if (StringRef valueName = findValueName(getTextAt(model, position));
          !valueName.empty())
        argument.setLoc(
            NameLoc::get(StringAttr::get(context, valueName), position));
    }
  });
}
