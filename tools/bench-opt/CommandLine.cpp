//===- CommandLine.cpp - The options of bench-opt -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandLine.h"

#include "DeviceOptions.h"
#include "DiagnosisOptions.h"
#include "OutputOptions.h"
#include "SuiteOptions.h"
#include "ValidationOptions.h"
#include "bench/Frontend/OptTool.h"
#include "bench/Support/Subprocess.h"
#include "bench/Support/Terminal.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cmath>
#include <functional>

using namespace llvm;
using namespace bench;

static constexpr StringLiteral kOverview =
    R"(time an MLIR model, and each node in it

  bench-opt --instrument-nodes model.mlir
  bench-opt --schedule=tiled.mlir --format=json --blob=run.blob model.mlir
  bench-opt --schedule=new.mlir --baseline-schedule=old.mlir --max-slowdown=2 model.mlir
  bench-opt --instrument-nodes --device=cuda --remote=me@server model.mlir
  bench-opt kernels/ --opt-tool=new/my-opt --baseline-opt-tool=old/my-opt --max-slowdown=2
  bench-opt --decode run.blob --format=html -o report.html
)";

namespace {
/// Registers the options with LLVM's parser, and converts their values.
struct CommandLineOptions {
  using StringOption = cl::opt<std::string>;
  using ListOption = cl::list<std::string>;

  cl::OptionCategory modelCategory{"1. Function and node selection"};
  ListOption models{cl::Positional, cl::desc("MODEL|DIRECTORY..."),
                    cl::cat(modelCategory)};
  StringOption entry{
      "entry", cl::value_desc("NAME|GLOB"), cl::cat(modelCategory),
      cl::desc("The function to time (default: the only public one)")};
  cl::opt<bool> instrumentNodes{"instrument-nodes", cl::cat(modelCategory),
                                cl::desc("Also time each node")};
  ListOption nodes{"nodes", cl::value_desc("ID|GLOB|line:N|layer:GLOB,..."),
                   cl::CommaSeparated, cl::cat(modelCategory),
                   cl::desc("Time only these nodes")};
  cl::opt<unsigned> nodeDepth{
      "node-depth", cl::value_desc("N"), cl::init(1), cl::cat(modelCategory),
      cl::desc("Split loops and calls into nodes, N levels deep")};
  cl::opt<bool> isolate{
      "isolate", cl::cat(modelCategory),
      cl::desc("Time each node in isolation, on captured operands")};
  cl::opt<bool> listNodes{"list-nodes", cl::cat(modelCategory),
                          cl::desc("List the nodes without timing them")};
  cl::opt<bool> noRoofline{
      "no-roofline", cl::cat(modelCategory),
      cl::desc("Do not measure the machine's peak FLOP/s and bandwidth")};
  DiagnosisOptions diagnosis{modelCategory};

