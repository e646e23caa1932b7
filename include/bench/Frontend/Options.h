//===- Options.h - Options for the model and its inputs ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_FRONTEND_OPTIONS_H
#define BENCH_FRONTEND_OPTIONS_H

#include "bench/Support/SourceManager.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace bench {

/// Selects the model and controls how it is loaded.
struct FrontendOptions {
  /// The path of the model, or `-` for standard input.
  std::string model;
  /// The name of the entry function, or empty to infer it.
  std::string entry;
  /// The declarations to define as functions that return zeros.
  std::vector<std::string> stubs;
  std::vector<std::string> dialectPlugins;
  std::vector<std::string> passPlugins;
  /// The textual pipeline that runs on the model before any other pass.
  std::string passPipeline;
  /// The words of the command that transforms the model before it is parsed.
  /// If there are none, the model is parsed directly.
  std::vector<std::string> optTool;
  /// The time limit of `optTool`, or 0 for none.
  unsigned optToolTimeoutSeconds = 0;
  /// The path of code that defines `_mlir_ciface_ENTRY` and replaces the entry
  /// function's body, or empty to compile the model.
  std::string implementation;
  /// Reads the model and the script. Copies of these options share it.
  std::shared_ptr<SourceManager> sources = std::make_shared<SourceManager>();
};

/// Controls the shapes and values of the entry function's arguments.
struct InputOptions {
  /// The unparsed values of `--input`, `--input-range`, `--dim` and
  /// `--resident`.
  std::vector<std::string> inputs;
  std::vector<std::string> ranges;
  std::vector<std::string> dims;
  std::vector<std::string> resident;
  unsigned dimSamples = 1;
  uint64_t seed = 0;
  /// The fraction of a sparse argument's elements that are stored, or 0 for the
  /// default.
  double density = 0;
  /// The maximum size in bytes of the arguments, and of the constants.
  uint64_t memoryLimit = UINT64_MAX;
};

} // namespace bench

#endif // BENCH_FRONTEND_OPTIONS_H
