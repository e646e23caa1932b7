//===- UserInputs.cpp - Parses the options that set arguments -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Frontend/UserInputs.h"

#include "bench/Dialect/Bench.h"
#include "bench/Inputs/Input.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace mlir;
using namespace bench;

std::vector<std::string> bench::getArgumentNames(func::FuncOp function) {
  std::vector<std::string> names;
  for (BlockArgument argument : function.getArguments()) {
    auto named = dyn_cast<NameLoc>(argument.getLoc());
    names.push_back(named ? named.getName().str() : "");
  }
  return names;
}

namespace {
class InputOptionParser {
public:
  InputOptionParser(func::FuncOp function, ArrayRef<std::string> names)
      : function(function), names(names) {}
  LogicalResult addInput(StringRef text);
  /// Reads each argument that no other option sets from the archive at `path`.
  LogicalResult addArchive(StringRef path);
  LogicalResult addRange(StringRef text);
  /// Adds the values of `--input` and `--input-range`.
  LogicalResult addValues(const InputOptions &options);
  LogicalResult addDim(StringRef text);
  LogicalResult addResident(StringRef name);

  UserInputs inputs;
  /// If set, only the values of unranked arguments are read, for their shapes.
  std::optional<std::map<unsigned, std::vector<int64_t>>> unrankedShapes;

private:
  InFlightDiagnostic emitOptionError() {
    return emitError(function.getLoc()) << option << ": ";
  }
  FailureOr<unsigned> findArgument(StringRef name);
  FailureOr<DimConstraint> parseSizes(StringRef text);
  FailureOr<InputType> getInputType(unsigned index);
  LogicalResult
  setValue(unsigned index,
           function_ref<llvm::Expected<Input>(const InputType &)> readValue);
  using Bounds = std::pair<double, double>;
  FailureOr<Bounds> parseIntegerBounds(StringRef text, Element element);
  FailureOr<Bounds> parseFloatBounds(StringRef text, FloatType type);

  func::FuncOp function;
  ArrayRef<std::string> names;
  /// The option that is being parsed, which prefixes each error message.
  std::string option;
  bool hasArchive = false;
};
} // namespace

FailureOr<unsigned> InputOptionParser::findArgument(StringRef name) {
  name.consume_front("%");
  size_t named = llvm::find(names, name) - names.begin();
  bool isNamed = !name.empty() && named < names.size();
  StringRef digits = name;
  bool hasPrefix = digits.consume_front("arg");
  unsigned position = 0;
  if (!digits.getAsInteger(10, position) && position < names.size()) {
    if (isNamed && hasPrefix && named != position)
      return emitOptionError() << "%" << name << " is at position " << named
                               << " in the text, so '" << name
                               << "' is ambiguous; specify the position alone";
    return position;
  }
  if (isNamed)
    return named;
  InFlightDiagnostic error = emitOptionError() << "@" << function.getName()
                                               << " has no argument '" << name
                                               << "'; it has " << names.size();
  if (!names.empty())
    error << ", counted from 0: " << llvm::join(names.take_front(12), ", ")
          << (names.size() > 12 ? ", ..." : "");
  return error;
}

/// Returns the minimum and the maximum of the integers in `bytes`.
static std::pair<int64_t, int64_t> findBounds(StringRef bytes,
                                              Element element) {
  std::pair<int64_t, int64_t> bounds{INT64_MAX, INT64_MIN};
  for (size_t offset = 0; offset < bytes.size(); offset += element.partBytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + offset, element.partBytes);
    int64_t value =
        element.kind == ElementKind::Signed
            ? llvm::SignExtend64(bits, element.bits)
            : static_cast<int64_t>(std::min<uint64_t>(bits, INT64_MAX));
    bounds = {std::min(bounds.first, value), std::max(bounds.second, value)};
  }
  return bytes.empty() ? std::pair<int64_t, int64_t>() : bounds;
}