  cl::OptionCategory compileCategory{"2. Compilation"};
  ListOption schedules{
      "schedule", cl::value_desc("FILE|default|none"), cl::cat(compileCategory),
      cl::desc("The transform script (default: the embedded one, else "
               "`default`); repeat the option for a sweep")};
  ListOption nodeSchedules{"node-schedule", cl::value_desc("SELECTOR=FILE"),
                           cl::cat(compileCategory),
                           cl::desc("Apply a script to the selected ops only")};
  ListOption scheduleLibraries{
      "schedule-library", cl::value_desc("FILE,..."), cl::CommaSeparated,
      cl::cat(compileCategory),
      cl::desc("Files of named sequences that a script may include")};
  StringOption scheduleEntry{
      "schedule-entry", cl::value_desc("NAME"), cl::cat(compileCategory),
      cl::desc("The script's entry point (default: __transform_main)")};
  StringOption cpu{"cpu", cl::value_desc("NAME"), cl::cat(compileCategory),
                   cl::desc("The CPU to compile for (default: the host's)")};
  cl::opt<unsigned> threads{
      "threads", cl::value_desc("N"), cl::init(1), cl::cat(compileCategory),
      cl::desc("Run parallel loops on N pinned threads (default: 1)")};
  cl::opt<bool> noCache{"no-cache", cl::cat(compileCategory),
                        cl::desc("Disable the compilation cache")};
  ListOption sharedLibs{
      "shared-libs", cl::value_desc("FILE,..."), cl::CommaSeparated,
      cl::cat(compileCategory),
      cl::desc("Shared libraries that define the model's external functions")};
  ListOption stubs{"stub", cl::value_desc("FUNCTION,..."), cl::CommaSeparated,
                   cl::cat(compileCategory),
                   cl::desc("Define these external functions as no-ops")};
  ListOption dialectPlugins{"load-dialect-plugin", cl::value_desc("FILE"),
                            cl::cat(compileCategory),
                            cl::desc("Load a dialect plugin, as in mlir-opt")};
  ListOption passPlugins{"load-pass-plugin", cl::value_desc("FILE"),
                         cl::cat(compileCategory),
                         cl::desc("Load a pass plugin, as in mlir-opt")};
  StringOption passPipeline{
      "pass-pipeline", cl::value_desc("PASSES"), cl::cat(compileCategory),
      cl::desc("The pass pipeline to run on the model first")};
  StringOption optTool{"opt-tool", cl::value_desc("COMMAND"),
                       cl::cat(compileCategory),
                       cl::desc("A program like mlir-opt that transforms the "
                                "model before it is parsed")};
  StringOption implementation{
      "implementation", cl::value_desc("FILE"), cl::cat(compileCategory),
      cl::desc("Time this code, which defines _mlir_ciface_ENTRY, in place of "
               "the model's")};

  cl::OptionCategory protocolCategory{"3. Timing protocol and inputs"};
  ListOption inputs{"input", cl::value_desc("NAME=VALUE|@FILE"),
                    cl::cat(protocolCategory),
                    cl::desc("The value of an argument, by position or name; "
                             "@FILE.npz alone sets every argument")};
  ListOption inputRanges{
      "input-range", cl::value_desc("NAME=LOW:HIGH"), cl::cat(protocolCategory),
      cl::desc("The range of an argument's generated elements")};
  cl::opt<double> density{
      "density", cl::value_desc("FRACTION"), cl::cat(protocolCategory),
      cl::desc("The fraction of a sparse argument's elements that are stored")};
  ListOption dims{
      "dim", cl::value_desc("argI.J=V,V..|LO:HI"), cl::cat(protocolCategory),
      cl::desc("A dynamic size; `all` sets every unconstrained one")};
  cl::opt<unsigned> dimSamples{
      "dim-samples", cl::value_desc("N"), cl::init(4),
      cl::cat(protocolCategory),
      cl::desc(
          "The number of shapes to sample for dynamic sizes (default: 4)")};
  StringOption preproc{
      "preproc", cl::value_desc("FUNCTION"), cl::cat(protocolCategory),
      cl::desc("A () -> () function to call, untimed, before each repeat")};
  cl::opt<bool> keepState{
      "keep-state", cl::cat(protocolCategory),
      cl::desc("Do not restore mutable globals between calls")};
  /// One option for each entry of `getProtocolOptions`.
  std::vector<std::unique_ptr<StringOption>> protocolValues;
  StringOption runner{"runner", cl::value_desc("FILE"),
                      cl::cat(protocolCategory), cl::Hidden,
                      cl::desc("The program to use instead of bench-run")};

  DeviceOptions device;
  ValidationOptions validation;

  OutputOptions output;
  SuiteOptions suite{modelCategory, output.category};

  cl::OptionCategory debugCategory{"7. Debugging the pass pipeline"};
#ifndef NDEBUG
  ListOption debugTypes{"debug-only", cl::value_desc("PASS,..."),
                        cl::CommaSeparated, cl::cat(debugCategory),
                        cl::desc("Print the debug log of these passes")};
#endif
  StringOption compileJob{StringRef(kCompileJobOption), cl::ReallyHidden};

