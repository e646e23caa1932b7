//===- CompileResult.cpp - Serializes a CompileResult ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The result is decomposed with a structured binding, so a new field does not
// compile until it is serialized.
//
//===----------------------------------------------------------------------===//

#include "bench/Compiler/Compiler.h"
#include "llvm/ADT/StringExtras.h"

namespace json = llvm::json;

namespace bench {
json::Value toJSON(const CompileResult &result) {
  const auto &[inputCases, data, extracted, hasScript, metadata,
               boundedArguments, resultNames, weightFiles] = result;
  json::Object hexData;
  for (const auto &[index, elements] : data)
    hexData[std::to_string(index)] = llvm::toHex(elements);
  json::Object models;
  for (const auto &[fileName, text] : extracted)
    models[fileName] = text;
  return json::Object{{"cases", inputCases},
                      {"data", std::move(hexData)},
                      {"extracted", std::move(models)},
                      {"script", hasScript},
                      {"bounded", boundedArguments},
                      {"result_names", resultNames},
                      {"weight_files", weightFiles},
                      {"metadata", metadata}};
}

bool fromJSON(const json::Value &value, CompileResult &result,
              json::Path path) {
  json::ObjectMapper fields(value, path);
  std::map<std::string, std::string> hexData;
  if (!fields || !fields.map("cases", result.inputCases) ||
      !fields.map("data", hexData) ||
      !fields.map("extracted", result.extracted) ||
      !fields.map("bounded", result.boundedArguments) ||
      !fields.map("result_names", result.resultNames) ||
      !fields.map("weight_files", result.weightFiles) ||
      !fields.map("script", result.hasScript) ||
      !fields.map("metadata", result.metadata))
    return false;
  for (const auto &[key, digits] : hexData) {
    unsigned index = 0;
    if (!llvm::to_integer(key, index) ||
        !llvm::tryGetFromHex(digits, result.data[index]))
      return false;
  }
  return true;
}
} // namespace bench
