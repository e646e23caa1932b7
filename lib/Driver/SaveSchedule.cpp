//===- SaveSchedule.cpp - Writes the winner's script ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SaveSchedule.h"

#include "bench/Comparison/ComparisonAnalysis.h"
#include "bench/Results/BlobReader.h"
#include "bench/Support/OutputFile.h"

#include <set>

using namespace llvm;
using namespace bench;

static Error makeSaveError(const Twine &cause) {
  return createStringError("--save-schedule: " + cause);
}

/// Returns options that apply only the script to save: the one of `schedule`,
/// or the one `--node-schedule` that has knobs.
static Expected<CompileOptions> selectSavedScript(CompileOptions options,
                                                  const std::string &schedule) {
  std::set<std::string> paths;
  if (!is_contained({"", "default", "none"}, schedule))
    paths.insert(schedule);
  for (const NodeSchedule &nodeSchedule :
       std::exchange(options.schedule.nodeSchedules, {}))
    paths.insert(nodeSchedule.scriptPath);
  if (paths.size() > 1)
    std::erase_if(paths, [&](const std::string &path) {
      options.schedule.name = path;
      FailureOr<std::vector<Knob>> knobs = findKnobs(options, nulls());
      return succeeded(knobs) && knobs->empty() && paths.size() > 1;
    });
  if (paths.size() > 1)
    return makeSaveError("several scripts have knobs, but it "
                         "writes one script; tune them one at a time");
  options.schedule.name = paths.empty() ? schedule : *paths.begin();
  return options;
}

Error bench::checkScheduleCanBeSaved(const DriverOptions &options) {
  if (options.saveSchedulePath.empty())
    return Error::success();
  if (options.saveSchedulePath == "-" && options.outputPath == "-")
    return makeSaveError("the report is on standard output too; pass -o FILE");
  for (const std::string &schedule : options.schedules) {
    Expected<CompileOptions> script =
        selectSavedScript(options.compile, schedule);
    if (!script)
      return script.takeError();
    // Compiling reports a script that does not parse.
    FailureOr<std::string> text = printScript(*script, nulls());
    if (failed(text) || !text->empty())
      return Error::success();
  }
  return makeSaveError("there is no transform script; pass --schedule=FILE");
}

static const Result *findSavedResult(const AnalyzedResults &results) {
  ArrayRef<ComparisonGroup> groups = results.summary.groups;
  if (!groups.empty() && groups.front().isSweep())
    return groups.front().winner ? &results.results[*groups.front().winner]
                                 : nullptr;
  bool hasFailed = any_of(results.results, [](const Result &result) {
    return !result.validation.variant.isBaseline &&
           result.getStatus() != Status::Ok;
  });
  return hasFailed || results.results.empty() ? nullptr
                                              : &results.results.back();
}

Error bench::saveSchedule(const DriverOptions &options, StringRef blob) {
  if (options.saveSchedulePath.empty())
    return Error::success();
  AnalyzedResults results = analyzeComparisons(cantFail(readBlob(blob)));
  const Result *winner = findSavedResult(results);
  if (!winner)
    return makeSaveError("no variant ran correctly, so nothing is written");
  // The name of an embedded script is empty.
  std::string schedule;
  for (const std::string &name : options.schedules)
    if (options.schedules.size() == 1 ||
        json::fixUTF8(name) == winner->build.schedule)
      schedule = name;
  Expected<CompileOptions> script =
      selectSavedScript(options.compile, schedule);
  if (!script)
    return script.takeError();
  script->schedule.params = winner->validation.variant.params;
  std::string diagnostics;
  raw_string_ostream os(diagnostics);
  FailureOr<std::string> text = printScript(*script, os);
  if (failed(text))
    return makeSaveError("cannot read the script again:\n" +
                         StringRef(diagnostics).rtrim());
  if (text->empty())
    return makeSaveError("the fastest variant is the schedule `" +
                         winner->build.schedule + "`, which has no script");
  return writeOutputFile(options.saveSchedulePath, *text);
}
