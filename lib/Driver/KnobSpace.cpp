//===- KnobSpace.cpp - The variants that a command can make ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KnobSpace.h"

#include "ReportedError.h"
#include "Variants.h"
#include "bench/Support/Terminal.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <set>

using namespace llvm;
using namespace bench;

/// Prints an error at `location`, which may be empty.
static Error reportKnobError(StringRef location, const Twine &message) {
  printDiagnostic(
      (location + (location.empty() ? "" : ": ") + "error: " + message + "\n")
          .str());
  return make_error<ReportedError>();
}

/// Sorts `values` and returns true if all of them are numbers.
static bool sortIfNumeric(std::vector<std::string> &values) {
  auto parseNumber = [](StringRef text) {
    double number = 0;
    return text.getAsDouble(number) ? NAN : number;
  };
  if (any_of(values,
             [&](StringRef text) { return std::isnan(parseNumber(text)); }))
    return false;
  std::ranges::stable_sort(values, {}, parseNumber);
  return true;
}

Error KnobSpace::addScript(const DriverOptions &options,
                           CompileOptions scriptOptions, ArrayRef<Knob> knobs) {
  std::vector<SweepParam> params = options.params;
  for (const Knob &knob : knobs)
    // A knob without a list of options keeps the script's value.
    if (options.tunes && (knob.options || !knob.selected) &&
        !std::ranges::contains(params, knob.name, &SweepParam::name))
      params.push_back({knob.name, {"all"}});

  Script script{std::move(scriptOptions)};
  std::vector<KnobAxis> axes;
  KnobGrid::Coordinates selected{scripts.size()};
  for (SweepParam &param : params) {
    const Knob *knob = std::ranges::find(knobs, param.name, &Knob::name);
    if (knob == knobs.end())
      continue;
    if (param.values == std::vector<std::string>{"all"})
      param.values = knob->options.value_or(std::vector<std::string>());
    if (param.values.empty())
      return reportKnobError(knob->location,
                             "the knob \"" + knob->name +
                                 "\" has no list of options that all its ops "
                                 "accept\nnote: pass --param=" +
                                 knob->name + "=VALUE,VALUE...");
    axes.push_back(
        {param.values.size(), options.tunes && sortIfNumeric(param.values)});
    if (auto value = llvm::find(param.values, knob->selected);
        value != param.values.end())
      selected.options.push_back(value - param.values.begin());
    script.params.push_back(std::move(param));
  }
  grid.addScript(std::move(axes));
  if (selected.options.size() == script.params.size())
    defaultPoints.push_back(grid.getPoint(selected));
  scripts.push_back(std::move(script));
  return Error::success();
}

Expected<KnobSpace> KnobSpace::create(const DriverOptions &options) {
  KnobSpace space;
  std::vector<Knob> allKnobs;
  std::string diagnostics;
  bool hasInvalidScript = false;
  for (const std::string &schedule : options.schedules) {
    CompileOptions scriptOptions = options.compile;
    scriptOptions.schedule.name = schedule;
    FailureOr<std::vector<Knob>> knobs = std::vector<Knob>();
    if (raw_string_ostream os(diagnostics);
        options.tunes || !options.params.empty())
      knobs = findKnobs(scriptOptions, os);
    // In a sweep, a script that does not parse is a row.
    hasInvalidScript |= failed(knobs);
    if (failed(knobs))
      knobs = std::vector<Knob>();
    append_range(allKnobs, *knobs);
    if (Error error =
            space.addScript(options, std::move(scriptOptions), *knobs))
      return error;
  }

  std::set<std::string> names;
  for (const Knob &knob : allKnobs)
    names.insert(knob.name);
  auto unknown = find_if(options.params, [&](const SweepParam &param) {
    return !names.contains(param.name);
  });
  bool isUnknown = unknown != options.params.end();
  if (!isUnknown && !(options.tunes && names.empty()))
    return space;
  // The knob may be in a script that did not parse.
  printDiagnostic(diagnostics);
  if (hasInvalidScript && names.empty())
    return make_error<ReportedError>();
  std::string location = allKnobs.empty()
                             ? getScriptPath(space.scripts.front().options)
                             : allKnobs.front().location;
  if (!isUnknown)
    return reportKnobError(location,
                           "--tune: no schedule has a transform.tune.knob or "
                           "transform.tune.alternatives");
  return reportKnobError(
      location, "--param=" + unknown->name +
                    ": no schedule has a transform.tune.knob of that name" +
                    (names.empty() ? "" : "\nnote: the knobs are ") +
                    join(names, ", "));
}

CompiledVariant KnobSpace::makeVariant(size_t point) const {
  KnobGrid::Coordinates coordinates = grid.getCoordinates(point);
  const Script &script = scripts[coordinates.script];
  CompiledVariant variant{script.options};
  for (auto [param, option] : zip_equal(script.params, coordinates.options))
    variant.info.params[param.name] = param.values[option];
  variant.options.schedule.params = variant.info.params;
  return variant;
}
