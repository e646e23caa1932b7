//===- ShapeSolver.cpp - Local search for valid sizes ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The solver observes the function only through the interpreter. Each iteration
// takes a failed check, and changes the variable class that reduces the
// violation score most.
//
//===----------------------------------------------------------------------===//

#include "ShapeSolver.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace bench;

static constexpr int kMaxIterations = 200;
/// Moves up to this distance are tried one by one, which finds the next
/// multiple of a tile or vector size.
static constexpr int64_t kScanLength = 64;
/// The upper bound of an integer that no check bounds from above.
static constexpr int64_t kDefaultUpperBound = 100;
/// The op visits allowed for repairing one case, which take a few seconds.
static constexpr int64_t kMaxRepairVisits = 10'000'000;
/// Fewer classes than this are searched in turn.
static constexpr size_t kMinJointSearches = 4;
static constexpr int64_t kMaxMoveDistance = int64_t{1} << 31;

bool bench::hasMemberIn(const VariableClass &variableClass,
                        const VariableSet &set) {
  return llvm::any_of(variableClass.members, [&](size_t member) {
    return member < set.size() && set[member];
  });
}

const Definition *bench::findDefinition(const VariableClass &variableClass,
                                        const InterpreterResult &runResult) {
  for (int member : variableClass.members) {
    auto entry = runResult.definitions.find(member);
    if (entry != runResult.definitions.end() &&
        !hasMemberIn(variableClass, entry->second.sources))
      return &entry->second;
  }
  return nullptr;
}

void ShapeSolver::setRange(const VariableClass &variableClass, int64_t low,
                           int64_t high) {
  for (int member : variableClass.members) {
    variables[member].low = low;
    variables[member].high = high;
  }
}

static double sumViolationDistances(const InterpreterResult &runResult) {
  double total = 0;
  for (const Violation &violation : runResult.violations)
    total += static_cast<double>(violation.distance);
  return total;
}

double ShapeSolver::computeViolationScore() {
  return sumViolationDistances(interpreter.run(variables));
}

void ShapeSolver::resetWorkLimit() {
  maxVisitCount = interpreter.getVisitCount() + kMaxRepairVisits;
}

/// Returns the value nearest to `invalidValue` that `isValid` accepts, given
/// that it accepts `validValue`. `guess` and the next value are tried first, so
/// a correct guess takes two calls.
static int64_t bisect(int64_t validValue, int64_t invalidValue, int64_t guess,
                      function_ref<bool(int64_t)> isValid) {
  for (int64_t value : {guess, guess + (invalidValue > validValue ? 1 : -1)})
    if (std::min(validValue, invalidValue) < value &&
        value < std::max(validValue, invalidValue))
      (isValid(value) ? validValue : invalidValue) = value;
  while (std::abs(invalidValue - validValue) > 1) {
    int64_t middle = validValue + ((invalidValue - validValue) / 2);
    (isValid(middle) ? validValue : invalidValue) = middle;
  }
  return validValue;
}

void ShapeSolver::shortenMove(const VariableClass &variableClass, int64_t start,
                              double bestScore) {
  int64_t end = getRepresentative(variableClass).low;
  int64_t nearest = bisect(end, start, end, [&](int64_t value) {
    setRange(variableClass, value, value);
    return computeViolationScore() <= bestScore;
  });
  setRange(variableClass, nearest, nearest);
}

bool ShapeSolver::applyDefinitions(double currentScore) {
  std::vector<Variable> original = variables;
  bool hasMoved = false;
  for (const VariableClass &variableClass : variableClasses) {
    const Definition *definition = findDefinition(variableClass, runResult);
    if (variableClass.kind != VariableClass::Size || !definition ||
        definition->value == getRepresentative(variableClass).low ||
        definition->value < variableClass.minValue ||
        definition->value > variableClass.maxValue)
      continue;
    setRange(variableClass, definition->value, definition->value);
    hasMoved = true;
  }
  if (hasMoved && !hasReachedWorkLimit() &&
      computeViolationScore() < currentScore)
    return true;
  variables = std::move(original);
  return false;
}

