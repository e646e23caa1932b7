//===- EntryAdapter.cpp - Calls compiled code as a model ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowering to LLVM erases the shapes and element types from a signature. The
// harness therefore calls a function with the model's signature, which passes
// its buffers on in the form that the compiled code expects.
//
//===----------------------------------------------------------------------===//

#include "EntryAdapter.h"

#include "bench/Analysis/Globals.h"
#include "bench/Dialect/Bench.h"
#include "bench/Runtime/ABI.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace bench;

static Type getBufferType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? MemRefType::get(tensor.getShape(), tensor.getElementType())
                : type;
}

static std::optional<unsigned> findTiedArgument(Value value) {
  while (auto result = dyn_cast<OpResult>(value)) {
    OpOperand *init = nullptr;
    if (auto op = dyn_cast<DestinationStyleOpInterface>(result.getOwner()))
      init = op.getTiedOpOperand(result);
    else if (auto loop = dyn_cast<LoopLikeOpInterface>(result.getOwner()))
      init = loop.getTiedLoopInit(result);
    if (!init)
      return std::nullopt;
    value = init->get();
  }
  return cast<BlockArgument>(value).getArgNumber();
}

EntrySpecification::EntrySpecification(func::FuncOp function)
    : name(function.getName()), location(function.getLoc()),
      type(FunctionType::get(
          function.getContext(),
          llvm::map_to_vector(function.getArgumentTypes(), getBufferType),
          llvm::map_to_vector(function.getResultTypes(), getBufferType))),
      tiedArguments(function.getNumResults()) {
  for (unsigned index : llvm::seq(function.getNumArguments()))
    inputs.push_back(function.getArgAttr(index, kInputAttr));
  if (auto exit = dyn_cast<func::ReturnOp>(function.front().back()))
    tiedArguments = llvm::map_to_vector(exit.getOperands(), findTiedArgument);
}

namespace {
/// Describes how the passes that lowered a function changed its signature.
struct CallingConvention {
  /// `drop-equivalent-buffer-results` removed the results tied to arguments.
  bool dropsTiedResults = false;
  /// `buffer-results-to-out-params` appended the memref results as arguments.
  bool hasOutParams = false;
  bool usesBarePointers = false;
};

/// Builds a call with one calling convention.
class AdapterBuilder {
public:
  AdapterBuilder(const EntrySpecification &specification,
                 CallingConvention convention);

  /// Returns the LLVM type of the lowered function, or null if the convention
  /// does not apply to the signature.
  Type getLoweredType() const;
  LLVM::LLVMFunctionType getCInterfaceType() const {
    return converter.convertFunctionTypeCWrapper(calleeType).first;
  }
  /// Fills the body of `function`, and sets its result types.
  void buildBody(func::FuncOp function, LLVM::LLVMFuncOp callee,
                 bool isCInterface) const;

private:
  bool isDropped(size_t result) const {
    return convention.dropsTiedResults && specification.tiedArguments[result];
  }
  bool isOutParam(size_t result) const {
    return convention.hasOutParams && !isDropped(result) &&
           isa<MemRefType>(specification.type.getResult(result));
  }
  /// Returns the LLVM value that packs the callee's results, if it has any.
  Value createCall(ImplicitLocOpBuilder &builder, LLVM::LLVMFuncOp callee,
                   ValueRange operands, bool isCInterface) const;

  const EntrySpecification &specification;
  CallingConvention convention;
  LLVMTypeConverter converter;
  /// The type that the callee had before it was converted to the LLVM dialect.
  FunctionType calleeType;
  /// The caller can allocate every out-parameter.
  bool hasStaticOutParams = true;
};
} // namespace

AdapterBuilder::AdapterBuilder(const EntrySpecification &specification,
                               CallingConvention convention)
    : specification(specification), convention(convention),
      converter(specification.type.getContext()) {
  auto arguments = llvm::to_vector(specification.type.getInputs());
  for (unsigned index : specification.unrankedArguments) {
    auto memref = cast<MemRefType>(arguments[index]);
    arguments[index] = UnrankedMemRefType::get(memref.getElementType(),
                                               memref.getMemorySpace());
  }
  SmallVector<Type> results;
  for (auto [index, type] : llvm::enumerate(specification.type.getResults())) {
    if (isOutParam(index)) {
      arguments.push_back(type);
      hasStaticOutParams &= hasStaticIdentityLayout(type);
    } else if (!isDropped(index)) {
      results.push_back(type);
    }
  }
  calleeType = specification.type.clone(arguments, results);
}

Type AdapterBuilder::getLoweredType() const {
  // A bare pointer does not say who owns a result, or where its elements start.
  if (!hasStaticOutParams ||
      (convention.usesBarePointers &&
       llvm::any_of(calleeType.getResults(), llvm::IsaPred<MemRefType>)))
    return nullptr;
  TypeConverter::SignatureConversion conversion(calleeType.getNumInputs());
  return converter.convertFunctionSignature(calleeType, /*isVariadic=*/false,
                                            convention.usesBarePointers,
                                            conversion);
}

static Value createTypeCast(ImplicitLocOpBuilder &builder, Type type,
                            Value value) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

