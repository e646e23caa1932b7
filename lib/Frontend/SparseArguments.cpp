//===- SparseArguments.cpp - Passes sparse tensors as arrays --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The values keep the argument's index, so the runner generates and varies them
// like any other input. The pattern is fixed at compile time, but reaches the
// code as input data, so the compiler cannot specialize for it.
//
//===----------------------------------------------------------------------===//

#include "bench/Frontend/SparseArguments.h"

#include "SparseStorage.h"
#include "bench/Dialect/Bench.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using namespace mlir;
using namespace bench;
using sparse_tensor::SparseTensorType;

static constexpr double kDefaultDensity = 0.01;
/// The approximate bytes that generating one stored element takes.
static constexpr double kBytesPerStoredElement = 64;

namespace {
class SparseSignatureExpander {
public:
  SparseSignatureExpander(func::FuncOp function, const InputOptions &options,
                          UserInputs &inputs)
      : function(function), options(options), inputs(inputs),
        builder(ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                   &function.front())),
        randomEngine(options.seed) {}

  /// Returns the sizes of each argument, and makes them the only valid ones.
  FailureOr<std::vector<std::vector<int64_t>>> fixSizes();
  /// Returns a description of the tensor for the report.
  FailureOr<std::string> expandArgument(unsigned index,
                                        ArrayRef<int64_t> sizes);
  void expandResults();

  double storedCount = 0, elementCount = 0;
  bool hasRandomPattern = false;

private:
  InFlightDiagnostic emitArgumentError(unsigned index) {
    return emitError(function.getLoc()) << "sparse argument " << index << ": ";
  }
  /// Stores the nonzero elements of `dense`, and returns their values.
  static std::string storeNonzeros(StringRef dense, Element element,
                                   SparseStorage &storage);
  /// Appends an argument that holds `indices`, in `columnCount` columns.
  FailureOr<Value> addIndexArgument(ArrayRef<uint64_t> indices, Type type,
                                    int64_t columnCount, bool isSorted);

  func::FuncOp function;
  const InputOptions &options;
  UserInputs &inputs;
  ImplicitLocOpBuilder builder;
  std::mt19937_64 randomEngine;
};
} // namespace

FailureOr<std::vector<std::vector<int64_t>>>
SparseSignatureExpander::fixSizes() {
  std::vector<std::vector<int64_t>> sizes;
  for (Type type : function.getArgumentTypes())
    sizes.push_back(getShape(type).vec());
  if (llvm::none_of(function.getArgumentTypes(), [](Type type) {
        return isSparse(type) && ShapedType::isDynamicShape(getShape(type));
      }))
    return sizes;

  CaseOptions caseOptions = inputs.options;
  caseOptions.allowsSparseArguments = true;
  caseOptions.samples = 1;
  caseOptions.memoryLimit = UINT64_MAX;
  FailureOr<std::vector<InputCase>> cases =
      generateInputCases(function, caseOptions);
  if (failed(cases))
    return failure();
  if (cases->size() > 1)
    return emitError(function.getLoc())
           << "a sparse argument is generated for one shape, so --dim cannot "
              "list several values";
  std::vector<DimConstraint> &constraints = inputs.options.userConstraints;
  std::erase_if(constraints, [](const DimConstraint &constraint) {
    return constraint.dim >= 0;
  });
  for (unsigned index = 0; index < sizes.size(); ++index)
    for (auto [dim, size] : llvm::enumerate(sizes[index])) {
      if (ShapedType::isStatic(size))
        continue;
      size = cases->front().arguments[index].sizes[dim];
      if (!isSparse(function.getArgumentTypes()[index]))
        constraints.push_back(
            {index, static_cast<int>(dim), {size}, size, size});
    }
  return sizes;
}