bool ShapeSolver::repairViolation(const Violation &violation,
                                  double currentScore) {
  SmallVector<const VariableClass *> candidates;
  for (const VariableClass &variableClass : variableClasses)
    if (variableClass.kind != VariableClass::Data &&
        hasMemberIn(variableClass, violation.sources))
      candidates.insert(hasMemberIn(variableClass, runResult.tripCountVars)
                            ? candidates.end()
                            : candidates.begin(),
                        &variableClass);

  // The kinds of moves, from the most to the least preferred.
  enum class MoveKind : uint8_t { KeepProblemSize, KeepTypicalSizes, Any };
  const VariableClass *best = nullptr;
  int64_t bestValue = 0;
  auto tryMoves = [&](int64_t distance, MoveKind moveKind) {
    for (const VariableClass *variableClass : candidates) {
      int64_t start = getRepresentative(*variableClass).low;
      bool affectsTripCount =
          hasMemberIn(*variableClass, runResult.tripCountVars);
      int64_t minValue = variableClass->minValue;
      if (moveKind == MoveKind::KeepProblemSize && affectsTripCount) {
        if (!hasMemberIn(*variableClass, runResult.extentVars))
          continue;
        minValue = start;
      } else if (moveKind != MoveKind::Any &&
                 variableClass->kind == VariableClass::Size) {
        minValue = std::max(minValue, std::min(start, kMinTypicalSize));
      }
      for (int64_t move : {distance, -distance}) {
        int64_t value =
            std::clamp(start + move, minValue, variableClass->maxValue);
        if (value == start || currentScore == 0 || hasReachedWorkLimit())
          continue;
        setRange(*variableClass, value, value);
        if (double score = computeViolationScore(); score < currentScore)
          std::tie(currentScore, best, bestValue) =
              std::tuple(score, variableClass, value);
      }
      setRange(*variableClass, start, start);
    }
  };
  int64_t violationDistance = std::min(violation.distance, kMaxMoveDistance);
  for (MoveKind moveKind :
       {MoveKind::KeepProblemSize, MoveKind::KeepTypicalSizes, MoveKind::Any})
    if (!best)
      tryMoves(violationDistance, moveKind);
  for (int64_t step = 1; !best && step <= kMaxMoveDistance;
       step += step < kScanLength ? 1 : step)
    tryMoves(step, MoveKind::Any);
  if (!best)
    return false;
  int64_t start = getRepresentative(*best).low;
  setRange(*best, bestValue, bestValue);
  // A size that is multiplied by another overshoots when it moves by the whole
  // distance of the violation.
  if (best->kind == VariableClass::Size && bestValue < start)
    shortenMove(*best, start, currentScore);
  return true;
}

int64_t ShapeSolver::findFurthestValidValue(const VariableClass &variableClass,
                                            int64_t limit) {
  Variable start = getRepresentative(variableClass);
  double maxScore = sumViolationDistances(runResult);
  int64_t maxDistance = 0;
  auto isValid = [&](int64_t value) {
    setRange(variableClass,
             variableClass.kind == VariableClass::Index ? start.low : value,
             value);
    InterpreterResult candidateResult = interpreter.run(variables);
    for (const Violation &violation : candidateResult.violations)
      maxDistance =
          std::max(maxDistance, std::min(violation.distance, kMaxMoveDistance));
    return sumViolationDistances(candidateResult) <= maxScore;
  };
  int64_t validValue = limit;
  // An index usually exceeds its bound by as much as the variable does.
  if (limit != start.high && !isValid(limit))
    validValue =
        bisect(start.high, limit,
               limit > start.high ? limit - maxDistance : limit + maxDistance,
               isValid);
  setRange(variableClass, start.low, start.high);
  return validValue;
}