Value AdapterBuilder::createCall(ImplicitLocOpBuilder &builder,
                                 LLVM::LLVMFuncOp callee, ValueRange operands,
                                 bool isCInterface) const {
  auto converted = llvm::map_to_vector(operands, [&](Value operand) {
    return createTypeCast(builder, converter.convertType(operand.getType()),
                          operand);
  });
  Location location = builder.getLoc();
  if (!isCInterface)
    return LLVM::CallOp::create(builder, callee,
                                converter.promoteOperands(
                                    location, operands, ValueRange(converted),
                                    builder, convention.usesBarePointers))
        .getResult();

  for (auto [operand, value] : llvm::zip(operands, converted))
    if (isa<BaseMemRefType>(operand.getType()))
      value = converter.promoteOneMemRefDescriptor(location, value, builder);
  Type resultType = converter.convertFunctionTypeCWrapper(calleeType).second;
  if (!resultType)
    return LLVM::CallOp::create(builder, callee, converted).getResult();
  // With zeros, a result that the callee does not set is never freed.
  Value slot = converter.promoteOneMemRefDescriptor(
      location, LLVM::ZeroOp::create(builder, resultType), builder);
  converted.insert(converted.begin(), slot);
  LLVM::CallOp::create(builder, callee, converted);
  return LLVM::LoadOp::create(builder, resultType, slot);
}

/// Returns `type` with a layout that any descriptor satisfies.
static Type eraseStaticLayout(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return type;
  SmallVector<int64_t> strides(memref.getRank(), ShapedType::kDynamic);
  return MemRefType(
      MemRefType::Builder(memref).setLayout(StridedLayoutAttr::get(
          type.getContext(), ShapedType::kDynamic, strides)));
}

void AdapterBuilder::buildBody(func::FuncOp function, LLVM::LLVMFuncOp callee,
                               bool isCInterface) const {
  auto builder = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                    function.addEntryBlock());
  SmallVector<Value> operands(function.getArguments());
  for (unsigned index : specification.unrankedArguments)
    operands[index] = memref::CastOp::create(
        builder, calleeType.getInput(index), operands[index]);
  SmallVector<Value> results(function.getNumResults());
  for (auto [index, type] : llvm::enumerate(specification.type.getResults())) {
    if (isOutParam(index))
      results[index] = operands.emplace_back(memref::AllocOp::create(
          builder, cast<MemRefType>(type),
          builder.getI64IntegerAttr(bench::abi::kAlignment)));
    else if (std::optional<unsigned> tied = specification.tiedArguments[index];
             tied && isDropped(index))
      results[index] = function.getArgument(*tied);
  }

  Value packed = createCall(builder, callee, operands, isCInterface);
  int64_t position = 0;
  for (auto [result, type] :
       llvm::zip(results, specification.type.getResults()))
    if (!result)
      result = createTypeCast(
          builder, eraseStaticLayout(type),
          calleeType.getNumResults() == 1
              ? packed
              : LLVM::ExtractValueOp::create(builder, packed, position++));
  func::ReturnOp::create(builder, results);
  function.setType(builder.getFunctionType(function.getArgumentTypes(),
                                           ValueRange(results).getTypes()));
}

static std::optional<CallingConvention>
inferCallingConvention(const EntrySpecification &specification,
                       Type loweredType) {
  for (bool usesBarePointers : {false, true})
    for (bool dropsTiedResults : {false, true})
      for (bool hasOutParams : {false, true})
        if (CallingConvention convention{dropsTiedResults, hasOutParams,
                                         usesBarePointers};
            loweredType &&
            AdapterBuilder(specification, convention).getLoweredType() ==
                loweredType)
          return convention;
  return std::nullopt;
}

void bench::outlineFunctionBody(func::FuncOp function) {
  ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
  auto callee =
      func::FuncOp::create(builder, (function.getName() + ".body").str(),
                           function.getFunctionType());
  callee.setPrivate();
  SymbolTable(function->getParentOp()).insert(callee);
  callee.getBody().takeBody(function.getBody());
  builder.setInsertionPointToStart(function.addEntryBlock());
  func::ReturnOp::create(
      builder, func::CallOp::create(builder, callee, function.getArguments())
                   .getResults());
}

LogicalResult bench::createAdaptedEntry(const EntrySpecification &specification,
                                        LLVM::LLVMFuncOp callee,
                                        LLVM::LLVMFunctionType loweredType,
                                        bool isCInterface) {
  for (Type type : llvm::concat<const Type>(specification.type.getInputs(),
                                            specification.type.getResults()))
    if (!isPassable(type))
      return emitError(specification.location)
             << "cannot time @" << specification.name
             << ": its signature has the unsupported type " << type;
  std::optional<CallingConvention> convention =
      inferCallingConvention(specification, loweredType);
  AdapterBuilder adapter(specification,
                         convention.value_or(CallingConvention()));
  if (callee.isExternal() && callee.isVarArg())
    callee.setFunctionType(adapter.getCInterfaceType());
  if (isCInterface ? callee.getFunctionType() != adapter.getCInterfaceType()
                   : !convention)
    return emitError(callee.getLoc())
           << "'" << (isCInterface ? callee.getName() : specification.name)
           << "' has the type " << callee.getFunctionType()
           << ", but the model's signature " << specification.type
           << " requires "
           << (isCInterface ? adapter.getCInterfaceType()
                            : adapter.getLoweredType());

  auto builder = OpBuilder::atBlockEnd(callee->getBlock());
  auto entry = func::FuncOp::create(builder, specification.location,
                                    specification.name, specification.type);
  for (auto [index, input] : llvm::enumerate(specification.inputs))
    entry.setArgAttr(index, kInputAttr, input);
  adapter.buildBody(entry, callee, isCInterface);
  outlineFunctionBody(entry);
  callee->setAttr(kDeterministicAttr, builder.getUnitAttr());
  // Inlining would specialize the callee for the harness's strides.
  if (!callee.isExternal()) {
    callee.setAlwaysInline(false);
    callee.setNoInline(true);
    callee.setLinkage(LLVM::Linkage::External);
    return success();
  }
  // An object from MLIR defines the entry function's name too, and its C
  // interface must call that definition.
  entry->setAttr("llvm.linkage",
                 builder.getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
  return success();
}