LogicalResult InputOptionParser::addInput(StringRef text) {
  StringRef name = text.split('=').first;
  option = ("--input=" + name).str();
  if (!text.contains('='))
    return emitOptionError()
           << "expected NAME=VALUE or NAME=@FILE, where NAME is a "
              "position or a name";
  FailureOr<unsigned> index = findArgument(name);
  if (failed(index))
    return failure();
  return setValue(*index, [&](const InputType &type) {
    return readInput(text.split('=').second, type,
                     {"arg" + std::to_string(*index), names[*index]});
  });
}

/// Returns the type of a real or imaginary part of the elements of `type`.
static Type getPartType(Type type) {
  Type element = getElementTypeOrSelf(type);
  auto complex = dyn_cast<ComplexType>(element);
  return complex ? complex.getElementType() : element;
}

FailureOr<InputType> InputOptionParser::getInputType(unsigned index) {
  Type type = function.getArgumentTypes()[index];
  std::optional<Element> element = getElement(getElementTypeOrSelf(type));
  if (!element)
    return emitOptionError()
           << "arg" << index << " has the unsupported type " << type;
  InputType inputType{*element, getShape(type).vec(),
                      getPartType(type).isSignlessInteger(), !isUnranked(type)};
  if (!inputType.hasRank)
    inputType.shape = {ShapedType::kDynamic};
  return inputType;
}

LogicalResult InputOptionParser::setValue(
    unsigned index,
    function_ref<llvm::Expected<Input>(const InputType &)> readValue) {
  Type type = function.getArgumentTypes()[index];
  if (unrankedShapes && !isUnranked(type))
    return success();
  FailureOr<InputType> inputType = getInputType(index);
  if (failed(inputType))
    return failure();
  llvm::Expected<Input> input = readValue(*inputType);
  if (!input)
    return emitOptionError() << "arg" << index << " is " << type << ": "
                             << toString(input.takeError());
  if (unrankedShapes) {
    (*unrankedShapes)[index] = input->shape;
    inputs.data.try_emplace(index);
    return success();
  }
  for (auto [dim, size] : llvm::enumerate(input->shape))
    if (ShapedType::isDynamic(inputType->shape[dim]) && size >= 0)
      inputs.options.userConstraints.push_back(
          {index, static_cast<int>(dim), {size}, size, size});
  if (getElementTypeOrSelf(type).isIntOrIndex()) {
    auto [low, high] = findBounds(input->bytes, inputType->element);
    inputs.options.userConstraints.push_back(
        {index, -1, {}, low, high, /*isData=*/isa<ShapedType>(type)});
  }
  if (!inputs.data.try_emplace(index, std::move(input->bytes)).second)
    return emitOptionError() << "arg" << index << " is specified twice";
  return success();
}

LogicalResult InputOptionParser::addArchive(StringRef path) {
  option = ("--input=@" + path).str();
  if (std::exchange(hasArchive, true))
    return emitOptionError() << "only one archive can set every argument";
  for (unsigned index = 0; index < names.size(); ++index) {
    if (inputs.data.contains(index) ||
        inputs.options.userRanges.contains(index))
      continue;
    std::vector<std::string> keys;
    if (!names[index].empty())
      keys.push_back(names[index]);
    // The key `argN` belongs to `%argN`, even at another position.
    if (std::string positional = "arg" + std::to_string(index);
        !llvm::is_contained(names, positional))
      keys.push_back(positional);
    if (failed(setValue(index, [&](const InputType &type) {
          return readNamedEntry(path, type, keys);
        })))
      return failure();
  }
  return success();
}