std::optional<SmallVector<int64_t>>
ShapeSolver::findFurthestValidValues(ArrayRef<Search> searches) {
  struct State {
    int64_t validValue, invalidValue;
    /// The value of the next run, and the largest violation that it causes.
    int64_t value, distance = 0;
  };
  SmallVector<State> states;
  SmallVector<int> searchByVariable(variables.size(), -1);
  for (auto [index, search] : llvm::enumerate(searches)) {
    int64_t start = getRepresentative(*search.variableClass).high;
    states.push_back({start, search.limit, search.limit});
    for (int member : search.variableClass->members)
      searchByVariable[member] = static_cast<int>(index);
  }

  // Returns false unless each violation is due to exactly one search.
  llvm::SaveAndRestore originalVariables(variables);
  auto tryValues = [&] {
    for (auto [search, state] : llvm::zip(searches, states)) {
      const VariableClass &variableClass = *search.variableClass;
      bool isIndex = variableClass.kind == VariableClass::Index;
      setRange(variableClass,
               isIndex ? getRepresentative(variableClass).low : state.value,
               state.value);
      state.distance = 0;
    }
    InterpreterResult result = interpreter.run(variables);
    // A sum of two limits may overflow, which hides its violation.
    if (result.uncheckedVars.test(runResult.uncheckedVars))
      return false;
    for (const Violation &violation : result.violations) {
      llvm::SmallSetVector<int, 2> causes;
      for (int variable : violation.sources.set_bits())
        if (searchByVariable[variable] >= 0)
          causes.insert(searchByVariable[variable]);
      if (causes.size() != 1)
        return false;
      int64_t &distance = states[causes.front()].distance;
      distance = std::clamp<int64_t>(
          violation.distance, std::max<int64_t>(distance, 1), kMaxMoveDistance);
    }
    return true;
  };
  // The values are those of `findFurthestValidValue`: the limit, the guess, the
  // value after the guess, and then midpoints. The last run has all the
  // results.
  for (int step = 0;; ++step) {
    if (!tryValues())
      return std::nullopt;
    bool isFinal = true;
    for (State &state : states) {
      if (state.distance && state.value == state.validValue)
        return std::nullopt;
      isFinal &= state.value == state.validValue;
      (state.distance ? state.invalidValue : state.validValue) = state.value;
      int64_t gap = state.invalidValue - state.validValue;
      int64_t direction = gap > 0 ? 1 : -1;
      int64_t guess = step == 0 ? state.value - (direction * state.distance)
                                : state.value + direction;
      bool isBetween = std::min(state.validValue, state.invalidValue) < guess &&
                       guess < std::max(state.validValue, state.invalidValue);
      state.value =
          step < 2 && isBetween ? guess : state.validValue + (gap / 2);
      isFinal &= state.value == state.validValue;
    }
    if (isFinal)
      return llvm::map_to_vector(states, std::mem_fn(&State::validValue));
  }
}

void ShapeSolver::runSearches(
    ArrayRef<Search> searches,
    function_ref<void(const Search &, int64_t)> assign) {
  std::optional<SmallVector<int64_t>> values;
  if (searches.size() >= kMinJointSearches && runResult.violations.empty())
    values = findFurthestValidValues(searches);
  for (auto [index, search] : llvm::enumerate(searches))
    assign(search, values ? (*values)[index]
                          : findFurthestValidValue(*search.variableClass,
                                                   search.limit));
}

