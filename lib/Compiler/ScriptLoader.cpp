//===- ScriptLoader.cpp - Reads and links transform scripts ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ScriptLoader.h"

#include "bench/Pipelines/Passes.h"
#include "bench/Schedule/Script.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Dialect/Transform/IR/Utils.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace bench;

static constexpr StringLiteral kMainSequence =
    transform::TransformDialect::kTransformEntryPointSymbolName;

static OwningOpRef<ModuleOp> parseScript(StringRef path, ModuleParser &parser,
                                         StringRef description) {
  OwningOpRef<ModuleOp> file = parser.parse(path);
  if (!file)
    return nullptr;
  OwningOpRef<ModuleOp> script = extractScript(*file);
  if (!script)
    emitError(file->getLoc())
        << "the " << description << " contains no transform script";
  return script;
}

static LogicalResult selectEntryPoint(ModuleOp script, StringRef name) {
  SymbolTable symbols(script);
  auto entry = symbols.lookup<transform::NamedSequenceOp>(name);
  if (!entry) {
    SmallVector<StringRef> names;
    for (auto sequence : script.getOps<transform::NamedSequenceOp>())
      names.push_back(sequence.getSymName());
    return emitError(script.getLoc())
           << "--schedule-entry=" << name
           << ": the script has no such named sequence; it has "
           << (names.empty() ? "none" : llvm::join(names, ", "));
  }
  Operation *main = symbols.lookup(kMainSequence);
  if (main == entry)
    return success();
  if (main && failed(symbols.renameToUnique(main, {})))
    return failure();
  return symbols.rename(entry, kMainSequence);
}

/// Erases the sequences that the entry point does not use, so that their knobs
/// need no values.
static void eraseUnusedSequences(ModuleOp script) {
  SymbolTable symbols(script);
  SmallVector<Operation *> roots;
  for (Operation &op : script.getOps())
    if (!isa<transform::NamedSequenceOp>(op) ||
        &op == symbols.lookup(kMainSequence))
      roots.push_back(&op);
  SetVector<Operation *> used = findReachableSymbols(roots, symbols);
  for (Operation &op : llvm::make_early_inc_range(script.getOps()))
    if (!used.contains(&op))
      op.erase();
}

LogicalResult bench::linkScript(ModuleOp script, ModuleParser &parser,
                                const ScheduleOptions &options) {
  for (const std::string &path : options.libraries) {
    OwningOpRef<ModuleOp> library = parseScript(path, parser, "library");
    if (!library)
      return failure();
    if (failed(transform::detail::mergeSymbolsInto(
            script, OwningOpRef<Operation *>(library.release()))))
      return failure();
  }
  if (!options.entryPoint.empty() &&
      failed(selectEntryPoint(script, options.entryPoint)))
    return failure();
  if (!options.libraries.empty() || !options.entryPoint.empty())
    eraseUnusedSequences(script);
  return success();
}

OwningOpRef<ModuleOp> bench::readScriptFile(StringRef path,
                                            ModuleParser &parser,
                                            const ScheduleOptions &options) {
  OwningOpRef<ModuleOp> script = parseScript(path, parser, "schedule");
  if (!script || failed(linkScript(*script, parser, options)))
    return nullptr;
  return script;
}

OwningOpRef<ModuleOp> bench::readNodeScripts(MLIRContext &context,
                                             ModuleParser &parser,
                                             const ScheduleOptions &options) {
  OwningOpRef<ModuleOp> scripts = ModuleOp::create(UnknownLoc::get(&context));
  for (const NodeSchedule &nodeSchedule : options.nodeSchedules) {
    OwningOpRef<ModuleOp> script =
        readScriptFile(nodeSchedule.scriptPath, parser, options);
    if (!script)
      return nullptr;
    scripts->push_back(script.release());
  }
  return scripts;
}
