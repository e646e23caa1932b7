//===- InputCaseGenerator.cpp - Choosing valid inputs for a function ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An initial run of the shape interpreter finds which variables must be equal
// and how each is used. Then, for each combination of the values that the user
// listed, the remaining sizes are sampled at random and passed to the solver.
//
//===----------------------------------------------------------------------===//

#include "bench/Analysis/InputCaseGenerator.h"

#include "CaseGenerator.h"
#include "bench/Analysis/Buffers.h"
#include "bench/Analysis/SourceOps.h"
#include "bench/Dialect/Bench.h"
#include "mlir/IR/Builders.h"

#include <limits>

using namespace mlir;
using namespace bench;

static constexpr size_t kMaxCases = 10'000;
static constexpr int kMaxAttempts = 24;
/// Sampled sizes are resampled from a smaller range if one call would execute
/// more operations than this.
static constexpr double kMaxSampledWork = 1e9;
/// The maximum mean row length of a compressed matrix with sampled sizes.
static constexpr int64_t kMaxRowLength = 16;
/// An unused op is reported if it has this fraction of a call's work.
static constexpr double kMinUnusedFraction = 0.01;

/// Returns whether any size is sampled at random. A size that follows from the
/// user's sizes is not.
bool InputCaseGenerator::hasSampledSizes() const {
  const std::optional<DimConstraint> &sizeRange = options.defaultSizeConstraint;
  VariableSet sampledVars(solver.variables.size());
  for (const VariableClass &variableClass : solver.variableClasses)
    for (int member : variableClass.members)
      sampledVars[member] =
          variableClass.kind == VariableClass::Size &&
          (variableClass.isUnconstrained
               ? !sizeRange || sizeRange->low < sizeRange->high
               : variableClass.minValue < variableClass.maxValue);
  for (const VariableClass &variableClass : solver.variableClasses) {
    const Definition *definition = findDefinition(variableClass, initialResult);
    if (definition && !definition->sources.anyCommon(sampledVars))
      for (int member : variableClass.members)
        sampledVars.reset(member);
  }
  return sampledVars.any();
}

void InputCaseGenerator::sampleSizes(int64_t maxSize) {
  // The standard distributions differ from one C++ library to the next.
  auto sampleUniform = [&](int64_t low, int64_t high) {
    return low + static_cast<int64_t>(randomEngine() % (high - low + 1));
  };
  const std::optional<DimConstraint> &sizeRange = options.defaultSizeConstraint;
  int64_t commonSize = sizeRange
                           ? sampleUniform(sizeRange->low, sizeRange->high)
                           : sampleUniform(kMinSampledSize, maxSize);
  for (const VariableClass &variableClass : solver.variableClasses) {
    int64_t value = variableClass.minValue;
    if (variableClass.kind == VariableClass::Size &&
        !variableClass.isUnconstrained)
      value =
          variableClass.minValue == variableClass.maxValue
              ? value
              : sampleUniform(variableClass.minValue, variableClass.maxValue);
    else if (variableClass.kind == VariableClass::Size && !sizeRange &&
             hasMemberIn(variableClass, initialResult.entryCountVars))
      value = std::min(maxSize + (commonSize * (kMaxRowLength - 1)),
                       variableClass.maxValue);
    else if (variableClass.kind == VariableClass::Size)
      value = std::min(usesEqualSizes || sizeRange
                           ? commonSize
                           : sampleUniform(kMinSampledSize, maxSize),
                       variableClass.maxValue);
    if (variableClass.kind != VariableClass::Data)
      solver.setRange(variableClass, value, value);
  }
}

std::vector<std::pair<std::string, int64_t>> InputCaseGenerator::getDims() {
  const InterpreterResult &runResult = solver.runResult;
  VariableSet sizes(solver.variables.size());
  for (const VariableClass &variableClass : solver.variableClasses)
    for (int member : variableClass.members)
      sizes[member] = variableClass.kind == VariableClass::Size &&
                      (solver.variables[member].dim >= 0 ||
                       hasMemberIn(variableClass, runResult.tripCountVars |
                                                      runResult.conditionVars));
  std::vector<std::pair<std::string, int64_t>> dims;
  for (int index : sizes.set_bits())
    dims.emplace_back(getVariableName(index), solver.variables[index].low);
  return dims;
}

