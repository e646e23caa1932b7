//===- SuiteCases.cpp - The options of each case --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SuiteCases.h"

#include "CaseSources.h"
#include "OutputPaths.h"
#include "Variants.h"
#include "bench/Support/Cache.h"
#include "bench/Support/Terminal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace llvm;
using namespace bench;

/// Limits the alternatives that the braces of a pattern expand to.
static constexpr size_t kMaxSubPatternCount = 1024;

static bool isEntryPattern(StringRef entry) {
  return entry.find_first_of("*?[{") != StringRef::npos;
}

bool bench::isSuiteCommand(const DriverOptions &options) {
  return options.inputPaths.size() > 1 || options.splitsInputFile ||
         options.shardCount > 0 ||
         isEntryPattern(options.compile.frontend.entry) ||
         sys::fs::is_directory(options.compile.frontend.model) ||
         sys::fs::is_directory(options.baseline);
}

/// Returns the options of the model at `path`, whose comment has `arguments`.
static Expected<DriverOptions> getCaseOptions(const DriverOptions &options,
                                              StringRef path,
                                              ArrayRef<std::string> arguments) {
  DriverOptions caseOptions = options;
  if (!arguments.empty()) {
    if (Error error =
            options.applyCaseArguments(arguments, sys::path::parent_path(path))
                .moveInto(caseOptions))
      return createStringError(path +
                               ": BENCH-OPT: " + toString(std::move(error)));
    caseOptions.hasCaseArguments = true;
    // A case can set none of these, and the driver has completed them.
    caseOptions.compile.target = options.compile.target;
    caseOptions.compile.input.memoryLimit = options.compile.input.memoryLimit;
    caseOptions.compile.frontend.sources = options.compile.frontend.sources;
    caseOptions.inputPaths = options.inputPaths;
    caseOptions.commandLine = options.commandLine;
    caseOptions.runInfo = options.runInfo;
  }
  caseOptions.compile.frontend.model = path;
  return caseOptions;
}

Expected<DriverOptions> bench::applyModelComment(const DriverOptions &options) {
  const std::string &path = options.compile.frontend.model;
  // The compiler reports a file that cannot be read.
  auto file = options.compile.frontend.sources->read(path);
  Expected<CaseComment> comment =
      parseCaseComment(path, file ? (*file)->getBuffer() : "");
  if (!comment)
    return createStringError(path +
                             ": BENCH-OPT: " + toString(comment.takeError()));
  for (StringRef argument : comment->arguments) {
    StringRef name = argument.split('=').first;
    if (any_of(options.commandLine, [&](StringRef given) {
          return given != argument && given.split('=').first == name;
        }))
      printDiagnostic("warning: " + path + " sets " + argument +
                      ", which replaces the command's " + name + "\n");
  }
  return getCaseOptions(options, path, comment->arguments);
}

namespace {
struct ListedCase {
  CaseSource source;
  CaseCommand command;
};

class CaseLister {
public:
  explicit CaseLister(const DriverOptions &options)
      : options(options), sources(*options.compile.frontend.sources) {}

  Error findCases();
  /// Sets each case's baseline to its counterpart in `options.baseline`.
  Error matchBaselines();
  /// Replaces each case whose entry is a pattern by one for each match.
  Error expandEntryPatterns(CompilePool &pool);
  Expected<std::vector<CaseCommand>> selectShard();

private:
  Expected<std::vector<std::string>> getCaseNames() const;

  const DriverOptions &options;
  SourceManager &sources;
  std::vector<ListedCase> cases;
};
} // namespace

/// Makes the case with `options` read only the chunk of `source`, if it is one.
static void selectChunk(DriverOptions &options, const CaseSource &source) {
  if (source.chunkNumber)
    options.compile.frontend.sources->addStream(
        source.path, MemoryBuffer::getMemBufferCopy(
                         source.getChunkText(),
                         source.path == "-" ? "<stdin>" : source.path));
}

