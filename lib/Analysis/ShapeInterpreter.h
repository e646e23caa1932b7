//===- ShapeInterpreter.h - Abstract interpretation of shapes ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The interpreter evaluates only the integers and sizes of a function, as
// intervals, and checks each memory access. It visits the first and last
// iteration of each loop, where a monotonic index has its extremes. Concrete
// inputs keep this exact where symbolic bounds are not: at partial tiles,
// strides, remainders and branches on sizes.
//
// A run that counts work also bisects the iterations in between, until the trip
// counts, sizes and conditions are constant from one visited iteration to the
// next.
//
//===----------------------------------------------------------------------===//

#ifndef BENCH_LIB_ANALYSIS_SHAPEINTERPRETER_H
#define BENCH_LIB_ANALYSIS_SHAPEINTERPRETER_H

#include "IntegerRange.h"
#include "WorkCount.h"
#include "bench/Analysis/CostModel.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <deque>
#include <map>
#include <memory>
#include <set>

namespace mlir::linalg {
class LinalgOp;
} // namespace mlir::linalg

namespace bench {

/// A dynamic size of an argument, or the elements of an integer argument.
struct Variable {
  unsigned argument;
  /// The dimension, or -1 for the elements.
  int dim;
  /// The inclusive bounds. They are equal for a size, or a scalar used as one.
  int64_t low, high;
  /// The elements follow `FillPattern::Sorted`.
  bool isSorted = false;

  bool operator==(const Variable &) const = default;
};

/// A check that fails for the current values of the variables.
struct Violation {
  mlir::Operation *op;
  std::string message;
  VariableSet sources;
  /// The amount by which the checked value exceeds its bound.
  int64_t distance;
  /// The index is an argument's element, and every element is used.
  bool appliesToEveryElement = false;
};

/// The value that an op requires of a variable, computed from other variables.
struct Definition {
  int64_t value;
  VariableSet sources;
};

struct InterpreterResult {
  std::vector<Violation> violations;
  /// The pairs of variables that an op requires to be equal.
  std::vector<std::pair<int, int>> equalities;
  /// The pairs that are required to be equal only in conditional code.
  std::vector<std::pair<int, int>> conditionalEqualities;
  /// The first definition of each variable that has one.
  std::map<int, Definition> definitions;

  /// The variables that determine trip counts and sizes, and so the work done.
  VariableSet tripCountVars;
  /// The variables that determine the lower bound or step of a loop.
  VariableSet lowerBoundVars;
  /// The sizes that an index was checked against.
  VariableSet extentVars;
  /// The output sizes of sliding-window ops, such as convolutions.
  VariableSet windowOutputVars;
  /// The variables that any check depends on.
  VariableSet checkedVars;
  /// The variables that determine an access that could not be checked.
  VariableSet uncheckedVars;
  /// The variables that the condition of a branch depends on.
  VariableSet conditionVars;
  /// The constants that each variable is tested for equality with.
  std::map<int, std::set<int64_t>> comparedValues;
  /// The buffers of which two elements delimit a range, as in a CSR matrix.
  VariableSet rowPointerVars;
  /// The sizes of the buffers that such a range indexes.
  VariableSet entryCountVars;
  /// The pairs of buffers that hold the lower and upper bounds of one loop.
  std::set<std::pair<int, int>> boundBufferPairs;

  /// The variables give an outermost loop a trip count of zero.
  bool hasZeroTripLoop = false;
  /// The approximate number of operations that one call executes.
  double work = 0;
  /// These are set only if the run counts work and the count is exact.
  std::optional<double> flops;
  std::optional<double> bytes;
  Rounding rounding;
  /// The dead op with the most work, and that work.
  mlir::Operation *unusedOp = nullptr;
  double unusedWork = 0;
};

/// The abstraction of an SSA value: the ranges of its sizes and, if they are
/// integers, of its elements. The views of a buffer share `elements`.
struct AbstractValue {
  llvm::SmallVector<IntegerRange, 0> sizes;
  std::shared_ptr<IntegerRange> elements;
  /// The argument, constant, global or allocation that holds the elements. It
  /// is null for a computed tensor, and in a run that does not count work.
  mlir::Value root = {};
  /// The value's indices differ from those of `root`.
  bool isView = false;
  /// The part of `root` that a view covers.
  IndexBox window = {};

  /// Returns a view of the same elements with `viewSizes`.
  AbstractValue createView(llvm::ArrayRef<IntegerRange> viewSizes = {}) const {
    return {llvm::SmallVector<IntegerRange, 0>(viewSizes), elements, root, true,
            window};
  }
};

class ShapeInterpreter {
public:
  explicit ShapeInterpreter(mlir::func::FuncOp function) : function(function) {}