std::string SparseSignatureExpander::storeNonzeros(StringRef dense,
                                                   Element element,
                                                   SparseStorage &storage) {
  uint64_t bytes = element.getByteSize();
  // Multiplying by a mask leaves negative zeros, which are not stored either.
  std::string negativeZero(bytes, '\0');
  if (element.isFloat() && !element.getNarrowFloat())
    negativeZero.back() = '\x80';
  std::vector<std::pair<uint64_t, uint64_t>> nonzeros;
  for (uint64_t offset = 0; offset < dense.size(); offset += bytes)
    if (StringRef value = dense.substr(offset, bytes);
        value != negativeZero && !value.ltrim('\0').empty())
      nonzeros.emplace_back(storage.getElementAt(offset / bytes), offset);
  llvm::sort(nonzeros);
  std::vector<uint64_t> valueIndices = storage.storeElements(
      llvm::to_vector_of<uint64_t>(llvm::make_first_range(nonzeros)));
  std::string values(storage.valueCount * bytes, '\0');
  for (auto [index, nonzero] : llvm::zip(valueIndices, nonzeros))
    std::memcpy(&values[index * bytes], dense.data() + nonzero.second, bytes);
  return values;
}

FailureOr<Value>
SparseSignatureExpander::addIndexArgument(ArrayRef<uint64_t> indices, Type type,
                                          int64_t columnCount, bool isSorted) {
  Element element = getElement(type).value_or(Element());
  uint64_t maxIndex = indices.empty() ? 0 : *llvm::max_element(indices);
  if (!llvm::isUIntN(element.bits, maxIndex))
    return emitError(function.getLoc())
           << "the index " << maxIndex << " of a sparse argument does not fit "
           << type << "; widen posWidth and crdWidth, or lower --density";
  unsigned index = function.getNumArguments();
  SmallVector<int64_t> shape{std::ssize(indices) / columnCount};
  if (columnCount > 1)
    shape.push_back(columnCount);
  (void)function.insertArgument(index, RankedTensorType::get(shape, type), {},
                                function.getLoc());
  std::string &data = inputs.data[index];
  for (uint64_t value : indices)
    data.append(reinterpret_cast<const char *>(&value), element.partBytes);
  inputs.options.userConstraints.push_back(
      {index, -1, {}, 0, static_cast<int64_t>(maxIndex), /*isData=*/true});
  // The cost model counts loops over bounded row pointers as if the rows had
  // equal lengths, which gives their total number of iterations.
  if (isSorted)
    inputs.options.userRanges[index] = {0, static_cast<double>(maxIndex)};
  return function.getArgument(index);
}

static bool hasSupportedLevels(SparseTensorType type) {
  return !type.getEncoding().isSlice() &&
         (type.isIdentity() || type.getDimToLvl().getNumSymbols() == 0) &&
         llvm::all_of(llvm::seq(type.getLvlRank()), [&](uint64_t level) {
           return type.isDenseLvl(level) || type.isCompressedLvl(level) ||
                  (type.isSingletonLvl(level) && level > 0 &&
                   !type.isUniqueLvl(level - 1));
         });
}

