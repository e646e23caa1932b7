//===- AnalyzeCode.cpp - Explains the code of a result --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A loop's measured cycles per iteration are its share of the samples, times
// the timed duration of a call and the clock rate, divided by its iterations in
// one call. The samples supply only a share, so their overhead is not included.
//
//===----------------------------------------------------------------------===//

#include "bench/CodeAnalysis/AnalyzeCode.h"

#include "HotLoop.h"
#include "InstructionCounts.h"
#include "PipelineModel.h"

using namespace llvm;
using namespace bench;

/// With this many samples, the standard error of a loop's share is below 15%.
static constexpr int64_t kMinMeasuredSampleCount = 50;

namespace {
/// The function, or a node, with the samples that belong to it.
struct CodeScope {
  CodeSummary summary;
  DenseSet<const CodeFunction *> functions;
  /// The address of the function that is called to enter the scope.
  uint64_t entryAddress = 0;
  /// Only the probed harness runs the code.
  bool isNested = false;
  std::vector<LocatedSample> samples;
  Evidence evidence;
};

class CodeAnalyzer {
public:
  CodeAnalyzer(LibraryCode &library, const Result &result)
      : library(library), result(result) {}

  void addScope(int64_t nodeId, CodeFunction &root);
  /// Profiles one harness, and explains the scopes whose code it runs.
  void explainScopes(Profiler &profiler, bool isProbed);
  CodeAnalysis finish() &&;

private:
  /// Returns the seconds that one sample stands for in one call.
  double getSecondsPerSample(ArrayRef<CodeScope *> profiled,
                             bool isProbed) const;
  /// Returns the iterations of the hottest loops of `profiled` in one call.
  DenseMap<const CodeLoop *, uint64_t>
  countIterations(Profiler &profiler, ArrayRef<CodeScope *> profiled,
                  bool isProbed);

  LibraryCode &library;
  const Result &result;
  /// Maps a node's id, or -1 for the function, to its scope.
  std::map<int64_t, CodeScope> scopes;
  CodeAnalysis analysis;
};
} // namespace

void CodeAnalyzer::addScope(int64_t nodeId, CodeFunction &root) {
  std::vector<const CodeFunction *> functions =
      library.getReachableFunctions(root);
  CodeScope &scope = scopes[nodeId];
  scope.summary = {countInstructions(library, functions), nodeId};
  scope.functions.insert_range(functions);
  scope.entryAddress = root.address;
  scope.isNested = nodeId >= 0 && result.nodes[nodeId].parent >= 0;
}

/// Returns whether `sample`, which was taken after the node of `scope` started,
/// is in that node. The caller's own code after the node is not.
static bool isInNode(const LocatedSample &sample, const CodeScope &scope) {
  return !sample.function || scope.functions.contains(sample.function) ||
         (!sample.callee.empty() &&
          sample.instruction->target == scope.entryAddress);
}

double CodeAnalyzer::getSecondsPerSample(ArrayRef<CodeScope *> profiled,
                                         bool isProbed) const {
  double seconds = 0, sampleCount = 0;
  for (const CodeScope *scope : profiled) {
    int64_t id = scope->summary.nodeId;
    // The function's time is that of the uninstrumented harness, less the
    // time for which it was preempted.
    std::optional<double> median = id < 0 ? summarize(result.onCpuTimes).median
                                          : result.nodes[id].time.median;
    if ((id >= 0) != isProbed || !median)
      continue;
    seconds += *median;
    for (const LocatedSample &sample : scope->samples)
      sampleCount += sample.sample->flags & blob::kIsMainThread ? 1 : 0;
  }
  return sampleCount > 0 && !result.machine.isSimulated ? seconds / sampleCount
                                                        : 0;
}

DenseMap<const CodeLoop *, uint64_t>
CodeAnalyzer::countIterations(Profiler &profiler,
                              ArrayRef<CodeScope *> profiled, bool isProbed) {
  DenseMap<const CodeLoop *, uint64_t> iterationCounts;
  std::vector<const CodeLoop *> loops;
  std::vector<PatchSite> sites;
  for (const CodeScope *scope : profiled) {
    const CodeLoop *loop = scope->evidence.loop;
    if (!loop || !iterationCounts.try_emplace(loop).second)
      continue;
    if (auto site = findPatchSite(*loop, library.getDisassembler())) {
      loops.push_back(loop);
      sites.push_back(*site);
    }
  }
  if (sites.empty())
    return iterationCounts;
  Expected<std::vector<uint64_t>> counts =
      profiler.countIterations(isProbed, sites);
  if (!counts) {
    analysis.notes.push_back("the iterations were not counted: " +
                             toString(counts.takeError()));
    return iterationCounts;
  }
  for (auto [loop, count] : zip(loops, *counts))
    iterationCounts[loop] = count;
  return iterationCounts;
}