Error CaseLister::findCases() {
  Expected<std::vector<CaseSource>> caseSources =
      findCaseSources(sources, options.inputPaths, {options.splitsInputFile});
  if (!caseSources)
    return caseSources.takeError();
  DriverOptions common = options;
  common.inputPaths.clear();
  for (const CaseSource &source : *caseSources)
    if (source.chunkNumber <= 1)
      common.inputPaths.push_back(source.path);
  if (Error error = prepareOutputPaths(common))
    return error;
  // Each case would otherwise have a copy of all the paths.
  common.inputPaths = {};
  common.commandLine = {};

  for (CaseSource &source : *caseSources) {
    CaseCommand command{.options = common, .error = source.error};
    if (Error error =
            getCaseOptions(common, source.path, source.comment.arguments)
                .moveInto(command.options))
      command.error = toString(std::move(error));
    command.suiteCase.hasOwnGates =
        command.options.thresholds != options.thresholds;
    FrontendOptions &frontend = command.options.compile.frontend;
    frontend.model = source.path;
    frontend.sources = std::make_shared<SourceManager>();
    for (const auto &[path, buffer] : sources.getStreams())
      if (buffer)
        frontend.sources->addStream(
            path, MemoryBuffer::getMemBuffer(buffer->getMemBufferRef()));
    selectChunk(command.options, source);
    cases.push_back({std::move(source), std::move(command)});
  }
  return Error::success();
}

Expected<std::vector<std::string>> CaseLister::getCaseNames() const {
  std::vector<const CaseSource *> caseSources;
  caseSources.reserve(cases.size());
  for (const ListedCase &listed : cases)
    caseSources.push_back(&listed.source);
  return nameCases(caseSources);
}

Error CaseLister::matchBaselines() {
  auto isDirectory = [](StringRef path) { return sys::fs::is_directory(path); };
  bool isOneFile = !isDirectory(options.baseline);
  if (isOneFile && cases.front().source.path != cases.back().source.path)
    return createStringError(
        "--baseline=" + options.baseline +
        ": a suite of several files needs a directory or a blob");
  Expected<std::vector<CaseSource>> baselines =
      findCaseSources(sources, options.baseline,
                      {options.splitsInputFile, /*includesLibraries=*/true});
  if (!baselines)
    return createStringError("--baseline: " + toString(baselines.takeError()));
  // Two files are counterparts whatever their names are.
  auto unnamed = find_if(cases, [](const ListedCase &listed) {
    return listed.source.comment.name.empty();
  });
  for (CaseSource &baseline : *baselines)
    if (isOneFile && baseline.comment.name.empty() && unnamed != cases.end())
      baseline.stem = unnamed->source.stem;
  auto baselineNames = nameCases(
      to_vector_of<const CaseSource *>(make_pointer_range(*baselines)));
  if (!baselineNames)
    return baselineNames.takeError();
  Expected<std::vector<std::string>> names = getCaseNames();
  if (!names)
    return names.takeError();

  std::map<std::string, const CaseSource *> unmatched;
  for (auto [name, baseline] : zip(*baselineNames, *baselines))
    unmatched[name] = &baseline;
  for (auto [name, listed] : zip(*names, cases)) {
    auto match = unmatched.extract(name);
    CaseCommand &command = listed.command;
    if (!command.error.empty())
      continue;
    if (!match) {
      command.error =
          "the baseline '" + options.baseline + "' has no case '" + name + "'";
      continue;
    }
    command.options.baseline = match.mapped()->path;
    selectChunk(command.options, *match.mapped());
  }
  if (!unmatched.empty() &&
      (isOneFile || all_of(options.inputPaths, isDirectory)))
    printDiagnostic("warning: only the baseline has the cases " +
                    join(make_first_range(unmatched), ", ") + "\n");
  return Error::success();
}

static bool needsFunctionList(const CaseCommand &command) {
  return command.error.empty() &&
         isEntryPattern(command.options.compile.frontend.entry);
}

