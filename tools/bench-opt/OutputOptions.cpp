//===- OutputOptions.cpp - Options for reports and artifacts --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OutputOptions.h"

using namespace llvm;
using namespace bench;

OutputOptions::OutputOptions() {
  for (const ReportFormatInfo &info : getReportFormats())
    format.getParser().addLiteralOption(info.name, info.format,
                                        info.description);
}

bool OutputOptions::appliesToDecode(const cl::Option *option) const {
  return option != &emit && option != &blob && option != &extract &&
         option != &stage;
}

Error OutputOptions::applyTo(DriverOptions &options, bool listsNodes) {
  bool hasEmit = emit.getNumOccurrences() > 0;
  int artifactCount = int(hasEmit) + int(listsNodes) + int(!extract.empty());
  if (artifactCount > 1)
    return createStringError(
        "--emit, --list-nodes and --extract are mutually exclusive");
  if (stage != Stage::Default && !hasEmit && extract.empty())
    return createStringError("--stage requires --emit or --extract");
  if (hasEmit && emit != Artifact::Mlir && stage != Stage::Default &&
      (stage != Stage::Instrumented ||
       (emit != Artifact::Llvm && emit != Artifact::Assembly)))
    return createStringError(
        "--stage applies to --emit=mlir and --extract; --emit=llvm and "
        "--emit=asm take only --stage=instrumented");
  if (hasEmit && emit == Artifact::Bundle && path == "-")
    return createStringError("--emit=bundle needs -o DIR");
  if (hasEmit && emit == Artifact::Bundle &&
      !options.compile.target.sharedLibs.empty())
    return createStringError("--emit=bundle does not support --shared-libs");
  if (artifactCount > 0 && (!blob.empty() || !saveOutputs.empty()))
    return createStringError("--blob and --save-outputs do not apply to "
                             "--emit, --list-nodes or --extract");
  if (!groupBy.empty() && (artifactCount > 0 || format == ReportFormat::Tvm ||
                           format == ReportFormat::GBench))
    return createStringError(
        "--group-by does not apply to --emit, --list-nodes, --extract, "
        "--format=gbench or --format=tvm");
  if (listsNodes && format != ReportFormat::Table &&
      format != ReportFormat::Json)
    return createStringError(
        "--list-nodes supports only --format=table and --format=json");
  if (blob == "-" && path == "-")
    return createStringError("--blob=- needs -o FILE for the report");

  if (emit.getNumOccurrences())
    options.emit = emit;
  else if (listsNodes || !extract.empty())
    options.emit = listsNodes ? Artifact::Description : Artifact::Nodes;
  options.extractDirectory = extract;
  options.outputPath = path;
  options.format = format;
  options.table = {columns, sortBy};
  if (top.getNumOccurrences())
    options.table.top = top;
  options.table.groupBy = groupBy;
  options.blobPath = blob;
  options.saveOutputsDirectory = saveOutputs;
  return Error::success();
}