  /// Interprets the function with `variables` as its inputs. With `countFlops`,
  /// it also counts the FLOPs and bytes of one call.
  InterpreterResult run(llvm::ArrayRef<Variable> variables,
                        bool countFlops = false);
  /// Returns the cost of one execution of each op in `tags`, indexed by tag.
  Costs findCosts(llvm::ArrayRef<Variable> variables,
                  const llvm::DenseMap<mlir::Operation *, size_t> &tags);
  /// Returns the number of ops that all runs so far have visited.
  int64_t getVisitCount() const { return visitCount; }

private:
  using AbstractValues = llvm::SmallVector<AbstractValue>;
  struct LoopBounds {
    IntegerRange low, high, step;
  };
  /// One visited iteration of a loop.
  struct LoopStep {
    int64_t index;
    WorkCount work;
  };
  /// The outcome of one visit of a function.
  struct CallSummary {
    AbstractValues results;
    WorkCount workCount;
    /// The increase of `InterpreterResult::work`.
    double work = 0;
  };
  /// A recent run that did not count work.
  struct CachedRun {
    std::vector<Variable> variables;
    InterpreterResult result;
    int64_t visitCount;
  };
  /// The properties of a linalg op that are slow to query.
  struct LinalgSummary {
    llvm::SmallVector<mlir::AffineMap> maps;
    /// The body has no integer, access or call, so there is nothing to check.
    bool hasOnlyFloats;
  };

  // ShapeInterpreter.cpp
  InterpreterResult interpretFunction(llvm::ArrayRef<Variable> variables,
                                      bool countFlops);
  AbstractValue lookupValue(mlir::Value value);
  AbstractValues lookupValue(mlir::ValueRange values);
  IntegerRange getInteger(mlir::OpFoldResult value);
  llvm::SmallVector<IntegerRange>
  getIntegers(llvm::ArrayRef<mlir::OpFoldResult> values);
  llvm::SmallVector<IntegerRange> getIntegers(mlir::ValueRange values);
  void bindValue(mlir::Value value, AbstractValue abstract);
  void bindValue(mlir::Value value, const IntegerRange &integer);
  void bindValue(mlir::ValueRange values,
                 llvm::ArrayRef<AbstractValue> abstractValues);
  /// Returns `abstract` with the same sizes and with unknown elements that
  /// depend on `dependencies`.
  static AbstractValue
  widenToUnknown(AbstractValue abstract,
                 llvm::ArrayRef<IntegerRange> dependencies = {});
  void requireAtMost(mlir::Operation *op, const IntegerRange &a,
                     const IntegerRange &b,
                     llvm::function_ref<std::string()> formatMessage);
  void requireEqual(mlir::Operation *op, const IntegerRange &a,
                    const IntegerRange &b);
  void requireWithin(mlir::Operation *op, const IntegerRange &index,
                     const IntegerRange &size);
  /// Records that `length` values of `type` are reduced to one, if `type` is a
  /// floating-point type.
  void recordRounding(mlir::Type type, double length);
  /// Records the buffers of which `end - begin` subtracts two elements.
  void recordRowRange(const IntegerRange &begin, const IntegerRange &end);

  // InterpretControlFlow.cpp
  AbstractValues visit(mlir::Block &block);
  void visit(mlir::Operation *op);
  void dispatchOp(mlir::Operation *op);
  AbstractValues visitBody(mlir::Region &body,
                           llvm::ArrayRef<AbstractValue> arguments);
  /// Visits the regions of `op` that `regionIndex` may select.
  void visitBranches(mlir::Operation *op, const IntegerRange &regionIndex);
  void visitAffineIf(mlir::Operation *op);
  void visitSwitch(mlir::Operation *op);
  void visitUnstructured(llvm::ArrayRef<mlir::Block *> blocks,
                         mlir::ValueRange inits);
  void visitOpaque(mlir::Operation *op);

  // InterpretCalls.cpp
  void visitCall(mlir::func::CallOp call);
  AbstractValues visitCallee(mlir::func::FuncOp callee,
                             llvm::ArrayRef<AbstractValue> arguments);
  /// Returns everything that a visit of `callee` depends on.
  std::vector<int64_t>
  getCallKey(mlir::func::FuncOp callee,
             llvm::ArrayRef<AbstractValue> arguments) const;

  // InterpretLoops.cpp
  std::optional<llvm::SmallVector<LoopBounds>>
  getLoopBounds(mlir::Operation *loop);
  AbstractValues visitLoop(mlir::Operation *loop,
                           llvm::ArrayRef<LoopBounds> bounds,
                           const AbstractValues &inits);
  /// Adds the work of the iterations strictly between `first` and `last`.
  void countStepsBetween(const LoopStep &first, const LoopStep &last,
                         int64_t stepCount,
                         llvm::function_ref<LoopStep(int64_t)> visitStep);

