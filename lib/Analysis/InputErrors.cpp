//===- InputErrors.cpp - Explains why there are no valid inputs -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CaseGenerator.h"
#include "bench/Dialect/Bench.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace bench;

bool bench::isSparse(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  Attribute encoding = tensor ? tensor.getEncoding() : nullptr;
  return encoding && encoding.getDialect().getNamespace() == "sparse_tensor";
}

/// Reports the first sparse tensor among `types`, each of which is a `role`.
static LogicalResult checkTypesAreDense(Location location, TypeRange types,
                                        StringRef role) {
  for (auto [index, type] : llvm::enumerate(types)) {
    if (isSparse(type))
      return emitError(location)
             << role << " " << index
             << " is a sparse tensor that the sparsifier has not lowered, so "
                "dense code would be timed: "
             << type;
  }
  return success();
}

LogicalResult bench::checkTensorsAreDense(Operation *root) {
  WalkResult walk = root->walk([](Operation *op) -> WalkResult {
    return checkTypesAreDense(op->getLoc(), op->getResultTypes(), "result");
  });
  return failure(walk.wasInterrupted());
}

LogicalResult InputCaseGenerator::checkArgumentTypes() {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isUnranked(type))
      return emitError(function.getLoc())
             << "cannot make arg" << index << " of @" << function.getName()
             << ": " << type
             << " gives neither its rank nor its sizes; give it a ranked type, "
                "or call the function from one that has";
  if (options.allowsSparseArguments)
    return success();
  return checkTypesAreDense(function.getLoc(), function.getArgumentTypes(),
                            "argument");
}

LogicalResult InputCaseGenerator::reportViolation(const Violation &violation) {
  InFlightDiagnostic error = emitError(violation.op->getLoc());
  for (const VariableClass &variableClass : solver.variableClasses)
    if (variableClass.kind == VariableClass::Data &&
        hasMemberIn(variableClass, violation.sources))
      return error << "the elements of "
                   << getVariableName(variableClass.members.front())
                   << " are out of range: " << violation.message;
  bool involvesGeneratedValue = llvm::any_of(
      solver.variableClasses, [&](const VariableClass &variableClass) {
        return variableClass.isUnconstrained &&
               hasMemberIn(variableClass, violation.sources);
      });
  error << (involvesGeneratedValue ? "cannot find valid inputs: with "
                                   : "the sizes contradict each other: with ");
  llvm::interleaveComma(violation.sources.set_bits(), error, [&](int index) {
    error << getVariableName(index) << "=" << solver.variables[index].low;
  });
  error << ", " << violation.message;
  if (involvesGeneratedValue && solver.hasReachedWorkLimit())
    error << "; the search stopped at its work limit";
  if (involvesGeneratedValue)
    error.attachNote(UnknownLoc::get(function.getContext()))
        << "set sizes with --dim, and integers with --input";
  return error;
}

LogicalResult InputCaseGenerator::checkRangesAreInferred() {
  bool hasDynamicSizes =
      llvm::any_of(solver.variables,
                   [](const Variable &variable) { return variable.dim >= 0; });
  for (const VariableClass &variableClass : solver.variableClasses) {
    int first = variableClass.members.front();
    // A scalar size is sampled like the dynamic sizes, if there are any.
    if (!variableClass.isUnconstrained ||
        (variableClass.kind == VariableClass::Size && hasDynamicSizes) ||
        !hasMemberIn(variableClass, solver.runResult.uncheckedVars))
      continue;
    InFlightDiagnostic error =
        emitError(function.getLoc())
        << "cannot derive valid values for " << getVariableName(first)
        << ": it is used as an index or a divisor through ops that range "
           "analysis does not support";
    error.attachNote(UnknownLoc::get(function.getContext()))
        << "pass --input=" << getVariableName(first)
        << "=VALUE or --input=" << getVariableName(first) << "=@FILE";
    return error;
  }
  return success();
}

LogicalResult InputCaseGenerator::checkMemoryLimit(const InputCase &inputCase) {
  SmallVector<double> bytes;
  for (auto [type, argument] :
       llvm::zip(function.getArgumentTypes(), inputCase.arguments)) {
    bytes.push_back(static_cast<double>(getElement(getElementTypeOrSelf(type))
                                            .value_or(Element())
                                            .getByteSize()));
    for (int64_t size : argument.sizes)
      bytes.back() *= static_cast<double>(size);
  }
  double total = llvm::sum_of(bytes);
  auto limit = static_cast<double>(options.memoryLimit);
  if (total <= limit)
    return success();
  size_t largest = llvm::max_element(bytes) - bytes.begin();
  auto formatByteCount = [](double count) {
    return llvm::formatv("{0:f0} bytes ({1:f1} GiB)", count, count / (1 << 30))
        .str();
  };
  return emitError(function.getLoc())
         << "the arguments of @" << function.getName() << " need "
         << formatByteCount(total) << ", but " << formatByteCount(limit)
         << " are available; the largest is arg" << largest << ", "
         << function.getArgumentTypes()[largest];
}
