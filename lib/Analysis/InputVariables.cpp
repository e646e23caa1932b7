//===- InputVariables.cpp - Classifies sizes and integer inputs -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CaseGenerator.h"
#include "bench/Analysis/FloatRanges.h"
#include "bench/Analysis/Masks.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace bench;

/// The maximum number of value combinations of arguments that select branches.
static constexpr size_t kMaxBranchCombinations = 16;

std::string InputCaseGenerator::getVariableName(int index) const {
  const Variable &variable = solver.variables[index];
  return "arg" + std::to_string(variable.argument) +
         (variable.dim < 0 ? "" : "." + std::to_string(variable.dim));
}

void InputCaseGenerator::findVariables() {
  SymbolTableCollection symbols;
  for (BlockArgument argument : function.getArguments()) {
    unsigned index = argument.getArgNumber();
    ArgumentCase &argumentCase = baseArguments.emplace_back();
    argumentCase.sizes = getShape(argument.getType());
    for (auto [dim, size] : llvm::enumerate(argumentCase.sizes))
      if (ShapedType::isDynamic(size))
        solver.variables.push_back({index, static_cast<int>(dim), 64, 64});
    Type element = getElementTypeOrSelf(argument);
    std::optional<bool> unmasked = argumentCase.sizes.empty()
                                       ? std::nullopt
                                       : findUnmaskedValue(argument, symbols);
    if (unmasked) {
      argumentCase.pattern =
          *unmasked ? FillPattern::FirstHigh : FillPattern::FirstLow;
      argumentCase.high = 1;
    }
    if (element.isInteger(1))
      solver.variables.push_back({index, -1, 0, 1});
    else if (element.isIntOrIndex())
      solver.variables.push_back({index, -1, 1, 8});
    if (unmasked || element.isIntOrIndex())
      continue;
    FloatRange range = deriveFloatRange(argument, symbols);
    std::tie(argumentCase.low, argumentCase.high,
             argumentCase.isDiagonallyDominant) =
        std::tie(range.low, range.high, range.isDiagonallyDominant);
  }
  for (const auto &[index, bounds] : options.userRanges) {
    ArgumentCase &argumentCase = baseArguments[index];
    std::tie(argumentCase.low, argumentCase.high) = bounds;
    // A dominant diagonal would exceed the upper bound.
    argumentCase.isDiagonallyDominant = false;
  }
}

LogicalResult
InputCaseGenerator::findUserConstraint(VariableClass &variableClass,
                                       const DimConstraint *&foundConstraint) {
  int constrainedMember = -1;
  for (int member : variableClass.members) {
    for (const DimConstraint &constraint : options.userConstraints) {
      const Variable &variable = solver.variables[member];
      if (constraint.argument != variable.argument ||
          constraint.dim != variable.dim)
        continue;
      auto getKey = [](const DimConstraint &entry) {
        return std::tie(entry.values, entry.low, entry.high);
      };
      if (foundConstraint && getKey(*foundConstraint) != getKey(constraint))
        return emitError(function.getLoc())
               << "the sizes contradict each other: "
               << (member == constrainedMember
                       ? getVariableName(member) + " is given twice"
                       : getVariableName(constrainedMember) + " and " +
                             getVariableName(member) +
                             " must be equal, but are given")
               << ", with different values";
      foundConstraint = &constraint;
      constrainedMember = member;
    }
  }
  return success();
}

llvm::IntEqClasses
InputCaseGenerator::findEqualVariables(const InterpreterResult &runResult) {
  const std::vector<Variable> &variables = solver.variables;
  llvm::IntEqClasses classes(variables.size());
  auto areSizes = [&](int a, int b) {
    return llvm::all_of(ArrayRef{a, b}, [&](int i) {
      return variables[i].dim >= 0 || isScalar(variables[i]);
    });
  };
  auto hasUserConstraint = [&](unsigned member) {
    return llvm::any_of(llvm::enumerate(variables), [&](const auto &entry) {
      return classes.findLeader(entry.index()) == classes.findLeader(member) &&
             llvm::any_of(
                 options.userConstraints, [&](const DimConstraint &constraint) {
                   return constraint.argument == entry.value().argument &&
                          constraint.dim == entry.value().dim;
                 });
    });
  };
  for (auto [a, b] : runResult.equalities)
    if (areSizes(a, b))
      classes.join(a, b);
  // If the user set both sizes, the code that compares them may never run.
  for (auto [a, b] : runResult.conditionalEqualities)
    if (areSizes(a, b) && classes.findLeader(a) != classes.findLeader(b) &&
        !(hasUserConstraint(a) && hasUserConstraint(b)))
      classes.join(a, b);
  classes.compress();
  return classes;
}