/// Marks the generated buffers that delimit rows as sorted. Random bounds would
/// make the rows overlap, and a call many times too long.
void InputCaseGenerator::sortRowPointers() {
  std::vector<Variable> &variables = solver.variables;
  const InterpreterResult &runResult = solver.runResult;
  VariableSet indices(variables.size());
  for (const VariableClass &variableClass : solver.variableClasses)
    for (int member : variableClass.members) {
      unsigned argument = variables[member].argument;
      indices[member] = variableClass.kind == VariableClass::Index ||
                        (variableClass.kind == VariableClass::Data &&
                         options.userRanges.contains(argument));
      variables[member].isSorted =
          indices[member] &&
          hasMemberIn(variableClass, runResult.rowPointerVars) &&
          hasMemberIn(variableClass, runResult.tripCountVars);
    }
  // With separate buffers of bounds, each row ends where the next begins.
  for (auto [beginVar, endVar] : runResult.boundBufferPairs) {
    if (!indices[beginVar] || !indices[endVar])
      continue;
    std::vector<Variable> sorted = variables;
    Variable &begin = sorted[beginVar];
    Variable &end = sorted[endVar];
    int64_t rowCount = 1;
    for (int64_t size : getSizes(end.argument))
      rowCount *= std::max<int64_t>(size, 1);
    int64_t rowLength = (end.high - begin.low) / rowCount;
    end.low = begin.low + rowLength;
    end.high = begin.low + (rowLength * rowCount);
    begin.high = end.high - rowLength;
    begin.isSorted = end.isSorted = true;
    if (rowLength > 0 && interpreter.run(sorted).violations.size() <=
                             runResult.violations.size())
      variables = std::move(sorted);
  }
}

std::vector<int64_t> InputCaseGenerator::getSizes(unsigned argument) const {
  std::vector<int64_t> sizes = baseArguments[argument].sizes;
  for (const Variable &variable : solver.variables)
    if (variable.argument == argument && variable.dim >= 0)
      sizes[variable.dim] = variable.low;
  return sizes;
}

/// Returns the name and line of the source op that `op` was made from.
static std::string formatSourceOp(Operation *op) {
  SmallVector<SourceOp, 1> sources = getSourceOps(op->getLoc());
  if (sources.empty())
    return op->getName().getStringRef().str();
  std::string position = formatLineColumn(sources.front().location);
  return sources.front().name.str() +
         (position.empty() ? "" : " at " + position);
}

InputCase InputCaseGenerator::buildCase() {
  sortRowPointers();
  InterpreterResult countResult =
      interpreter.run(solver.variables, /*countFlops=*/true);
  InputCase inputCase;
  inputCase.arguments = baseArguments;
  inputCase.flops = countResult.flops;
  inputCase.bytes = countResult.bytes;
  inputCase.rounding = countResult.rounding;
  int64_t &inputBits = inputCase.rounding.inputBits;
  for (Type type : function.getArgumentTypes())
    if (int64_t precision = getPrecision(type))
      inputBits = inputBits ? std::min(inputBits, precision) : precision;
  if (countResult.unusedOp &&
      countResult.unusedWork >= kMinUnusedFraction * countResult.work)
    inputCase.unusedOp = formatSourceOp(countResult.unusedOp);
  for (const Variable &variable : solver.variables) {
    ArgumentCase &argument = inputCase.arguments[variable.argument];
    if (variable.dim >= 0) {
      argument.sizes[variable.dim] = variable.low;
    } else {
      argument.low = static_cast<double>(variable.low);
      argument.high = static_cast<double>(variable.high);
    }
    if (variable.isSorted)
      argument.pattern = FillPattern::Sorted;
  }
  inputCase.setDims(getDims());
  return inputCase;
}

std::optional<Violation> InputCaseGenerator::sampleValidSizes() {
  std::optional<Violation> violation;
  solver.resetWorkLimit();
  int attemptCount = isSampled ? kMaxAttempts : 1;
  for (int attempt = 0; attempt < attemptCount; ++attempt) {
    sampleSizes(maxSampledSize);
    bool canRetry = attempt + 1 < attemptCount;
    bool canShrink = canRetry && !options.defaultSizeConstraint &&
                     maxSampledSize > kMinSampledSize;
    violation = solver.solve(canShrink ? kMaxSampledWork
                                       : std::numeric_limits<double>::max());
    if (violation && solver.hasReachedWorkLimit())
      break;
    if (violation)
      continue;
    bool isUnchecked = llvm::any_of(
        solver.variableClasses, [&](const VariableClass &variableClass) {
          return variableClass.kind == VariableClass::Size &&
                 hasMemberIn(variableClass, solver.runResult.uncheckedVars);
        });
    if (isUnchecked && !std::exchange(usesEqualSizes, true))
      continue;
    if (canShrink && solver.runResult.work > kMaxSampledWork)
      maxSampledSize = std::max(kMinSampledSize, maxSampledSize * 2 / 3);
    else if (!solver.runResult.hasZeroTripLoop || attempt >= kMaxAttempts / 3)
      break;
  }
  return violation;
}

