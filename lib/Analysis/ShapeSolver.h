//===- ShapeSolver.h - Local search for valid sizes -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_LIB_ANALYSIS_SHAPESOLVER_H
#define BENCH_LIB_ANALYSIS_SHAPESOLVER_H

#include "ShapeInterpreter.h"

namespace bench {

/// A size below this is degenerate, so it is chosen only if no other is valid.
constexpr int64_t kMinTypicalSize = 2;

/// An equivalence class of variables that must be equal, with the inclusive
/// bounds of their value.
struct VariableClass {
  enum Kind : uint8_t {
    /// A single value that determines the problem size.
    Size,
    /// A single value that is minimized, such as the lower bound of a loop.
    LowerBound,
    /// A range of indices or divisors, which is made as wide as possible.
    Index,
    /// A range that no check depends on, or that of user-supplied data.
    Data,
  };
  Kind kind;
  llvm::SmallVector<int, 2> members;
  int64_t minValue, maxValue;
  /// The user has set no constraint on any member.
  bool isUnconstrained = true;
};

class ShapeSolver {
public:
  ShapeSolver(ShapeInterpreter &interpreter, std::vector<Variable> variables,
              std::vector<VariableClass> variableClasses)
      : interpreter(interpreter), variables(std::move(variables)),
        variableClasses(std::move(variableClasses)) {}

  void setRange(const VariableClass &variableClass, int64_t low, int64_t high);

  /// Adjusts the classes within their bounds until no check fails, and then
  /// until no buffer is larger than its accesses require. Returns a check that
  /// still fails, if any. Valid values with more work than `maxWork` are not
  /// tightened.
  std::optional<Violation> solve(double maxWork);
  /// Starts a new budget of ops to visit while repairing failed checks.
  void resetWorkLimit();
  bool hasReachedWorkLimit() const {
    return interpreter.getVisitCount() >= maxVisitCount;
  }

  ShapeInterpreter &interpreter;
  std::vector<Variable> variables;
  std::vector<VariableClass> variableClasses;
  /// The interpreter's result for the final values of `solve`.
  InterpreterResult runResult;

private:
  struct Search {
    const VariableClass *variableClass;
    int64_t limit;
  };

  /// Returns the sum of the distances of all violations, which is 0 if the
  /// current values are valid.
  double computeViolationScore();
  /// Moves `variableClass`, whose value scores `bestScore`, back towards
  /// `start` as far as the score does not rise.
  void shortenMove(const VariableClass &variableClass, int64_t start,
                   double bestScore);
  /// Sets all sizes that have a definition at once, if that lowers the score
  /// from `currentScore`. Repairing them one by one would take runs for each.
  bool applyDefinitions(double currentScore);
  bool repairViolation(const Violation &violation, double currentScore);
  /// Returns the valid value of `variableClass` that is closest to `limit`. For
  /// an `Index`, only the upper bound moves.
  int64_t findFurthestValidValue(const VariableClass &variableClass,
                                 int64_t limit);
  /// Searches for the furthest valid values of all `searches` at once, which
  /// takes as many runs as one search. Returns none if a check involves several
  /// of their classes, which must then be searched in turn.
  std::optional<llvm::SmallVector<int64_t>>
  findFurthestValidValues(llvm::ArrayRef<Search> searches);
  /// Calls `assign` with the furthest valid value for each of `searches`.
  void runSearches(llvm::ArrayRef<Search> searches,
                   llvm::function_ref<void(const Search &, int64_t)> assign);
  void tightenBounds();
  /// Turns each `Data` class that a check depends on into an `Index`. The check
  /// may be in code that earlier runs did not reach. Returns whether any
  /// changed.
  bool promoteDataToIndices();
  const Variable &getRepresentative(const VariableClass &variableClass) const {
    return variables[variableClass.members.front()];
  }

  int64_t maxVisitCount = 0;
};

/// Returns a definition in `runResult` of a member of `variableClass` that
/// depends on no member, or null.
const Definition *findDefinition(const VariableClass &variableClass,
                                 const InterpreterResult &runResult);

/// Returns whether any member of `variableClass` is in `set`.
bool hasMemberIn(const VariableClass &variableClass, const VariableSet &set);

} // namespace bench

#endif // BENCH_LIB_ANALYSIS_SHAPESOLVER_H