/// Sweeps the single-valued class `index` over the values that select different
/// branches: both values of a boolean, or else each constant that it is
/// compared with and one other value.
void InputCaseGenerator::listBranchValues(size_t index,
                                          size_t &combinationCount) {
  VariableClass &variableClass = solver.variableClasses[index];
  int variable = variableClass.members.front();
  std::set<int64_t> values;
  if (variableClass.maxValue == 1 &&
      hasMemberIn(variableClass,
                  initialResult.conditionVars | initialResult.tripCountVars)) {
    values = {0, 1};
  } else if (variableClass.kind == VariableClass::Data &&
             hasMemberIn(variableClass, initialResult.conditionVars)) {
    values = initialResult.comparedValues[variable];
    std::erase_if(
        values, [&](int64_t value) { return std::abs(value / 2) > kMaxSize; });
    if (values.empty())
      return;
    int64_t other = 1;
    while (!values.insert(other).second)
      ++other;
  } else {
    return;
  }
  // The first case is a library's default, so start with the largest value: a
  // flag that is set usually enables work.
  std::vector<int64_t> valueList(values.rbegin(), values.rend());
  valueList.resize(
      std::min(valueList.size(), kMaxBranchCombinations / combinationCount));
  combinationCount *= valueList.size();
  variableClass = {VariableClass::Size, variableClass.members,
                   valueList.front(), valueList.front(), false};
  branchSelectorVars.set(variable);
  valueLists.emplace_back(index, std::move(valueList));
}

LogicalResult InputCaseGenerator::buildVariableClasses() {
  std::vector<Variable> &variables = solver.variables;
  const InterpreterResult &runResult = initialResult =
      interpreter.run(variables);
  llvm::IntEqClasses classes = findEqualVariables(runResult);
  branchSelectorVars.resize(variables.size());
  size_t combinationCount = 1;
  solver.variableClasses.resize(classes.getNumClasses(),
                                {VariableClass::Size, {}, 1, kMaxSize});
  for (size_t i = 0; i < variables.size(); ++i)
    solver.variableClasses[classes[i]].members.push_back(static_cast<int>(i));

  for (auto [index, variableClass] : llvm::enumerate(solver.variableClasses)) {
    const Variable &first = variables[variableClass.members.front()];
    bool isSingleValue =
        first.dim < 0 && llvm::all_of(
                             baseArguments[first.argument].sizes,
                             [](int64_t size) { return size == 1; });
    if (first.dim < 0) {
      Type type = getElementTypeOrSelf(function.getArgument(first.argument));
      unsigned bitWidth =
          type.isIndex() ? 40 : std::min(type.getIntOrFloatBitWidth(), 40U);
      bool isUnsigned = bitWidth == 1 || type.isUnsignedInteger();
      variableClass.maxValue =
          isUnsigned ? llvm::maxUIntN(bitWidth) : llvm::maxIntN(bitWidth);
      if (variableClass.members.size() == 1 &&
          !(isSingleValue &&
            hasMemberIn(variableClass, runResult.tripCountVars))) {
        variableClass.kind =
            isSingleValue &&
                    hasMemberIn(variableClass, runResult.lowerBoundVars)
                ? VariableClass::LowerBound
            : hasMemberIn(variableClass,
                          runResult.checkedVars | runResult.tripCountVars)
                ? VariableClass::Index
                : VariableClass::Data;
        variableClass.minValue = 0;
      }
      FillPattern &pattern = baseArguments[first.argument].pattern;
      if (variableClass.kind != VariableClass::Data && bitWidth > 1) {
        // Token ids that are compared with a padding id are no mask themselves.
        pattern = FillPattern::Uniform;
      } else if (pattern != FillPattern::Uniform) {
        solver.setRange(variableClass, 0, 1);
      } else if (variableClass.kind == VariableClass::Data) {
        int64_t high = bitWidth <= 8 ? variableClass.maxValue : 100;
        solver.setRange(variableClass, isUnsigned ? 0 : -high, high);
      }
    }

    const DimConstraint *constraint = nullptr;
    if (failed(findUserConstraint(variableClass, constraint)))
      return failure();
    if (!constraint && isSingleValue && variableClass.members.size() == 1)
      listBranchValues(index, combinationCount);
    if (!constraint)
      continue;
    variableClass = {
        constraint->isData ? VariableClass::Data : VariableClass::Size,
        variableClass.members, constraint->low, constraint->high, false};
    solver.setRange(variableClass, constraint->low, constraint->high);
    if (!constraint->values.empty())
      valueLists.emplace_back(index, constraint->values);
  }
  usesEqualSizes = llvm::any_of(
      solver.variableClasses, [&](const VariableClass &variableClass) {
        return variableClass.kind == VariableClass::Size &&
               hasMemberIn(variableClass, runResult.uncheckedVars);
      });
  return success();
}