Error CaseLister::expandEntryPatterns(CompilePool &pool) {
  std::deque<CompiledVariant> models, baselines;
  for (const ListedCase &listed : cases) {
    if (!needsFunctionList(listed.command))
      continue;
    models.push_back({listed.command.options.compile});
    // This runs the baseline's tool once, instead of once for each function.
    if (options.baselineOptTool)
      baselines.push_back(
          makeBaseline(listed.command.options, BaselineKind::Model));
  }
  auto variants = to_vector(make_pointer_range(models));
  append_range(variants, make_pointer_range(baselines));
  auto functionLists = pool.listFunctions(variants);
  if (!functionLists)
    return functionLists.takeError();

  size_t modelIndex = 0;
  for (ListedCase &listed : std::exchange(cases, {})) {
    std::string entry = listed.command.options.compile.frontend.entry;
    if (!needsFunctionList(listed.command)) {
      if (!entry.empty() && !isEntryPattern(entry) &&
          listed.source.comment.name.empty())
        listed.source.function = entry;
      cases.push_back(std::move(listed));
      continue;
    }
    auto pattern = GlobPattern::create(entry, kMaxSubPatternCount);
    if (!pattern)
      return createStringError("--entry=" + entry + ": " +
                               toString(pattern.takeError()));
    const CompiledVariant &model = models[modelIndex];
    printDiagnostic(model.diagnostics);
    size_t previousCount = cases.size();
    for (const std::string &function : (*functionLists)[modelIndex++]) {
      if (!pattern->match(function))
        continue;
      ListedCase &match = cases.emplace_back(listed);
      match.source.function = function;
      match.command.options.compile.frontend.entry = function;
    }
    // The command's pattern is a filter, but a case's own must match.
    if (!model.isPending())
      listed.command.error = model.getFailureMessage();
    else if (cases.size() == previousCount &&
             entry != options.compile.frontend.entry)
      listed.command.error = "no public function matches --entry=" + entry;
    if (!listed.command.error.empty())
      cases.push_back(std::move(listed));
  }
  if (cases.empty())
    return createStringError(
        "no public function in '" + join(options.inputPaths, "', '") +
        "' matches --entry=" + options.compile.frontend.entry);
  return Error::success();
}

Expected<std::vector<CaseCommand>> CaseLister::selectShard() {
  Expected<std::vector<std::string>> names = getCaseNames();
  if (!names)
    return names.takeError();
  // Sort by name, so that no shard depends on the order of the arguments.
  std::map<std::string, ListedCase *> sortedCases;
  for (auto [name, listed] : zip(*names, cases))
    sortedCases[name] = &listed;
  std::string identities;
  for (const auto &[name, listed] : sortedCases)
    identities += computeHash(name) + listed->source.sourceHash;
  std::string suiteHash = computeHash(identities);

  std::vector<CaseCommand> commands;
  for (auto [index, entry] : enumerate(sortedCases)) {
    SuiteCase &suiteCase = entry.second->command.suiteCase;
    suiteCase.name = entry.first;
    suiteCase.index = static_cast<int64_t>(index);
    suiteCase.caseCount = std::ssize(cases);
    suiteCase.shardCount = std::max(options.shardCount, 1U);
    suiteCase.suiteHash = suiteHash;
    if (suiteCase.getShardIndex() == options.shardIndex)
      commands.push_back(std::move(entry.second->command));
  }
  if (commands.empty())
    return createStringError("shard %u/%u has no cases, because the suite has "
                             "only %zu",
                             options.shardIndex, options.shardCount,
                             cases.size());
  return commands;
}

Expected<std::vector<CaseCommand>>
bench::listSuiteCases(const DriverOptions &options, bool hasStoredBaseline,
                      CompilePool &pool) {
  CaseLister lister(options);
  if (Error error = lister.findCases())
    return error;
  if (!options.baseline.empty() && !hasStoredBaseline)
    if (Error error = lister.matchBaselines())
      return error;
  if (Error error = lister.expandEntryPatterns(pool))
    return error;
  return lister.selectShard();
}