  CommandLineOptions();
  Error checkOccurrences();
  Error checkValues();
  Error checkMode();
  Error readProtocol(DriverOptions &options);
  Error readOptTool(DriverOptions &options);
  CompileOptions getCompileOptions();
  Expected<DriverOptions> getDriverOptions(StringRef executablePath);
};
} // namespace

CommandLineOptions::CommandLineOptions() {
  for (const RunOption &option : getProtocolOptions())
    protocolValues.push_back(std::make_unique<StringOption>(
        StringRef(option.name), cl::desc(option.help),
        cl::cat(protocolCategory),
        cl::value_desc(option.valueName ? option.valueName : "true|false"),
        option.valueName ? cl::ValueRequired : cl::ValueOptional));
  registerCompilerCLOptions();
  for (const auto &[name, option] : cl::getRegisteredOptions())
    if (name.starts_with("mlir-print-ir-") || name.starts_with("mlir-timing") ||
        name == "mlir-pass-statistics")
      option->addCategory(debugCategory);
  cl::HideUnrelatedOptions({&modelCategory, &compileCategory, &protocolCategory,
                            &device.category, &validation.category,
                            &output.category, &debugCategory});
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "bench-opt " BENCH_VERSION ", built with LLVM " LLVM_VERSION_STRING
          "\n";
  });
}

Error CommandLineOptions::readProtocol(DriverOptions &options) {
  for (auto [option, value] : zip(getProtocolOptions(), protocolValues)) {
    if (!value->getNumOccurrences())
      continue;
    if (const char *expected =
            option.parse(options.baseRequest, value->c_str()))
      return createStringError("--" + Twine(option.name) +
                               (value->empty() ? "" : "=") + *value +
                               ": expected " + expected);
    options.hasUserBudget |= StringRef(option.name) == "budget-ms";
  }
  if (!inputRanges.empty() &&
      options.baseRequest.protocol.fill != blob::Fill::Random)
    return createStringError("--input-range requires --fill=random");
  options.compile.input.seed = options.baseRequest.protocol.seed;
  return Error::success();
}

Error CommandLineOptions::readOptTool(DriverOptions &options) {
  FrontendOptions &frontend = options.compile.frontend;
  if (Error error = splitCommand(optTool).moveInto(frontend.optTool))
    return createStringError("--opt-tool: " + toString(std::move(error)));
  if (optTool.getNumOccurrences() && frontend.optTool.empty())
    return createStringError(
        "--opt-tool: the value is empty; expected COMMAND");
  frontend.optToolTimeoutSeconds = static_cast<unsigned>(std::min<double>(
      std::ceil(options.baseRequest.protocol.timeoutSeconds), INT32_MAX));
  return Error::success();
}

static bool isProtocolOption(StringRef name) {
  return any_of(getProtocolOptions(),
                [&](const RunOption &option) { return name == option.name; });
}

static std::string formatOptionName(StringRef name) {
  return (name.size() == 1 ? "-" : "--") + name.str();
}

/// Rejects a second value for a single-valued option, which would replace the
/// first. Protocol options are exempt, so that a command can override the
/// defaults of a wrapper script, and so are flags.
Error CommandLineOptions::checkOccurrences() {
  for (const auto &[name, option] : cl::getRegisteredOptions())
    if (option->getNumOccurrences() > 1 &&
        option->getNumOccurrencesFlag() == cl::Optional &&
        option->getValueExpectedFlag() == cl::ValueRequired &&
        !isProtocolOption(name))
      return createStringError(formatOptionName(name) +
                               " takes one value, but is given " +
                               Twine(option->getNumOccurrences()) + " times");
  return Error::success();
}

