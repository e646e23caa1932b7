//===- Compiler.h - Compiles a model to a kernel library --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_COMPILER_COMPILER_H
#define BENCH_COMPILER_COMPILER_H

#include "bench/CodeGen/Options.h"
#include "bench/Frontend/Options.h"
#include "bench/Metadata/LibraryMetadata.h"
#include "bench/Pipelines/Options.h"
#include "bench/Schedule/Knobs.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/raw_ostream.h"

#include <map>
#include <string>
#include <vector>

namespace bench {

/// Selects the output of `compile`, and so the last stage that runs.
enum class Artifact : uint8_t {
  /// Only `CompileResult::inputCases` and `CompileResult::data` are produced.
  Inputs,
  /// Only `CompileResult::metadata`, which lists the nodes, is produced.
  Description,
  /// Only `CompileResult::extracted` is produced.
  Nodes,
  Mlir,
  Llvm,
  Assembly,
  Ptx,
  Object,
  Library,
  /// A directory that holds a library. The driver creates it, not `compile`.
  Bundle
};

/// Specifies one variant. Every field that affects the code must be part of the
/// key of `LibraryCache`.
struct CompileOptions {
  FrontendOptions frontend;
  InputOptions input;
  ScheduleOptions schedule;
  InstrumentOptions instrument;
  TargetOptions target;
  bool useCache = true;
};

struct CompileResult {
  /// The input cases. The first one is also built into the library.
  std::vector<InputCase> inputCases;
  /// Maps an argument index to the user's elements, or to one splat element.
  std::map<unsigned, std::string> data;
  /// Maps a file name to the extracted model of a selected node.
  std::map<std::string, std::string> extracted;
  /// Whether a transform script was applied.
  bool hasScript = false;
  /// The metadata that the code embeds; incomplete for `Artifact::Inputs`.
  LibraryMetadata metadata;
  /// The indices of the arguments that have an `--input-range`.
  std::vector<int64_t> boundedArguments;
  /// The name of each result in the model, or an empty string.
  std::vector<std::string> resultNames;
  /// The names of the library's weight files, which are in its directory.
  std::vector<std::string> weightFiles;
};

/// Serializes every field. `data` is hex-encoded, so clear it if it is unused.
llvm::json::Value toJSON(const CompileResult &result);
bool fromJSON(const llvm::json::Value &value, CompileResult &result,
              llvm::json::Path path);

/// The name of the stage in which the user's script runs.
constexpr llvm::StringLiteral kApplyingSchedule = "applying the schedule";

/// Registers MLIR's pass manager and timing options, such as
/// `--mlir-print-ir-after-all` and `--mlir-timing`, which `compile` applies.
/// Call it before parsing the command line.
void registerCompilerCLOptions();

/// Compiles the model to `artifact`, and writes that to the existing file at
/// `path`. Calls `onStage` with the name of each stage before it starts.
llvm::FailureOr<CompileResult>
compile(const CompileOptions &options, Artifact artifact, llvm::StringRef path,
        llvm::raw_ostream &diagnostics,
        llvm::function_ref<void(llvm::StringRef)> onStage);

/// Returns the names of the model's public functions that have a body.
llvm::FailureOr<std::vector<std::string>>
findPublicFunctions(const CompileOptions &options,
                    llvm::raw_ostream &diagnostics);

/// Returns the knobs of the script that `compile` would apply.
llvm::FailureOr<std::vector<Knob>> findKnobs(const CompileOptions &options,
                                             llvm::raw_ostream &diagnostics);

/// Returns the text of that script with `options.schedule.params` selected, or
/// an empty string if there is no script.
llvm::FailureOr<std::string> printScript(const CompileOptions &options,
                                         llvm::raw_ostream &diagnostics);

} // namespace bench

#endif // BENCH_COMPILER_COMPILER_H
