//===- ValidationOptions.cpp - Comparison and gate options ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ValidationOptions.h"

#include "bench/Frontend/OptTool.h"

#include <cmath>

using namespace llvm;
using namespace bench;

ValidationOptions::ValidationOptions()
    : category("5. Validation"),
      params("param", cl::value_desc("NAME=V,V..."), cl::cat(category),
             cl::desc(
                 "Set a knob of the script; list several values for a sweep")),
      tune(
          "tune", cl::cat(category),
          cl::desc("Search the options of the script's knobs for the fastest")),
      saveSchedule(
          "save-schedule", cl::value_desc("FILE"), cl::cat(category),
          cl::desc("Write the script with the fastest variant's knob values")),
      baseline("baseline", cl::value_desc("FILE"), cl::cat(category),
               cl::desc("Compare with this model, kernel library or blob")),
      baselineSchedule("baseline-schedule", cl::value_desc("FILE|default|none"),
                       cl::cat(category),
                       cl::desc("Compare with the model under this schedule")),
      baselinePassPipeline(
          "baseline-pass-pipeline", cl::value_desc("PASSES"), cl::cat(category),
          cl::desc(
              "Compare with the model after these passes; empty for none")),
      baselineOptTool(
          "baseline-opt-tool", cl::value_desc("COMMAND"), cl::cat(category),
          cl::desc("Compare with the model after this tool; empty for none")),
      baselineImplementation(
          "baseline-implementation", cl::value_desc("FILE"), cl::cat(category),
          cl::desc(
              "Compare with this implementation; empty for the model's own")),
      measureIdentical(
          "measure-identical", cl::cat(category),
          cl::desc("Time variants even if their code and data are identical")),
      expectedOutputs(
          "expected-output", cl::value_desc("NAME=@FILE"), cl::cat(category),
          cl::desc("Check an output against the elements in this file")),
      noCheck("no-check", cl::cat(category),
              cl::desc("Do not compare the outputs")),
      rtol("rtol", cl::value_desc("X"), cl::cat(category),
           cl::desc("The relative tolerance (default: the rounding error)")),
      atol("atol", cl::value_desc("X"), cl::cat(category),
           cl::desc(
               "The absolute tolerance (default: rtol of a typical element)")),
      resolution(
          "resolution", cl::value_desc("PERCENT"), cl::cat(category),
          cl::desc(
              "The largest difference with the verdict `same` (default: 1)")),
      maxSlowdown(
          "max-slowdown", cl::value_desc("PERCENT"), cl::cat(category),
          cl::desc("Fail if the slowdown over the baseline exceeds PERCENT")),
      minSpeedup(
          "min-speedup", cl::value_desc("FACTOR"), cl::cat(category),
          cl::desc("Fail if the speedup over the baseline is below FACTOR")),
      maxAllocs("max-allocs", cl::value_desc("N"), cl::cat(category),
                cl::desc("Fail if a call makes more than N allocations")),
      maxCopies("max-copies", cl::value_desc("N"), cl::cat(category),
                cl::desc("Fail if a call makes more than N buffer copies")),
      maxSpills("max-spills", cl::value_desc("N"), cl::cat(category),
                cl::desc("Fail if the code has more than N register spills")) {}

bool ValidationOptions::appliesToDecode(const cl::Option *option) const {
  return option == &noCheck ||
         is_contained({&baseline, &resolution, &maxSlowdown, &minSpeedup,
                       &maxAllocs, &maxCopies, &maxSpills},
                      option);
}

static Error makeOptionError(const cl::opt<std::string> &option,
                             StringRef expected) {
  return createStringError("--" + option.ArgStr + "=" + option + ": expected " +
                           expected);
}

/// Parses `option` into `result`, if it is set. `unit` may follow the number.
static Error parseNumber(const cl::opt<std::string> &option,
                         std::optional<double> &result, bool mayBeZero,
                         StringRef unit = "") {
  if (!option.getNumOccurrences())
    return Error::success();
  StringRef text = option;
  text.consume_back(unit);
  double value = 0;
  if (text.getAsDouble(value) || !std::isfinite(value) || value < 0 ||
      (value == 0 && !mayBeZero))
    return makeOptionError(option, mayBeZero ? "a number, 0 or more"
                                             : "a number above 0");
  result = value;
  return Error::success();
}

