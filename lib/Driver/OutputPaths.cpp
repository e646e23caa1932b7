//===- OutputPaths.cpp - Validates the output paths of a command ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OutputPaths.h"

#include "bench/Execution/Bundle.h"
#include "bench/Inputs/Input.h"
#include "bench/Support/OutputFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace bench;

/// A path on the command line, and the option that it is passed as.
using PathUse = std::pair<StringRef, StringRef>;

static std::vector<PathUse> listInputPaths(const DriverOptions &options) {
  std::vector<PathUse> uses{{options.baseline, "--baseline"},
                            {options.baselineSchedule, "--baseline-schedule"}};
  for (StringRef path : options.inputPaths)
    uses.emplace_back(path,
                      options.decodePath.empty() ? "the model" : "--decode");
  uses.emplace_back(options.compile.frontend.implementation,
                    "--implementation");
  if (options.baselineImplementation)
    uses.emplace_back(*options.baselineImplementation,
                      "--baseline-implementation");
  for (StringRef path : options.schedules)
    uses.emplace_back(path, "--schedule");
  for (const NodeSchedule &value : options.compile.schedule.nodeSchedules)
    uses.emplace_back(value.scriptPath, "--node-schedule");
  for (StringRef path : options.compile.schedule.libraries)
    uses.emplace_back(path, "--schedule-library");
  for (StringRef path : options.compile.target.sharedLibs)
    uses.emplace_back(path, "--shared-libs");
  for (StringRef input : options.compile.input.inputs)
    uses.emplace_back(getInputFile(input), "--input");
  for (StringRef output : options.expectedOutputs)
    uses.emplace_back(
        getInputFile(output.contains('=') ? output.split('=').second : output),
        "--expected-output");
  return uses;
}

/// Returns whether `path` is in `directory` and its name matches `namePattern`.
static bool matchesInDirectory(StringRef path, StringRef directory,
                               StringRef namePattern) {
  std::string resolved = resolvePath(path);
  return !directory.empty() &&
         Regex(namePattern).match(sys::path::filename(resolved)) &&
         sys::path::parent_path(resolved) == resolvePath(directory);
}

static Error checkOutputFile(StringRef path, ArrayRef<PathUse> otherUses) {
  std::string resolved = resolvePath(path);
  if (sys::fs::is_directory(resolved))
    return makeOutputError(path, "it is a directory");
  if (std::error_code code = sys::fs::access(sys::path::parent_path(resolved),
                                             sys::fs::AccessMode::Write))
    return makeOutputError(path, code.message());
  for (auto [otherPath, option] : otherUses)
    if (resolvePath(otherPath) == resolved)
      return makeOutputError(path, "it is also passed as " + option);
  return Error::success();
}

Error bench::prepareOutputPaths(const DriverOptions &options) {
  bool isBundle = options.emit == Artifact::Bundle;
  std::vector<PathUse> uses = listInputPaths(options);
  for (auto [path, option] : uses)
    if (matchesInDirectory(path, options.saveOutputsDirectory,
                           "^(result|arg)[0-9]+\\.npy$") ||
        matchesInDirectory(path, options.extractDirectory,
                           "^node[0-9]+-.*\\.mlir$") ||
        (isBundle &&
         matchesInDirectory(path, options.outputPath, kBundleInputPattern)))
      return makeOutputError(path, "it is also passed as " + option +
                                       "; choose another output directory");
  for (auto [path, option] :
       {PathUse(options.outputPath, "-o"), PathUse(options.blobPath, "--blob"),
        PathUse(options.saveSchedulePath, "--save-schedule")}) {
    if (path.empty() || path == "-" || isSpecialFile(path) || isBundle)
      continue;
    if (Error error = checkOutputFile(path, uses))
      return error;
    uses.emplace_back(path, option);
  }

  bool emitsBinary =
      options.emit == Artifact::Object || options.emit == Artifact::Library;
  bool writesBinaryToStdout =
      (emitsBinary && options.outputPath == "-") || options.blobPath == "-";
  if (writesBinaryToStdout && outs().is_displayed())
    return createStringError(
        "not writing binary data to a terminal; name a file");
  for (const std::string &directory :
       {options.saveOutputsDirectory, options.extractDirectory})
    if (!directory.empty())
      if (Error error = createOutputDirectory(directory))
        return error;
  return Error::success();
}
