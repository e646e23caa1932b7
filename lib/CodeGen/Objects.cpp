//===- Objects.cpp - Compiles a library's object files --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// A unit's cache key is its text before lowering, without locations, so an edit
// to one op recompiles only the node that contains it.
//
//===----------------------------------------------------------------------===//

#include "bench/CodeGen/Objects.h"

#include "Units.h"
#include "bench/Analysis/Nodes.h"
#include "bench/CodeGen/CodeGen.h"
#include "bench/Dialect/Bench.h"
#include "bench/Pipelines/Pipelines.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Threading.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using mlir::ModuleOp;
using namespace bench;

namespace {
struct ObjectJob {
  /// The unit, or null for the object that defines the splats.
  ModuleOp module;
  std::string name;
  /// The weights that the object declares or defines.
  std::vector<Weight> weights;
  std::string key;
  std::optional<std::string> object;
  /// The length of the key text, which estimates the compile time.
  size_t size = 0;
  /// Whether the object has only straight-line code between calls, which needs
  /// no optimizing backend.
  bool isDispatcher = true;
};
} // namespace

static std::string getKeyText(const ObjectJob &job, bool hasLineTables) {
  std::string text;
  raw_string_ostream os(text);
  if (any_of(job.weights, std::mem_fn(&Weight::isFar)))
    os << "far\n";
  if (ModuleOp module = job.module) {
    module.print(os, mlir::OpPrintingFlags()
                         .printGenericOpForm()
                         .assumeVerified()
                         .enableDebugInfo(hasLineTables));
    return text;
  }
  for (const Weight &weight : job.weights)
    if (weight.bytes.isSplat)
      os << weight.symbol << ' ' << weight.alignment << ' '
         << weight.bytes.totalBytes << ' '
         << toHex(toStringRef(weight.bytes.data)) << '\n';
  return text;
}

/// Returns whether every function that `unit` defines is a dispatcher.
static bool isDispatcherUnit(ModuleOp unit) {
  return all_of(unit.getOps<mlir::FunctionOpInterface>(),
                [](mlir::FunctionOpInterface function) {
                  return function.isExternal() ||
                         isDispatcherFunction(function);
                });
}

static Error renameFunction(std::string &object, StringRef name) {
  auto file = object::ObjectFile::createObjectFile({object, name});
  if (!file)
    return file.takeError();
  objcopy::ConfigManager config;
  config.Common.SymbolsToRename[kUnitSymbol] = name;
  std::string renamed;
  raw_string_ostream os(renamed);
  if (Error error = executeObjcopyOnBinary(config, **file, os))
    return error;
  object = std::move(renamed);
  return Error::success();
}

static LogicalResult reportError(mlir::Location location, Error error) {
  return error ? mlir::emitError(location) << toString(std::move(error))
               : success();
}

/// Runs the largest jobs first. Each thread reuses its target machines, because
/// creating one takes as long as compiling a small unit.
static LogicalResult runJobs(std::vector<ObjectJob *> jobs, ModuleOp parent,
                             const bench::Target &target, Cache &cache) {
  sort(jobs, [](ObjectJob *a, ObjectJob *b) { return a->size > b->size; });
  std::atomic<size_t> nextIndex = 0;
  mlir::MLIRContext *context = parent.getContext();
  size_t threadCount = std::min<size_t>(context->getNumThreads(), jobs.size());
  return mlir::failableParallelForEachN(context, 0, threadCount, [&](size_t) {
    std::unique_ptr<TargetMachine> machines[2];
    for (size_t index = nextIndex++; index < jobs.size(); index = nextIndex++) {
      ObjectJob &job = *jobs[index];
      std::unique_ptr<TargetMachine> &machine = machines[job.isDispatcher];
      if (!machine)
        machine = target.createMachine();
      if (job.isDispatcher)
        machine->setOptLevel(CodeGenOptLevel::None);
      Expected<std::string> object =
          job.module ? emitObject(job.module, job.weights, *machine)
                     : emitSplats(job.weights, *machine);
      if (!object)
        return reportError(parent.getLoc(), object.takeError());
      cache.store(job.key, *object);
      job.object = std::move(*object);
    }
    return success();
  });
}

FailureOr<std::vector<std::string>>
bench::buildObjects(ModuleOp module, ArrayRef<Weight> weights,
                    const bench::Target &target, bool hasLineTables,
                    Cache &cache, StageRunner &runner) {
  std::vector<Unit> units = splitIntoUnits(module, /*keepNames=*/hasLineTables);
  std::vector<ObjectJob> jobs(1);
  jobs.front().weights = weights;
  StringMap<const Weight *> weightsByName;
  for (const Weight &weight : weights)
    weightsByName[weight.name] = &weight;
  for (Unit &unit : units) {
    jobs.push_back({*unit.module, unit.name});
    for (auto global : unit.module->getOps<mlir::memref::GlobalOp>())
      if (const Weight *weight = weightsByName.lookup(global.getName()))
        jobs.back().weights.push_back(*weight);
  }
  mlir::parallelForEach(module.getContext(), jobs, [&](ObjectJob &job) {
    std::string text = getKeyText(job, hasLineTables);
    job.size = text.size();
    job.key = computeHash(text);
    job.object = cache.load(job.key);
  });

  std::vector<ObjectJob *> missing;
  for (ObjectJob &job : jobs)
    if (!job.object)
      missing.push_back(&job);
  // The missing units are nested in a module, so that they are lowered in
  // parallel.
  mlir::OwningOpRef<ModuleOp> dispatchers = ModuleOp::create(module.getLoc());
  for (auto [unit, job] : zip(units, drop_begin(jobs))) {
    if (job.object)
      continue;
    job.isDispatcher = isDispatcherUnit(job.module);
    (job.isDispatcher ? *dispatchers : module).push_back(unit.module.release());
  }
  for (ModuleOp parent : {module, *dispatchers}) {
    ToLLVMPipelineOptions loweringOptions;
    loweringOptions.nested = true;
    loweringOptions.dispatchers = parent != module;
    if (!parent.getBody()->empty() &&
        failed(runner.run(parent, populateToLLVMPipeline, loweringOptions)))
      return failure();
  }
  for (ObjectJob *job : missing)
    if (hasLineTables && job->module &&
        failed(runner.run(job->module,
                          mlir::LLVM::createDIScopeForLLVMFuncOpPass())))
      return failure();
  runner.beginStage("generating code");
  if (failed(runJobs(missing, module, target, cache)))
    return failure();

  std::vector<std::string> objects;
  for (ObjectJob &job : jobs) {
    objects.push_back(std::move(job.object).value_or(""));
    if (!job.name.empty() &&
        failed(reportError(module.getLoc(),
                           renameFunction(objects.back(), job.name))))
      return failure();
  }
  return objects;
}