  // InterpretCosts.cpp
  /// Returns the work that `action` visits, without adding it to `workCount`.
  WorkCount measureWork(llvm::function_ref<void()> action);
  void visitForCost(mlir::Operation *op, size_t tag);
  void visitUnlessDead(mlir::Operation *op);
  void recordArithmetic(mlir::Type type);
  double getByteSize(mlir::Value value);
  /// Records an access of `bytes` at `indices`, or anywhere if there are none.
  void recordAccess(mlir::Value buffer, double bytes,
                    llvm::ArrayRef<IntegerRange> indices = {});
  void recordFullAccess(mlir::Value buffer);
  /// Records that any part of the buffers among `values` may be accessed.
  void recordUnknownAccess(mlir::ValueRange values);
  void recordOperandAccesses(mlir::linalg::LinalgOp op,
                             llvm::ArrayRef<IntegerRange> extents);
  /// Records the accesses of an op that has no rule of its own.
  void recordOperandAccesses(mlir::Operation *op);
  /// Makes `value` a root. Values with the same `storage` share one.
  void setRoot(mlir::Value value, const void *storage);
  bool outlivesCall(mlir::Value root);
  /// Returns the distinct bytes of `root` in `accesses`, at most `maxBytes`.
  double countDistinctBytes(mlir::Value root, const BufferAccessCount &accesses,
                            double maxBytes);
  std::optional<double>
  countFunctionBytes(llvm::ArrayRef<AbstractValue> results);

  // InterpretData.cpp
  const LinalgSummary &getSummary(mlir::linalg::LinalgOp op);
  void visitLinalg(mlir::linalg::LinalgOp op);
  void recordFlops(mlir::Operation *op);
  void visitScalar(mlir::Operation *op);
  void visitAssert(mlir::Operation *op);
  void visitOther(mlir::Operation *op);
  IntegerRange getConstant(mlir::Attribute value);

  // InterpretLaunch.cpp
  bool visitLaunch(mlir::Operation *op);
  bool visitLaunchQuery(mlir::Operation *op);

  // InterpretMemory.cpp
  bool visitAccess(mlir::Operation *op);
  bool visitSlice(mlir::Operation *op);
  bool visitReshape(mlir::Operation *op);
  IntegerRange loadElement(mlir::Operation *op, mlir::Value buffer,
                           llvm::ArrayRef<IntegerRange> indices);
  void interpretAccess(mlir::Operation *op, mlir::Value buffer,
                       llvm::ArrayRef<IntegerRange> indices, mlir::Value stored,
                       llvm::ArrayRef<int64_t> lengths = {});

  mlir::func::FuncOp function;
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Attribute, IntegerRange> constants;
  llvm::DenseMap<mlir::Operation *, LinalgSummary> summaries;
  /// The first run that counts work computes this.
  std::optional<llvm::DenseSet<mlir::Operation *>> deadOps;
  llvm::DenseMap<const void *, mlir::Value> roots;
  int64_t visitCount = 0;
  std::deque<CachedRun> cachedRuns;

  llvm::DenseMap<mlir::Value, AbstractValue> environment;
  std::map<std::vector<int64_t>, CallSummary> callSummaries;
  InterpreterResult runResult;
  /// The variables that stand for elements, and not for sizes.
  VariableSet valueVariables;
  /// The subset of `valueVariables` that stands for several elements.
  VariableSet bufferVariables;
  llvm::ArrayRef<Variable> currentVariables;
  /// This is positive in code that may not run with the current inputs.
  int conditionalDepth = 0;
  /// This is positive where, in addition, a size may determine whether it runs.
  int sizeGuardDepth = 0;
  int loopDepth = 0;
  /// The product of the trip counts of the enclosing loops that carry a float.
  double reductionLength = 1;
  llvm::SmallPtrSet<mlir::Operation *, 4> activeCalls;
  /// Inside a GPU kernel, this holds the grid and block sizes, followed by the
  /// block and thread ids.
  llvm::SmallVector<IntegerRange> launchValues;
  bool isCounting = false;
  WorkCount workCount;
  int64_t remainingVisits = 0;

  /// This is non-null only during `findCosts`.
  const llvm::DenseMap<mlir::Operation *, size_t> *costTags = nullptr;
  llvm::DenseMap<size_t, std::optional<Cost>> costs;
  llvm::DenseMap<mlir::Value, size_t> bufferIds;
};

} // namespace bench

#endif // BENCH_LIB_ANALYSIS_SHAPEINTERPRETER_H