/// Rejects malformed values. An empty path, usually an unset shell variable,
/// would otherwise select the option's default.
Error CommandLineOptions::checkValues() {
  auto makeEmptyPathError = [](const cl::Option &option) {
    return createStringError(formatOptionName(option.ArgStr) +
                             ": the value is empty; expected " +
                             option.ValueStr);
  };
  for (const StringOption *option :
       {&output.path, &output.blob, &output.saveOutputs, &output.extract,
        &runner, &implementation, &scheduleEntry, &output.groupBy})
    if (option->getNumOccurrences() && option->empty())
      return makeEmptyPathError(*option);
  for (const ListOption &option :
       {std::cref(schedules), std::cref(sharedLibs), std::cref(dialectPlugins),
        std::cref(passPlugins), std::cref(nodeSchedules),
        std::cref(scheduleLibraries), std::cref(output.decode)})
    if (any_of(option, std::mem_fn(&std::string::empty)))
      return makeEmptyPathError(option);
  for (const cl::opt<unsigned> *option : {&dimSamples, &threads, &nodeDepth})
    if (*option == 0)
      return createStringError(formatOptionName(option->ArgStr) +
                               " must be at least 1; got 0");
  if (density.getNumOccurrences() &&
      (std::isnan(density.getValue()) || density <= 0 || density > 1))
    return createStringError("--density must be above 0 and at most 1; got %g",
                             density.getValue());
  return Error::success();
}

/// Rejects the options that the selected mode would silently ignore.
Error CommandLineOptions::checkMode() {
  if (output.decode.empty() && (models.empty() || is_contained(models, "")))
    return createStringError("expected a model or --decode; see --help");
  // The positional arguments after `--decode FILE` are more blobs.
  if (!output.decode.empty() && !models.empty() &&
      models.getPosition(0) < output.decode.getPosition(0))
    return createStringError("a model and --decode are mutually exclusive");
  auto appliesToDecode = [&](const cl::Option *option) {
    if (is_contained(option->Categories, &output.category))
      return output.appliesToDecode(option);
    return option == &instrumentNodes || option == &diagnosis.explain ||
           validation.appliesToDecode(option);
  };
  for (const auto &[name, option] : cl::getRegisteredOptions())
    if (!output.decode.empty() && option->getNumOccurrences() &&
        !appliesToDecode(option))
      return createStringError("--" + name + " does not apply to --decode");

  for (StringRef value : nodeSchedules)
    if (auto [selector, path] = value.split('=');
        selector.empty() || path.empty())
      return createStringError("--node-schedule=" + value +
                               ": expected SELECTOR=FILE, as in "
                               "line:31=tile.mlir");
  if (!nodeSchedules.empty() && !implementation.empty())
    return createStringError(
        "--node-schedule cannot be combined with --implementation");
  return Error::success();
}

static std::string stripSymbolPrefix(StringRef symbol) {
  return symbol.ltrim('@').str();
}

CompileOptions CommandLineOptions::getCompileOptions() {
  CompileOptions options;
  FrontendOptions &frontend = options.frontend;
  if (output.decode.empty() && !models.empty())
    frontend.model = models.front();
  frontend.entry = stripSymbolPrefix(entry);
  transform(stubs, std::back_inserter(frontend.stubs), stripSymbolPrefix);
  frontend.dialectPlugins = dialectPlugins;
  frontend.passPlugins = passPlugins;
  frontend.passPipeline = passPipeline;
  frontend.implementation = implementation;

  options.input.inputs = inputs;
  options.input.ranges = inputRanges;
  options.input.dims = dims;
  options.input.dimSamples = dimSamples;
  options.input.density = density;
  options.schedule.threads = threads;
  for (StringRef value : nodeSchedules) {
    auto [selectors, path] = value.split('=');
    options.schedule.nodeSchedules.emplace_back(selectors.str(), path.str());
  }
  options.schedule.libraries = scheduleLibraries;
  options.schedule.entryPoint = stripSymbolPrefix(scheduleEntry);

  InstrumentOptions &instrument = options.instrument;
  instrument.preproc = stripSymbolPrefix(preproc);
  instrument.keepsState = keepState;
  instrument.isolate = isolate || !output.extract.empty();
  instrument.instrumentNodes =
      instrumentNodes || !nodes.empty() || nodeDepth.getNumOccurrences() ||
      instrument.isolate || listNodes || !output.groupBy.empty();
  instrument.nodes = nodes;
  instrument.nodeDepth = nodeDepth;
  instrument.stage = output.stage;

  options.target.spec.cpu = cpu;
  options.target.sharedLibs = sharedLibs;
  options.target.runner = runner;
  options.useCache = !noCache;
  return options;
}