FailureOr<InputOptionParser::Bounds>
InputOptionParser::parseIntegerBounds(StringRef text, Element element) {
  // The runner stores the bounds as doubles, which are exact up to 53 bits.
  bool isSigned = element.kind == ElementKind::Signed;
  int64_t maxValue =
      isSigned ? llvm::maxIntN(std::min<int64_t>(element.bits, 54))
               : static_cast<int64_t>(
                     llvm::maxUIntN(std::min<uint64_t>(element.bits, 53)));
  int64_t minValue = isSigned ? -maxValue - 1 : 0;
  auto [lowText, highText] = text.split(':');
  int64_t low = 0;
  int64_t high = 0;
  if (lowText.trim().getAsInteger(10, low) ||
      highText.trim().getAsInteger(10, high) || low < minValue || low > high ||
      high > maxValue)
    return emitOptionError() << "expected integers with " << minValue
                             << " <= LOW <= HIGH <= " << maxValue;
  return Bounds(static_cast<double>(low), static_cast<double>(high));
}

FailureOr<InputOptionParser::Bounds>
InputOptionParser::parseFloatBounds(StringRef text, FloatType type) {
  auto [lowText, highText] = text.split(':');
  double low = 0;
  double high = 0;
  if (lowText.trim().getAsDouble(low) || highText.trim().getAsDouble(high) ||
      !std::isfinite(high - low) || low > high)
    return emitOptionError() << "expected finite numbers with LOW <= HIGH";
  auto roundToType = [&](double value, llvm::RoundingMode mode) {
    llvm::APFloat rounded(value);
    bool losesInfo = false;
    rounded.convert(type.getFloatSemantics(),
                    low == high ? llvm::RoundingMode::NearestTiesToEven : mode,
                    &losesInfo);
    return rounded.convertToDouble();
  };
  // Round the bounds inward, so that no element is rounded out of the range.
  Bounds bounds(roundToType(low, llvm::RoundingMode::TowardPositive),
                roundToType(high, llvm::RoundingMode::TowardNegative));
  if (bounds.first > bounds.second || !std::isfinite(bounds.first))
    return emitOptionError() << "the range contains no value of " << Type(type);
  return bounds;
}

LogicalResult InputOptionParser::addRange(StringRef text) {
  auto [name, range] = text.split('=');
  option = ("--input-range=" + text).str();
  if (!range.contains(':'))
    return emitOptionError() << "expected NAME=LOW:HIGH";
  FailureOr<unsigned> index = findArgument(name);
  if (failed(index))
    return failure();
  FailureOr<InputType> inputType = getInputType(*index);
  if (failed(inputType))
    return failure();
  Type type = function.getArgumentTypes()[*index];
  auto floatType = dyn_cast<FloatType>(getPartType(type));
  FailureOr<Bounds> bounds =
      floatType ? parseFloatBounds(range, floatType)
                : parseIntegerBounds(range, inputType->element);
  if (failed(bounds))
    return failure();
  if (inputs.data.contains(*index) ||
      !inputs.options.userRanges.try_emplace(*index, *bounds).second)
    return emitOptionError() << "arg" << *index << " is specified twice";
  // A single integer is sampled like a size, because it may determine the work.
  bool isSingleValue =
      llvm::all_of(inputType->shape, [](int64_t size) { return size == 1; });
  if (getElementTypeOrSelf(type).isIntOrIndex())
    inputs.options.userConstraints.push_back(
        {*index,
         -1,
         {},
         static_cast<int64_t>(bounds->first),
         static_cast<int64_t>(bounds->second),
         /*isData=*/!isSingleValue});
  return success();
}

LogicalResult InputOptionParser::addResident(StringRef name) {
  option = ("--resident=" + name).str();
  FailureOr<unsigned> index = findArgument(name);
  if (succeeded(index) && !llvm::is_contained(inputs.resident, *index))
    inputs.resident.push_back(*index);
  llvm::sort(inputs.resident);
  return index;
}

