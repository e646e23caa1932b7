//===- ShapeInterpreter.cpp - The abstract state and its checks -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ShapeInterpreter.h"

#include "DeadCode.h"
#include "bench/Analysis/InputCaseGenerator.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace bench;

/// After this many op visits, only the last iteration of a loop is visited.
static constexpr int64_t kMaxVisits = 2'000'000;
/// The solver often returns to values that it has tried recently.
static constexpr size_t kMaxCachedRuns = 32;

static bool hasIntegerElements(Value value) {
  return getElementTypeOrSelf(value).isIntOrIndex();
}

unsigned bench::getPrecision(Type type) {
  type = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  auto floatType = dyn_cast<FloatType>(type);
  return floatType ? floatType.getFPMantissaWidth() : 0;
}

AbstractValue ShapeInterpreter::lookupValue(Value value) {
  AbstractValue abstract = environment.lookup(value);
  ArrayRef<int64_t> shape = getShape(value.getType());
  if (abstract.sizes.size() != shape.size())
    abstract.sizes.assign(shape.size(), IntegerRange());
  for (auto [size, staticSize] : llvm::zip(abstract.sizes, shape))
    if (ShapedType::isStatic(staticSize))
      size = IntegerRange::getConstant(staticSize);
  if (isCounting && !abstract.root && isa<BaseMemRefType>(value.getType()))
    abstract.root = value;
  return abstract;
}

ShapeInterpreter::AbstractValues
ShapeInterpreter::lookupValue(ValueRange values) {
  return llvm::map_to_vector(values,
                             [&](Value value) { return lookupValue(value); });
}

IntegerRange ShapeInterpreter::getInteger(OpFoldResult value) {
  if (auto constant = dyn_cast<Attribute>(value))
    return getConstant(constant);
  auto entry = environment.find(cast<Value>(value));
  if (entry == environment.end() || !entry->second.elements)
    return {};
  const IntegerRange &integer = *entry->second.elements;
  return integer.low <= integer.high ? integer : IntegerRange();
}

SmallVector<IntegerRange>
ShapeInterpreter::getIntegers(ArrayRef<OpFoldResult> values) {
  return llvm::map_to_vector(
      values, [&](OpFoldResult value) { return getInteger(value); });
}

SmallVector<IntegerRange> ShapeInterpreter::getIntegers(ValueRange values) {
  return llvm::map_to_vector(values,
                             [&](Value value) { return getInteger(value); });
}

void ShapeInterpreter::bindValue(Value value, AbstractValue abstract) {
  if (!hasIntegerElements(value))
    abstract.elements = nullptr;
  ArrayRef<int64_t> shape = getShape(value.getType());
  if (shape.size() == abstract.sizes.size() && value.getDefiningOp())
    for (auto [size, staticSize] : llvm::zip(abstract.sizes, shape))
      if (ShapedType::isStatic(staticSize))
        requireEqual(value.getDefiningOp(), size,
                     IntegerRange::getConstant(staticSize));
  environment[value] = std::move(abstract);
}

void ShapeInterpreter::bindValue(Value value, const IntegerRange &integer) {
  bindValue(value, {{}, std::make_shared<IntegerRange>(integer)});
}

void ShapeInterpreter::bindValue(ValueRange values,
                                 ArrayRef<AbstractValue> abstractValues) {
  for (auto [value, abstract] : llvm::zip(values, abstractValues))
    bindValue(value, abstract);
}

AbstractValue
ShapeInterpreter::widenToUnknown(AbstractValue abstract,
                                 ArrayRef<IntegerRange> dependencies) {
  IntegerRange elements = IntegerRange::getUnknown(dependencies);
  if (abstract.elements)
    elements.sources |= abstract.elements->sources;
  abstract.elements = std::make_shared<IntegerRange>(elements);
  return abstract;
}

/// Checks that `a <= b`. A check that depends on no variable is ignored, since
/// the solver cannot change its outcome. Under a condition on sizes that cannot
/// be evaluated, a failed check on sizes only marks them as unchecked.
void ShapeInterpreter::requireAtMost(
    Operation *op, const IntegerRange &a, const IntegerRange &b,
    function_ref<std::string()> formatMessage) {
  VariableSet sources = a.sources | b.sources;
  if (sources.none())
    return;
  runResult.checkedVars |= sources;
  if (a.high <= b.low)
    return;
  if (!a.isExact || !b.isExact ||
      (sizeGuardDepth && !sources.anyCommon(valueVariables)))
    runResult.uncheckedVars |= sources;
  else
    runResult.violations.push_back(
        {op, formatMessage(), sources, (a - b).high});
}

