//===- DiagnosticHints.cpp - Hints for common errors ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DiagnosticHints.h"

#include "Importer.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Regex.h"

using llvm::StringLiteral;
using llvm::StringRef;

namespace {
struct DiagnosticHint {
  StringLiteral pattern;
  StringLiteral text;
};
} // namespace

static constexpr DiagnosticHint kHints[] = {
    {"Dialect `mhlo'", "this is the MHLO dialect; export the model as "
                       "StableHLO, which bench-opt imports"},
    {"Dialect `onnx'", "this is onnx-mlir's dialect; pass the .onnx file "
                       "instead, which bench-opt imports"},
    {"Dialect `[^']*' not found",
     "MLIR 22 does not have this dialect; lower it with the tool that made it, "
     "or pass its "
     "--load-dialect-plugin and a --pass-pipeline that lowers it"},
    {"'tosa.const(_shape)?' op requires attribute 'values'",
     "this is TOSA from before 1.0, where tosa.const had `value` in place of "
     "`values`; export the model "
     "again with a current tool"},
    {"'tosa\\..*(expected [0-9]+ operands|requires attribute|must be "
     "tosa.shape|operands present)",
     "this may be TOSA from before 1.0: shapes, paddings, shifts and zero "
     "points have since become "
     "operands, and permutations attributes; export the model again with a "
     "current tool"},
    {"expand_shape' (op )?(expected 'output_shape'|requires attribute "
     "'static_output_shape')",
     "this is the syntax of MLIR 18 and older; expand_shape now lists the "
     "result's sizes before the colon, "
     "as in `output_shape [1, 12]`"},
    {"'linalg.init_tensor'", "this is the syntax of MLIR 15 and older; "
                             "linalg.init_tensor became tensor.empty"},
    {"'bufferization.to_memref'",
     "this is the syntax of MLIR 20 and older; bufferization.to_memref became "
     "bufferization.to_buffer"},
    {"'linalg.(batch_)?matmul_transpose_[ab]'",
     "this is the syntax of MLIR 21 and older; write linalg.matmul or "
     "linalg.batch_matmul with `indexing_maps`"},
    {"'linalg.elemwise_(unary|binary)'",
     "this is the syntax of MLIR 20 and older; write linalg.elementwise, or "
     "pass --opt-tool='OLD-MLIR-OPT --linalg-generalize-named-ops'"},
    {"'vector.(splat|extractelement|insertelement)'",
     "this is an older MLIR's op; it became vector.broadcast, vector.extract "
     "or vector.insert"},
    {"op was not bufferized",
     "MLIR 22 cannot convert this op from tensors to buffers; lower it with "
     "--pass-pipeline"},
    {"unknown (attribute|type) code|bytecode version",
     "this bytecode may come from a later MLIR than 22; save the model as "
     "text"},
};

bool bench::mayBeVersionError(StringRef message) {
  return llvm::Regex("expect|custom op|unknown|unregistered|not "
                     "found|invalid|requires attribute|failed to satisfy|must "
                     "be|operands present|bytecode version")
      .match(message.take_front(400));
}

std::string bench::getDiagnosticHint(StringRef message) {
  StringRef dialect =
      message.take_front(400).split("Dialect `").second.split('\'').first;
  if (std::string hint =
          dialect.empty() ? "" : describeMissingConverter(dialect);
      !hint.empty())
    return hint;
  for (const DiagnosticHint &hint : kHints)
    if (llvm::Regex(hint.pattern).match(message.take_front(400)))
      return hint.text.str();
  return "";
}