Expected<DriverOptions>
CommandLineOptions::getDriverOptions(StringRef executablePath) {
  DriverOptions options{.compile = getCompileOptions()};
  options.schedules = schedules;
  if (schedules.empty())
    options.schedules.emplace_back();
  options.hasUserRunner = !runner.empty();
  if (!options.hasUserRunner)
    options.compile.target.runner =
        (sys::path::parent_path(executablePath) + "/bench-run").str();
  options.hasRoofline = !noRoofline;

  options.inputPaths = output.decode;
  append_range(options.inputPaths, models);
  if (!output.decode.empty())
    options.decodePath = output.decode.front();

  if (Error error = checkOccurrences())
    return error;
  if (Error error = checkValues())
    return error;
  if (Error error = checkMode())
    return error;
  if (Error error = output.applyTo(options, listNodes))
    return error;
  if (Error error = readProtocol(options))
    return error;
  if (Error error = readOptTool(options))
    return error;
  if (Error error = device.applyTo(options))
    return error;
  if (Error error = validation.applyTo(options))
    return error;
  if (Error error = suite.applyTo(options))
    return error;
  if (Error error = diagnosis.applyTo(options))
    return error;
  if (Error error = checkTableOptions(options.table))
    return error;
  return options;
}

std::optional<ToolOptions> bench::parseCommandLine(int argc, char **argv) {
  // LLVM has options with the same names: one for ThinLTO, which never runs
  // here, and one only if it was built with assertions.
  for (StringRef name : {"threads", "debug-only"})
    if (cl::Option *conflict = cl::getRegisteredOptions().lookup(name))
      conflict->removeArgument();
  static CommandLineOptions parsed;
  // Response files are expanded first, because a child process of a sweep could
  // not read one from a pipe again.
  BumpPtrAllocator allocator;
  SmallVector<const char *> arguments(argv, argv + argc);
  Error error = cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
                    .expandResponseFiles(arguments);
  if (!error &&
      !cl::ParseCommandLineOptions(static_cast<int>(arguments.size()),
                                   arguments.data(), kOverview, &errs()))
    return std::nullopt;

#ifndef NDEBUG
  DebugFlag = !parsed.debugTypes.empty();
  setCurrentDebugTypes(makeArgv(parsed.debugTypes).data(),
                       parsed.debugTypes.size());
#endif
  ToolOptions options{.compileJobPath = parsed.compileJob,
                      .printsStageTimes = parsed.output.timing};
  std::string executablePath = sys::fs::getMainExecutable(
      argv[0], reinterpret_cast<void *>(&parseCommandLine));
  if (!error)
    error = parsed.getDriverOptions(executablePath).moveInto(options.driver);
  if (error) {
    printDiagnostic("error: " + toString(std::move(error)) + "\n");
    return std::nullopt;
  }
  options.driver.commandLine.assign(arguments.begin(), arguments.end());
  options.driver.commandLine.front() = executablePath;
  options.driver.applyCaseArguments =
      makeCaseArgumentParser(options.driver, [executablePath] {
        return parsed.getDriverOptions(executablePath);
      });
  return options;
}