static Error parseCount(const cl::opt<std::string> &option,
                        std::optional<int64_t> &result) {
  if (option.getNumOccurrences() &&
      (StringRef(option).getAsInteger(10, result.emplace()) || result < 0))
    return makeOptionError(option, "a whole number, 0 or more");
  return Error::success();
}

/// Parses one `--param`, and appends it to `params`. A value may be a list, so
/// only commas outside brackets separate values.
static Error parseParam(StringRef text, std::vector<SweepParam> &params) {
  auto [name, valueList] = text.split('=');
  SweepParam param{name.trim().str(), {""}};
  int bracketDepth = 0;
  for (char character : valueList) {
    bracketDepth += int(StringRef("[(<").contains(character)) -
                    int(StringRef("])>").contains(character));
    if (character == ',' && bracketDepth == 0)
      param.values.emplace_back();
    else
      param.values.back() += character;
  }
  auto makeParamError = [&](const Twine &cause) {
    return createStringError("--param=" + text + ": " + cause);
  };
  for (std::string &value : param.values)
    value = StringRef(value).trim().str();
  if (param.name.empty() || is_contained(param.values, ""))
    return makeParamError("expected NAME=VALUE, or NAME=VALUE,VALUE...");
  for (const std::string &value : param.values)
    if (count(param.values, value) > 1)
      return makeParamError(value + " is listed twice");
  if (any_of(params,
             [&](const SweepParam &other) { return other.name == param.name; }))
    return makeParamError("list all the values of " + param.name +
                          " in one --param");
  params.push_back(std::move(param));
  return Error::success();
}

Error ValidationOptions::applyTo(DriverOptions &options) {
  GateThresholds &thresholds = options.thresholds;
  Error error = Error::success();
  auto addError = [&](Error next) {
    error = joinErrors(std::move(error), std::move(next));
  };
  addError(parseNumber(rtol, options.rtol, /*mayBeZero=*/true));
  addError(parseNumber(atol, options.atol, /*mayBeZero=*/true));
  addError(
      parseNumber(resolution, thresholds.resolution, /*mayBeZero=*/false, "%"));
  addError(parseNumber(maxSlowdown, thresholds.maxSlowdown, /*mayBeZero=*/true,
                       "%"));
  addError(
      parseNumber(minSpeedup, thresholds.minSpeedup, /*mayBeZero=*/false, "x"));
  addError(parseCount(maxAllocs, thresholds.maxAllocs));
  addError(parseCount(maxCopies, thresholds.maxCopies));
  addError(parseCount(maxSpills, thresholds.maxSpills));
  for (const std::string &text : params)
    addError(parseParam(text, options.params));
  // An unset shell variable must not disable a comparison.
  for (const StringOption *option :
       {&baseline, &baselineSchedule, &saveSchedule})
    if (option->getNumOccurrences() && option->empty())
      addError(makeOptionError(*option, "a file"));
  if (error)
    return error;
  options.baseline = baseline;
  options.baselineSchedule = baselineSchedule;
  if (baselinePassPipeline.getNumOccurrences())
    options.baselinePassPipeline = baselinePassPipeline;
  if (baselineOptTool.getNumOccurrences())
    if (Error splitError =
            splitCommand(baselineOptTool).moveInto(options.baselineOptTool))
      return createStringError("--baseline-opt-tool: " +
                               toString(std::move(splitError)));
  options.checksOutputs = !noCheck;
  options.expectedOutputs = expectedOutputs;
  options.measuresIdentical = measureIdentical;
  options.tunes = tune;
  options.saveSchedulePath = saveSchedule;
  if (baselineImplementation.getNumOccurrences())
    options.baselineImplementation = baselineImplementation;

  if (options.emit)
    for (const auto &[name, option] : cl::getRegisteredOptions())
      if (option->getNumOccurrences() && name != "param" &&
          is_contained(option->Categories, &category))
        return createStringError(
            "--" + name +
            " does not apply to --emit, --list-nodes or --extract");
  if (noCheck && (options.rtol || options.atol))
    return createStringError("--rtol and --atol do not apply with --no-check");
  if (thresholds.hasSpeedGate() && options.decodePath.empty() &&
      !options.hasBaseline())
    return createStringError(
        "--max-slowdown and --min-speedup require a baseline; pass --baseline "
        "or --baseline-schedule");
  return Error::success();
}