FailureOr<DimConstraint> InputOptionParser::parseSizes(StringRef text) {
  bool isRange = text.contains(':');
  DimConstraint constraint = {};
  for (StringRef part : llvm::split(text, isRange ? ':' : ',')) {
    int64_t &size = constraint.values.emplace_back();
    if (part.trim().getAsInteger(10, size) || size < 0 || size > kMaxSize)
      return emitOptionError()
             << "'" << part << "' is not a size; expected V, V,V... or LO:HI";
  }
  constraint.low = constraint.values.front();
  constraint.high = constraint.values.back();
  if (isRange &&
      (constraint.values.size() != 2 || constraint.low > constraint.high))
    return emitOptionError() << "a range is LO:HI, with LO at most HI";
  if (isRange)
    constraint.values.clear();
  else
    constraint.high = constraint.low;
  return constraint;
}

LogicalResult InputOptionParser::addDim(StringRef text) {
  auto [name, sizes] = text.split('=');
  option = ("--dim=" + text).str();
  if (!text.contains('=') || name.empty())
    return emitOptionError()
           << "expected NAME=VALUE, as in --dim=arg0.0=128 or "
              "--dim=all=128";
  FailureOr<DimConstraint> constraint = parseSizes(sizes);
  if (failed(constraint))
    return failure();
  if (name == "all") {
    inputs.options.defaultSizeConstraint = constraint;
    return success();
  }

  auto [argumentName, dimName] = name.rsplit('.');
  if (dimName.getAsInteger(10, constraint->dim) || constraint->dim < 0) {
    argumentName = name;
    constraint->dim = -1;
  }
  FailureOr<unsigned> index = findArgument(argumentName);
  if (failed(index))
    return failure();
  constraint->argument = *index;
  Type type = function.getArgumentTypes()[*index];
  std::vector<int64_t> shape = getShape(type).vec();
  if (constraint->dim < 0 && !type.isIntOrIndex())
    return emitOptionError() << "name one dimension of arg" << *index
                             << ", as in arg" << *index << ".0";
  // A boolean has no sign bit.
  if (constraint->dim < 0 && !type.isIndex() &&
      !llvm::isIntN(std::max(type.getIntOrFloatBitWidth(), 2U),
                    constraint->values.empty()
                        ? constraint->high
                        : *llvm::max_element(constraint->values)))
    return emitOptionError() << "the value does not fit " << type;
  if (constraint->dim >= static_cast<int>(shape.size()))
    return emitOptionError() << "arg" << *index << " is " << type
                             << ", which has no dimension " << constraint->dim;
  if (constraint->dim >= 0 && ShapedType::isStatic(shape[constraint->dim]) &&
      constraint->values != std::vector{shape[constraint->dim]})
    return emitOptionError() << "arg" << *index << " is " << type
                             << ", where that size is not dynamic";
  inputs.options.userConstraints.push_back(*constraint);
  return success();
}

LogicalResult InputOptionParser::addValues(const InputOptions &options) {
  for (const std::string &text : options.inputs)
    if (!text.starts_with('@') && failed(addInput(text)))
      return failure();
  for (const std::string &text : options.ranges)
    if (failed(addRange(text)))
      return failure();
  for (StringRef text : options.inputs)
    if (text.consume_front("@") && failed(addArchive(text)))
      return failure();
  return success();
}

FailureOr<std::map<unsigned, std::vector<int64_t>>>
bench::readUnrankedShapes(func::FuncOp function, ArrayRef<std::string> names,
                          const InputOptions &options) {
  InputOptionParser parser(function, names);
  parser.unrankedShapes.emplace();
  if (failed(parser.addValues(options)))
    return failure();
  return std::move(*parser.unrankedShapes);
}

FailureOr<UserInputs> bench::readUserInputs(func::FuncOp function,
                                            ArrayRef<std::string> names,
                                            const InputOptions &options) {
  InputOptionParser parser(function, names);
  parser.inputs.options = {
      {}, std::nullopt, options.dimSamples, options.seed, options.memoryLimit};
  for (const std::string &text : options.dims)
    if (failed(parser.addDim(text)))
      return failure();
  if (failed(parser.addValues(options)))
    return failure();
  for (const std::string &name : options.resident)
    if (failed(parser.addResident(name)))
      return failure();
  return std::move(parser.inputs);
}
