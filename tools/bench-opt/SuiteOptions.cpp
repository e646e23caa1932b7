//===- SuiteOptions.cpp - Options of suites -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SuiteOptions.h"

#include "bench/Support/Subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <chrono>
#include <format>
#include <sys/utsname.h>

using namespace llvm;
using namespace bench;

SuiteOptions::SuiteOptions(cl::OptionCategory &modelCategory,
                           cl::OptionCategory &outputCategory)
    : splitInputFile("split-input-file", cl::cat(modelCategory),
                     cl::desc("Make a case of each chunk between `// -----`")),
      shard("shard", cl::value_desc("INDEX/COUNT"), cl::cat(modelCategory),
            cl::desc("Run one of COUNT parts of a suite, counting from 1")),
      labels("label", cl::value_desc("KEY=VALUE"), cl::cat(outputCategory),
             cl::desc("Record this in the report, such as revision=1234")) {}

/// Returns the name of the machine that runs the model, without a user name.
static std::string getHostName(StringRef remote) {
  if (!remote.empty()) {
    remote.consume_front("ssh://");
    return remote.substr(remote.rfind('@') + 1).str();
  }
  utsname names = {};
  uname(&names);
  return names.nodename;
}

Error SuiteOptions::applyTo(DriverOptions &options) {
  options.splitsInputFile = splitInputFile;
  if (auto [index, count] = StringRef(shard).split('/');
      shard.getNumOccurrences() &&
      (index.getAsInteger(10, options.shardIndex) ||
       count.getAsInteger(10, options.shardCount) || options.shardIndex < 1 ||
       options.shardIndex > options.shardCount))
    return createStringError(
        "--shard=" + shard +
        ": expected INDEX/COUNT, with INDEX from 1 to COUNT");

  auto now = std::chrono::floor<std::chrono::seconds>(
      std::chrono::system_clock::now());
  RunInfo &info =
      options.runInfo = {BENCH_VERSION, std::format("{:%FT%TZ}", now),
                         getHostName(options.remote)};
  for (StringRef label : labels) {
    auto [key, value] = label.split('=');
    // An empty value is usually an unset shell variable.
    if (key.empty() || value.empty() || !json::isUTF8(label))
      return createStringError("--label=" + label +
                               ": expected KEY=VALUE in UTF-8");
    if (!info.labels.emplace(key, value).second)
      return createStringError("--label=" + label + ": the key " + key +
                               " is given twice");
  }
  if (options.emit && !labels.empty())
    return createStringError(
        "--label does not apply to --emit, --list-nodes or --extract");
  return Error::success();
}

/// The options that a case may set. None of them starts a program, loads a
/// library or writes a file, so a model cannot do so through its comments.
static constexpr StringLiteral kCaseOptions =
    "atol, baseline-schedule, density, dim, dim-samples, entry, "
    "expected-output, fill, flush-cache, input, input-range, instrument-nodes, "
    "keep-state, max-allocs, max-copies, max-slowdown, max-spills, "
    "min-repeat-ms, min-speedup, no-check, node-depth, nodes, number, param, "
    "preproc, repeat, resident, resolution, rtol, schedule, scope, seed, stub, "
    "timeout, warmup";

static StringRef getOptionName(StringRef argument) {
  return argument.consume_front("--") ? argument.split('=').first : "";
}

/// Returns `argument` with its relative path, if any, prefixed by `directory`.
static std::string resolveCasePath(StringRef argument, StringRef directory) {
  StringRef name = getOptionName(argument);
  StringRef path;
  if (name == "input" || name == "expected-output")
    path = argument.split("=@").second;
  else if (name == "schedule" || name == "baseline-schedule")
    path = argument.split('=').second;
  if (directory.empty() || is_contained({"", "default", "none"}, path) ||
      sys::path::is_absolute(path))
    return argument.str();
  return (argument.drop_back(path.size()) + directory + "/" + path).str();
}

static Error parseArguments(ArrayRef<std::string> arguments) {
  std::string messages;
  raw_string_ostream os(messages);
  if (cl::ParseCommandLineOptions(static_cast<int>(arguments.size()),
                                  makeArgv(arguments).data(), "", &os))
    return Error::success();
  return createStringError(messages.empty() ? "the value is invalid"
                                            : StringRef(messages).rtrim());
}

decltype(DriverOptions::applyCaseArguments) bench::makeCaseArgumentParser(
    const DriverOptions &options,
    std::function<Expected<DriverOptions>()> readOptions) {
  return [commandLine =
              std::make_shared<std::vector<std::string>>(options.commandLine),
          hasBaseline = options.hasBaseline(), isTimed = !options.emit,
          checksOutputs = options.checksOutputs,
          readOptions = std::move(readOptions)](
             ArrayRef<std::string> arguments,
             StringRef directory) -> Expected<DriverOptions> {
    bool isComparison =
        hasBaseline || any_of(arguments, [](StringRef argument) {
          return getOptionName(argument) == "baseline-schedule";
        });
    cl::ResetAllOptionOccurrences();
    if (Error error = parseArguments(*commandLine))
      return error;
    for (StringRef argument : arguments) {
      StringRef name = getOptionName(argument);
      cl::Option *option = cl::getRegisteredOptions().lookup(name);
      if (!option || !is_contained(split(kCaseOptions, ", "), name))
        return createStringError(
            "a case cannot set `" + argument +
            "`; expected --NAME or --NAME=VALUE, with one of " + kCaseOptions);
    }

    // The same cases serve commands that compare, check or time nothing.
    auto appliesToCommand = [&](const cl::Option &option) {
      StringRef name = option.ArgStr;
      if (!isTimed && name != "param" &&
          option.Categories.back()->getName().ends_with("Validation"))
        return false;
      if (name == "max-slowdown" || name == "min-speedup")
        return isComparison;
      return checksOutputs ||
             !is_contained({"rtol", "atol", "expected-output"}, name);
    };
    std::vector<std::string> appliedArguments;
    for (StringRef argument : arguments) {
      cl::Option *option =
          cl::getRegisteredOptions().lookup(getOptionName(argument));
      if (!appliesToCommand(*option))
        continue;
      option->reset();
      appliedArguments.push_back(resolveCasePath(argument, directory));
    }
    for (const std::string &argument : appliedArguments)
      if (Error error = parseArguments({commandLine->front(), argument}))
        return createStringError(argument + ": " + toString(std::move(error)));
    return readOptions();
  };
}