void ShapeInterpreter::requireEqual(Operation *op, const IntegerRange &a,
                                    const IntegerRange &b) {
  if (!a.isExact || !b.isExact)
    return;
  if (a.variable >= 0 && b.variable >= 0 && a.variable != b.variable)
    (conditionalDepth ? runResult.conditionalEqualities : runResult.equalities)
        .emplace_back(a.variable, b.variable);
  for (auto [side, other] : {std::pair(&a, &b), std::pair(&b, &a)})
    if (!conditionalDepth && side->variable >= 0 && other->variable < 0 &&
        other->isKnown() && !other->sources.anyCommon(side->sources))
      runResult.definitions.try_emplace(side->variable, other->low,
                                        other->sources);
  auto formatMessage = [&] {
    return llvm::formatv("the sizes {0} and {1} must be equal", a.low, b.low)
        .str();
  };
  requireAtMost(op, a, b, formatMessage);
  requireAtMost(op, b, a, formatMessage);
}

void ShapeInterpreter::requireWithin(Operation *op, const IntegerRange &index,
                                     const IntegerRange &size) {
  runResult.extentVars |= size.sources;
  if (index.sources.anyCommon(runResult.rowPointerVars))
    runResult.entryCountVars |= size.sources;
  requireAtMost(op, IntegerRange::getConstant(0), index, [&] {
    return llvm::formatv("the index {0} is negative", index.low).str();
  });
  requireAtMost(op, index + IntegerRange::getConstant(1), size, [&] {
    return llvm::formatv("the index {0} is beyond a size of {1}", index.high,
                         size.low)
        .str();
  });
}

void ShapeInterpreter::recordRounding(Type type, double length) {
  if (unsigned bits = getPrecision(type))
    runResult.rounding.addReduction(bits, length);
}

void ShapeInterpreter::recordRowRange(const IntegerRange &begin,
                                      const IntegerRange &end) {
  if (begin.load && end.load && begin.load != end.load)
    runResult.rowPointerVars |= begin.sources & end.sources & bufferVariables;
}

InterpreterResult ShapeInterpreter::run(ArrayRef<Variable> variables,
                                        bool countFlops) {
  if (countFlops)
    return interpretFunction(variables, countFlops);
  if (variables.empty())
    return {};
  for (const CachedRun &cached : cachedRuns) {
    if (!llvm::equal(cached.variables, variables))
      continue;
    // The work limit does not depend on which runs are cached.
    visitCount += cached.visitCount;
    return cached.result;
  }
  int64_t visitsBefore = visitCount;
  InterpreterResult result = interpretFunction(variables, countFlops);
  if (cachedRuns.size() == kMaxCachedRuns)
    cachedRuns.pop_back();
  cachedRuns.push_front({variables.vec(), result, visitCount - visitsBefore});
  return result;
}

InterpreterResult
ShapeInterpreter::interpretFunction(ArrayRef<Variable> variables,
                                    bool countFlops) {
  environment.clear();
  callSummaries.clear();
  runResult = {};
  isCounting = countFlops;
  workCount = {};
  remainingVisits = kMaxVisits;
  currentVariables = variables;
  valueVariables = bufferVariables = VariableSet(variables.size());
  if (isCounting && !deadOps)
    deadOps = findDeadOps(function, symbols);

  AbstractValues arguments = lookupValue(function.getArguments());
  for (auto [index, variable] : llvm::enumerate(variables)) {
    IntegerRange value{variable.low, variable.high, true,
                       VariableSet(variables.size()), static_cast<int>(index)};
    value.sources.set(index);
    valueVariables[index] = variable.dim < 0;
    bufferVariables[index] =
        variable.dim < 0 &&
        llvm::any_of(
            getShape(function.getArgumentTypes()[variable.argument]),
            [](int64_t size) { return size != 1; });
    AbstractValue &argument = arguments[variable.argument];
    if (variable.dim < 0)
      argument.elements = std::make_shared<IntegerRange>(value);
    else
      argument.sizes[variable.dim] = value;
  }
  for (auto [abstract, value] : llvm::zip(arguments, function.getArguments()))
    if (isCounting && isa<TensorType>(value.getType()))
      abstract.root = value;
  AbstractValues results = visitBody(function.getBody(), arguments);

  visitCount += kMaxVisits - remainingVisits;
  if (isCounting && workCount.areFlopsExact)
    runResult.flops = workCount.flops;
  if (isCounting)
    runResult.bytes = countFunctionBytes(results);
  for (VariableSet *set : {&runResult.tripCountVars, &runResult.lowerBoundVars,
                           &runResult.extentVars, &runResult.windowOutputVars,
                           &runResult.checkedVars, &runResult.uncheckedVars})
    set->resize(variables.size());
  return std::move(runResult);
}
