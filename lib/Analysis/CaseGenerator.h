//===- CaseGenerator.h - The state of input case generation -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_ANALYSIS_CASEGENERATOR_H
#define BENCH_LIB_ANALYSIS_CASEGENERATOR_H

#include "ShapeSolver.h"
#include "bench/Analysis/InputCaseGenerator.h"
#include "llvm/ADT/IntEqClasses.h"

#include <random>

namespace bench {

constexpr int64_t kMinSampledSize = kMinTypicalSize;
constexpr int64_t kMaxSampledSize = 128;

/// Implements `generateInputCases` for one value of `--dim=all`.
class InputCaseGenerator {
public:
  InputCaseGenerator(mlir::func::FuncOp function, const CaseOptions &options)
      : function(function), options(options), interpreter(function),
        solver(interpreter, {}, {}), randomEngine(options.seed) {}
  mlir::FailureOr<std::vector<InputCase>> generateCases();

private:
  // InputVariables.cpp
  std::string getVariableName(int variable) const;
  void findVariables();
  mlir::LogicalResult buildVariableClasses();
  mlir::LogicalResult findUserConstraint(VariableClass &variableClass,
                                         const DimConstraint *&foundConstraint);
  llvm::IntEqClasses findEqualVariables(const InterpreterResult &runResult);
  void listBranchValues(size_t index, size_t &combinationCount);

  // InputCaseGenerator.cpp
  bool hasSampledSizes() const;
  void sampleSizes(int64_t maxSize);
  /// Samples sizes until they are valid and typical, or returns a failed check.
  std::optional<Violation> sampleValidSizes();
  void sortRowPointers();
  std::vector<std::pair<std::string, int64_t>> getDims();
  mlir::LogicalResult addCases(size_t count, bool mayBeInvalid);
  InputCase buildCase();
  std::vector<int64_t> getSizes(unsigned argument) const;

  // InputErrors.cpp
  mlir::LogicalResult checkArgumentTypes();
  mlir::LogicalResult reportViolation(const Violation &violation);
  mlir::LogicalResult checkRangesAreInferred();
  mlir::LogicalResult checkMemoryLimit(const InputCase &inputCase);

  bool isScalar(const Variable &variable) {
    return variable.dim < 0 &&
           !mlir::isa<mlir::ShapedType>(
               function.getArgumentTypes()[variable.argument]);
  }

  mlir::func::FuncOp function;
  const CaseOptions &options;
  ShapeInterpreter interpreter;
  ShapeSolver solver;
  std::mt19937_64 randomEngine;
  /// The properties of each argument that are the same in every case.
  std::vector<ArgumentCase> baseArguments;
  /// Each entry is the index of a variable class and the values to sweep it
  /// over.
  std::vector<std::pair<size_t, std::vector<int64_t>>> valueLists;
  /// The swept variables that select a branch.
  VariableSet branchSelectorVars;
  /// The result of the initial run, which visits every branch and loop.
  InterpreterResult initialResult;
  /// If some accesses cannot be checked, equal sizes are the safest choice.
  bool usesEqualSizes = false;
  /// The upper bound of sampled sizes. It shrinks if a call would take too
  /// long.
  int64_t maxSampledSize = kMaxSampledSize;
  /// This is true if any size is sampled at random.
  bool isSampled = false;
  std::vector<InputCase> cases;
};

} // namespace bench

#endif // BENCH_LIB_ANALYSIS_CASEGENERATOR_H