void ShapeSolver::tightenBounds() {
  // Returns a search for each unconstrained class of `kind` that has a limit.
  auto selectSearches =
      [&](VariableClass::Kind kind,
          function_ref<std::optional<int64_t>(const VariableClass &)>
              getLimit) {
        SmallVector<Search> searches;
        for (const VariableClass &variableClass : variableClasses)
          if (variableClass.kind == kind && variableClass.isUnconstrained)
            if (std::optional<int64_t> limit = getLimit(variableClass))
              searches.push_back({&variableClass, *limit});
        return searches;
      };
  // Loop bounds come first, since the loop's accesses limit the other indices.
  for (bool affectsTripCount : {true, false}) {
    auto getLimit =
        [&](const VariableClass &variableClass) -> std::optional<int64_t> {
      if (hasMemberIn(variableClass, runResult.tripCountVars) !=
          affectsTripCount)
        return std::nullopt;
      // It fits in i32, so a cast does not distort a violation's distance.
      return std::min(variableClass.maxValue, kMaxMoveDistance - 1);
    };
    runSearches(selectSearches(VariableClass::Index, getLimit),
                [&](const Search &search, int64_t high) {
                  int64_t low = getRepresentative(*search.variableClass).low;
                  bool isUnbounded = high == search.limit && high > 255;
                  setRange(*search.variableClass, low,
                           isUnbounded ? std::max(low, kDefaultUpperBound)
                                       : high);
                });
  }
  // Loops that had no iterations before may reveal further uses.
  if (llvm::any_of(variableClasses, [&](const VariableClass &variableClass) {
        return variableClass.kind == VariableClass::Index &&
               hasMemberIn(variableClass, runResult.tripCountVars);
      }))
    runResult = interpreter.run(variables);

  // A buffer that is only indexed shrinks to the range that is accessed.
  auto getShrinkLimit =
      [&](const VariableClass &variableClass) -> std::optional<int64_t> {
    if (!hasMemberIn(variableClass, runResult.extentVars) ||
        hasMemberIn(variableClass, runResult.tripCountVars) ||
        hasMemberIn(variableClass, runResult.uncheckedVars))
      return std::nullopt;
    return variableClass.minValue;
  };
  runSearches(selectSearches(VariableClass::Size, getShrinkLimit),
              [&](const Search &search, int64_t size) {
                setRange(*search.variableClass, size, size);
              });

  // A loop bound or a window's output grows to fill buffers whose size is set.
  auto getGrowthLimit =
      [&](const VariableClass &variableClass) -> std::optional<int64_t> {
    bool isScalar = llvm::all_of(variableClass.members, [&](int member) {
      return variables[member].dim < 0;
    });
    if ((!isScalar &&
         !hasMemberIn(variableClass, runResult.windowOutputVars)) ||
        hasMemberIn(variableClass, runResult.uncheckedVars))
      return std::nullopt;
    return std::min(variableClass.maxValue, kMaxMoveDistance / 2);
  };
  // An unbounded one keeps its value, so these are searched in turn.
  for (const Search &search :
       selectSearches(VariableClass::Size, getGrowthLimit))
    if (int64_t size =
            findFurthestValidValue(*search.variableClass, search.limit);
        size < search.limit)
      setRange(*search.variableClass, size, size);
}

bool ShapeSolver::promoteDataToIndices() {
  bool hasPromoted = false;
  for (VariableClass &variableClass : variableClasses) {
    if (variableClass.kind != VariableClass::Data ||
        !variableClass.isUnconstrained ||
        !hasMemberIn(variableClass, runResult.checkedVars))
      continue;
    variableClass.kind = VariableClass::Index;
    setRange(variableClass, 0, 0);
    hasPromoted = true;
  }
  return hasPromoted;
}

std::optional<Violation> ShapeSolver::solve(double maxWork) {
  VariableSet userDataVars(variables.size());
  for (const VariableClass &variableClass : variableClasses)
    if (variableClass.kind == VariableClass::Data &&
        !variableClass.isUnconstrained)
      userDataVars.set(variableClass.members.front());

  for (int iteration = 0;; ++iteration) {
    runResult = interpreter.run(variables);
    if (promoteDataToIndices())
      continue;
    double currentScore = sumViolationDistances(runResult);
    if (iteration < kMaxIterations && applyDefinitions(currentScore))
      continue;
    // Repair the largest violation first. That also repairs similar ones, such
    // as those of a loop's first and last iterations.
    llvm::stable_sort(runResult.violations,
                      [](const Violation &a, const Violation &b) {
                        return a.distance > b.distance;
                      });
    ArrayRef<Violation> worstViolations =
        ArrayRef(runResult.violations).take_front(8);
    if (iteration >= kMaxIterations ||
        llvm::none_of(worstViolations, [&](const Violation &violation) {
          return repairViolation(violation, currentScore);
        }))
      break;
  }
  // The bounds of user-supplied data need not be tight for a subset of it, so
  // only a check of every element is conclusive.
  for (const Violation &violation : runResult.violations)
    if (violation.appliesToEveryElement ||
        !violation.sources.anyCommon(userDataVars))
      return violation;
  if (runResult.work > maxWork ||
      llvm::none_of(variableClasses,
                    std::mem_fn(&VariableClass::isUnconstrained)))
    return std::nullopt;
  tightenBounds();
  runResult = interpreter.run(variables);
  return promoteDataToIndices() ? solve(maxWork) : std::nullopt;
}
