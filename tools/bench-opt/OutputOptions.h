//===- OutputOptions.h - Options for reports and artifacts ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_TOOLS_BENCH_OPT_OUTPUTOPTIONS_H
#define BENCH_TOOLS_BENCH_OPT_OUTPUTOPTIONS_H

#include "bench/Driver/Driver.h"
#include "llvm/Support/CommandLine.h"

namespace bench {

struct OutputOptions {
  OutputOptions();

  /// Returns whether `option`, which is in `category`, applies to `--decode`.
  bool appliesToDecode(const llvm::cl::Option *option) const;
  /// Validates the parsed values, and stores them in `options`. `listsNodes` is
  /// the value of `--list-nodes`.
  llvm::Error applyTo(DriverOptions &options, bool listsNodes);

  llvm::cl::OptionCategory category{"6. Output"};
  llvm::cl::opt<std::string> path{
      "o", llvm::cl::value_desc("FILE"), llvm::cl::init("-"),
      llvm::cl::cat(category),
      llvm::cl::desc("The output file for the report or --emit")};
  llvm::cl::opt<ReportFormat> format{"format", llvm::cl::cat(category),
                                     llvm::cl::desc("The report's format")};
  llvm::cl::opt<std::string> sortBy{
      "sort-by", llvm::cl::value_desc("COLUMN"), llvm::cl::init("time"),
      llvm::cl::cat(category),
      llvm::cl::desc("The column to sort the table by (default: time)")};
  llvm::cl::list<std::string> columns{
      "columns", llvm::cl::value_desc("COLUMN,..."), llvm::cl::CommaSeparated,
      llvm::cl::cat(category), llvm::cl::desc("The table's columns")};
  llvm::cl::opt<unsigned> top{
      "top", llvm::cl::value_desc("N"), llvm::cl::cat(category),
      llvm::cl::desc("The number of nodes in the table; 0 shows all")};
  llvm::cl::opt<std::string> groupBy{
      "group-by", llvm::cl::value_desc("layer[:DEPTH]|shapes|kind|line"),
      llvm::cl::cat(category),
      llvm::cl::desc("Sum the nodes' times in groups")};
  llvm::cl::opt<std::string> blob{
      "blob", llvm::cl::value_desc("FILE"), llvm::cl::cat(category),
      llvm::cl::desc("Write the raw results to this file")};
  llvm::cl::list<std::string> decode{"decode", llvm::cl::value_desc("FILE..."),
                                     llvm::cl::cat(category),
                                     llvm::cl::desc("Report on stored blobs")};
  llvm::cl::opt<std::string> saveOutputs{
      "save-outputs", llvm::cl::value_desc("DIR"), llvm::cl::cat(category),
      llvm::cl::desc("Write the function's outputs as .npy files")};
  llvm::cl::opt<Artifact> emit{
      "emit", llvm::cl::cat(category),
      llvm::cl::desc("Write an artifact instead of timing the model"),
      llvm::cl::values(
          clEnumValN(Artifact::Mlir, "mlir", "the instrumented IR"),
          clEnumValN(Artifact::Llvm, "llvm", "optimized LLVM IR"),
          clEnumValN(Artifact::Assembly, "asm", "assembly"),
          clEnumValN(Artifact::Ptx, "ptx", "the PTX of the GPU kernels"),
          clEnumValN(Artifact::Object, "obj", "a relocatable object"),
          clEnumValN(Artifact::Library, "lib",
                     "the kernel library that bench-run loads"),
          clEnumValN(Artifact::Bundle, "bundle",
                     "a directory that runs on a machine without LLVM"))};
  llvm::cl::opt<std::string> extract{
      "extract", llvm::cl::value_desc("DIR"), llvm::cl::cat(category),
      llvm::cl::desc("Write each node as a separate model, without timing it")};
  llvm::cl::opt<Stage> stage{
      "stage", llvm::cl::cat(category),
      llvm::cl::desc("The IR that --emit=mlir and --extract write"),
      llvm::cl::values(
          clEnumValN(Stage::Source, "source",
                     "ops on tensors, before scheduling"),
          clEnumValN(Stage::Scheduled, "scheduled", "after the schedule"),
          clEnumValN(Stage::Bufferized, "bufferized", "after bufferization"),
          clEnumValN(Stage::Instrumented, "instrumented",
                     "with the timing harness"))};
  llvm::cl::opt<bool> timing{
      "timing", llvm::cl::cat(category),
      llvm::cl::desc("Print the time of each stage of bench-opt")};
};

} // namespace bench

#endif // BENCH_TOOLS_BENCH_OPT_OUTPUTOPTIONS_H