FailureOr<std::string>
SparseSignatureExpander::expandArgument(unsigned index,
                                        ArrayRef<int64_t> sizes) {
  BlockArgument argument = function.getArgument(index);
  auto declaredType = cast<RankedTensorType>(argument.getType());
  SparseTensorType type(declaredType.clone(sizes));
  std::optional<Element> element = getElement(type.getElementType());
  if (!element || !hasSupportedLevels(type))
    return emitArgumentError(index)
           << "cannot generate " << declaredType
           << "; the levels must be dense, compressed or singleton";
  double denseCount = 1;
  for (int64_t size : sizes)
    denseCount *= static_cast<double>(size);
  if (denseCount < 1 || denseCount > 0x1p62 ||
      llvm::product_of(type.getLvlShape()) != llvm::product_of(sizes))
    return emitArgumentError(index)
           << "the shape must be a multiple of the block size, with 1 to 2^62 "
              "elements; got "
           << type.getRankedTensorType();

  SparseStorage storage(type);
  auto data = inputs.data.find(index);
  bool isExplicit =
      data != inputs.data.end() && data->second.size() > element->getByteSize();
  if (isExplicit) {
    data->second = storeNonzeros(data->second, *element, storage);
  } else {
    double density = options.density > 0 ? options.density : kDefaultDensity;
    if (density * denseCount * kBytesPerStoredElement >
        static_cast<double>(options.memoryLimit))
      return emitArgumentError(index)
             << "its stored elements do not fit in memory; lower --density";
    storage.storeElements(storage.sampleElements(density, randomEngine));
    hasRandomPattern = true;
  }

  SmallVector<Value> levels;
  uint64_t cooStart = type.getAoSCOOStart();
  for (uint64_t level = 0; level < type.getLvlRank() && level <= cooStart;
       ++level) {
    if (type.isDenseLvl(level))
      continue;
    // The levels of a trailing COO region share one interleaved array.
    uint64_t columnCount = level == cooStart ? type.getLvlRank() - level : 1;
    std::vector<uint64_t> coordinates;
    for (size_t row = 0; row < storage.coordinates[level].size(); ++row)
      for (uint64_t column = 0; column < columnCount; ++column)
        coordinates.push_back(storage.coordinates[level + column][row]);
    auto addLevel = [&](FailureOr<Value> array) {
      levels.push_back(array.value_or(Value()));
      return succeeded(array);
    };
    if ((type.isWithPos(level) &&
         !addLevel(addIndexArgument(storage.positions[level], type.getPosType(),
                                    1, /*isSorted=*/true))) ||
        !addLevel(addIndexArgument(coordinates, type.getCrdType(),
                                   static_cast<int64_t>(columnCount),
                                   /*isSorted=*/false)))
      return failure();
  }

  auto valueCount = static_cast<int64_t>(storage.valueCount);
  auto assembled = sparse_tensor::AssembleOp::create(
      builder, type.getRankedTensorType(), levels, argument);
  Value tensor = assembled;
  if (tensor.getType() != declaredType)
    tensor = tensor::CastOp::create(builder, declaredType, tensor);
  argument.replaceAllUsesExcept(tensor, assembled);
  argument.setType(RankedTensorType::get({valueCount}, type.getElementType()));
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           function.getResultTypes()));
  storedCount += static_cast<double>(valueCount);
  elementCount += denseCount;
  return llvm::formatv("arg{0} is a sparse {1:$[x]} tensor that stores {2} "
                       "elements, {3}",
                       index, llvm::make_range(sizes.begin(), sizes.end()),
                       valueCount,
                       isExplicit ? "for the nonzeros of its --input"
                                  : "at random positions; --density sets their "
                                    "fraction")
      .str();
}

void SparseSignatureExpander::expandResults() {
  function.walk([&](func::ReturnOp exit) {
    builder.setInsertionPoint(exit);
    SmallVector<Value> results(exit.getOperands());
    for (auto [index, tensor] : llvm::enumerate(exit.getOperands())) {
      if (!isSparse(tensor.getType()))
        continue;
      results[index] = sparse_tensor::ToValuesOp::create(builder, tensor);
      SparseTensorType type = sparse_tensor::getSparseTensorType(tensor);
      uint64_t cooStart = type.getAoSCOOStart();
      for (uint64_t level = 0; level < type.getLvlRank() && level <= cooStart;
           ++level) {
        if (type.isWithPos(level))
          results.push_back(
              sparse_tensor::ToPositionsOp::create(builder, tensor, level));
        if (level == cooStart)
          results.push_back(
              sparse_tensor::ToCoordinatesBufferOp::create(builder, tensor));
        else if (type.isWithCrd(level))
          results.push_back(
              sparse_tensor::ToCoordinatesOp::create(builder, tensor, level));
      }
    }
    exit->setOperands(results);
    function.removeResAttrsAttr();
    function.setType(builder.getFunctionType(function.getArgumentTypes(),
                                             exit.getOperandTypes()));
  });
}

LogicalResult bench::expandSparseSignature(func::FuncOp function,
                                           const InputOptions &options,
                                           UserInputs &inputs,
                                           BuildInfo &build) {
  SparseSignatureExpander expander(function, options, inputs);
  if (llvm::any_of(function.getArgumentTypes(), isSparse)) {
    function.getContext()->loadDialect<tensor::TensorDialect>();
    auto sizes = expander.fixSizes();
    if (failed(sizes))
      return failure();
    for (auto [index, argumentSizes] : llvm::enumerate(*sizes)) {
      if (!isSparse(function.getArgumentTypes()[index]))
        continue;
      FailureOr<std::string> note =
          expander.expandArgument(index, argumentSizes);
      if (failed(note))
        return failure();
      build.notes.push_back(*note);
    }
    build.density = expander.storedCount / expander.elementCount;
  }
  if (options.density > 0 && !expander.hasRandomPattern)
    return emitError(function.getLoc())
           << "--density does not apply: @" << function.getName()
           << " has no sparse argument whose pattern is generated";
  if (llvm::any_of(function.getResultTypes(), isSparse))
    expander.expandResults();
  return success();
}