/// Adds up to `count` cases with distinct sizes. If `mayBeInvalid`, there is no
/// error when the function rejects the current values of `branchSelectorVars`.
LogicalResult InputCaseGenerator::addCases(size_t count, bool mayBeInvalid) {
  size_t end = cases.size() + count;
  // A duplicate sample adds no case, so allow more attempts than `count`.
  for (size_t attemptCount = 0;
       cases.size() < end && attemptCount < (isSampled ? (4 * count) + 8 : 1);
       ++attemptCount) {
    if (std::optional<Violation> violation = sampleValidSizes())
      return mayBeInvalid && violation->sources.anyCommon(branchSelectorVars)
                 ? success()
                 : reportViolation(*violation);
    if (failed(checkRangesAreInferred()))
      return failure();
    std::map<std::string, int64_t> dims(std::from_range, getDims());
    if (llvm::any_of(cases, [&](const InputCase &other) {
          return other.dims == dims;
        })) {
      // The user's sizes determine all the others.
      if (attemptCount >= 2 && cases.size() + count == end + 1 &&
          llvm::none_of(
              solver.variableClasses, [](const VariableClass &variableClass) {
                return !variableClass.isUnconstrained &&
                       variableClass.kind == VariableClass::Size &&
                       variableClass.minValue < variableClass.maxValue;
              }))
        break;
      continue;
    }
    cases.push_back(buildCase());
    if (failed(checkMemoryLimit(cases.back())))
      return failure();
  }
  return success();
}

FailureOr<std::vector<InputCase>> InputCaseGenerator::generateCases() {
  if (failed(checkArgumentTypes()))
    return failure();
  findVariables();
  if (failed(buildVariableClasses()))
    return failure();
  isSampled = hasSampledSizes();
  size_t sampleCount = isSampled ? options.samples : 1;
  size_t combinationCount = 1;
  for (const auto &[index, values] : valueLists)
    combinationCount =
        llvm::SaturatingMultiply(combinationCount, values.size());
  if (llvm::SaturatingMultiply(combinationCount, sampleCount) > kMaxCases)
    return emitError(function.getLoc())
           << "the sweep has more than " << kMaxCases << " shapes";

  for (size_t combination = 0; combination < combinationCount; ++combination) {
    size_t remainingDigits = combination;
    for (auto [index, values] : llvm::reverse(valueLists)) {
      solver.variableClasses[index].minValue =
          solver.variableClasses[index].maxValue =
              values[remainingDigits % values.size()];
      remainingDigits /= values.size();
    }
    // Every branch is timed at the same sizes.
    if (branchSelectorVars.any())
      randomEngine.seed(options.seed);
    maxSampledSize = kMaxSampledSize;
    size_t first = cases.size();
    if (failed(addCases(sampleCount,
                        first > 0 || combination + 1 < combinationCount)))
      return failure();
    std::stable_sort(cases.begin() + first, cases.end(),
                     [](const InputCase &a, const InputCase &b) {
                       return a.bytes < b.bytes;
                     });
  }
  return std::move(cases);
}

FailureOr<std::vector<InputCase>>
bench::generateInputCases(func::FuncOp function, const CaseOptions &options) {
  if (!options.defaultSizeConstraint ||
      options.defaultSizeConstraint->values.empty())
    return InputCaseGenerator(function, options).generateCases();
  std::vector<InputCase> cases;
  for (int64_t value : options.defaultSizeConstraint->values) {
    CaseOptions singleValueOptions = options;
    singleValueOptions.defaultSizeConstraint =
        DimConstraint{0, 0, {}, value, value};
    FailureOr<std::vector<InputCase>> valueCases =
        InputCaseGenerator(function, singleValueOptions).generateCases();
    if (failed(valueCases))
      return failure();
    // If every size is constrained, all values give the same cases.
    if (cases.empty() || cases.front().dims != valueCases->front().dims)
      llvm::append_range(cases, *valueCases);
  }
  return cases;
}

void bench::annotateArguments(func::FuncOp function,
                              const InputCase &inputCase) {
  Builder builder(function);
  SmallVector<DictionaryAttr> argumentAttrs;
  function.getAllArgAttrs(argumentAttrs);
  for (auto [dictionary, value, argument] :
       llvm::zip(argumentAttrs, function.getArguments(), inputCase.arguments)) {
    NamedAttrList attributes(dictionary);
    auto input = InputAttr::get(
        function.getContext(),
        builder.getDenseF64ArrayAttr({argument.low, argument.high}),
        argument.sizes, argument.pattern, argument.isDiagonallyDominant,
        isa<TensorType>(value.getType()), isOverwrittenFirst(value));
    attributes.set(kInputAttr, input);
    dictionary = attributes.getDictionary(function.getContext());
  }
  function.setAllArgAttrs(argumentAttrs);
}