void CodeAnalyzer::explainScopes(Profiler &profiler, bool isProbed) {
  std::vector<CodeScope *> profiled;
  for (CodeScope &scope : make_second_range(scopes))
    if (scope.isNested == isProbed)
      profiled.push_back(&scope);
  if (profiled.empty())
    return;
  Expected<Profile> profile = profiler.takeProfile(isProbed);
  if (!profile) {
    analysis.notes.push_back("the code was not sampled: " +
                             toString(profile.takeError()));
    return;
  }
  if (!result.machine.isSimulated && !analysis.clockRate)
    analysis.clockRate = profile->clockRate;

  DenseMap<const CodeLoop *, int64_t> loopSampleCounts;
  for (const blob::ProfileSample &sample : profile->samples) {
    LocatedSample located = locateSample(library, sample);
    ++loopSampleCounts[located.loop];
    if (CodeScope &function = scopes[-1]; !isProbed) {
      function.samples.push_back(located);
      // The harness is timed too, but its loop and its calls of the runtime are
      // not the function's.
      if (!function.functions.contains(located.function)) {
        function.samples.back().loop = nullptr;
        if (located.callee.ends_with("_span"))
          function.samples.back().callee = "";
      }
    }
    auto node = scopes.find(sample.node);
    if (sample.node >= 0 && node != scopes.end() &&
        node->second.isNested == isProbed && isInNode(located, node->second))
      node->second.samples.push_back(located);
  }
  for (CodeScope *scope : profiled)
    scope->evidence = summarizeSamples(library, scope->samples, scope->summary);

  double cyclesPerSample =
      getSecondsPerSample(profiled, isProbed) * profile->clockRate;
  DenseMap<const CodeLoop *, uint64_t> iterationCounts =
      countIterations(profiler, profiled, isProbed);
  DenseMap<const CodeLoop *, std::optional<LoopModel>> models;
  for (CodeScope *scope : profiled) {
    if (const CodeLoop *loop = scope->evidence.loop) {
      HotLoop &hotLoop = *scope->summary.hotLoop;
      auto [model, isNew] = models.try_emplace(loop);
      if (isNew)
        model->second = modelLoop(*loop, library.getDisassembler());
      hotLoop.model = model->second;
      if (uint64_t count = iterationCounts.lookup(loop))
        hotLoop.iterationCount = static_cast<double>(count);
      // Identical nodes share a loop, so this takes the samples of them all.
      int64_t sampleCount = loopSampleCounts.lookup(loop);
      if (hotLoop.iterationCount && cyclesPerSample > 0 &&
          sampleCount >= kMinMeasuredSampleCount)
        hotLoop.measuredCycles = static_cast<double>(sampleCount) *
                                 cyclesPerSample / *hotLoop.iterationCount;
    }
    if (result.time.median > 0)
      scope->evidence.minToMedianRatio = *result.time.min / *result.time.median;
    diagnoseCode(scope->evidence, scope->summary);
    scope->samples.clear();
  }
}

CodeAnalysis CodeAnalyzer::finish() && {
  for (auto &[id, scope] : scopes)
    (id < 0 ? analysis.function : analysis.nodes.emplace_back()) =
        std::move(scope.summary);
  return std::move(analysis);
}

/// Returns the function that the harness times, whose symbol can differ from
/// the entry's name.
static Expected<CodeFunction &> findEntryFunction(LibraryCode &library,
                                                  const Result &result) {
  CodeFunction *harness = library.findFunction(result.function + ".bench");
  if (!harness)
    return createStringError("the kernel library has no symbol table");
  // The code of a shared library from `--implementation` is out of reach.
  std::string importName = "_mlir_ciface_" + result.function;
  for (const CodeFunction *function : library.getReachableFunctions(*harness))
    for (const bench::Instruction &instruction : function->instructions)
      if (library.getImportName(instruction) == importName)
        return createStringError("it is in another shared library");
  for (CodeFunction *callee : harness->callees)
    if (is_contained({result.function, result.function + ".model", importName},
                     callee->name))
      return *callee;
  return createStringError("the harness does not call @" + result.function);
}

Expected<CodeAnalysis> bench::analyzeMachineCode(StringRef libraryPath,
                                                 const Result &result,
                                                 Profiler *profiler) {
  Expected<std::unique_ptr<LibraryCode>> library =
      LibraryCode::open(libraryPath, result.build.targetCpu);
  if (!library)
    return library.takeError();
  Expected<CodeFunction &> entry = findEntryFunction(**library, result);
  if (!entry)
    return entry.takeError();
  CodeAnalyzer analyzer(**library, result);
  analyzer.addScope(-1, *entry);
  for (const Node &node : result.nodes)
    if (CodeFunction *function = (*library)->findFunction(node.symbol))
      analyzer.addScope(node.id, *function);
  if (profiler) {
    analyzer.explainScopes(*profiler, /*isProbed=*/false);
    // The probed harness of isolated nodes does not run them in place.
    if (!result.areNodesIsolated)
      analyzer.explainScopes(*profiler, /*isProbed=*/true);
  }
  return std::move(analyzer).finish();
}
