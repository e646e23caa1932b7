//===- Knobs.cpp - The parameters of a transform script -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Schedule/Knobs.h"

#include "bench/Schedule/Script.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Transform/TuneExtension/TuneExtensionOps.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <format>

using namespace mlir;
using transform::tune::AlternativesOp;
using transform::tune::KnobOp;

/// Returns the name of `op` if it is a knob, and otherwise null.
static StringAttr getKnobName(Operation *op) {
  if (auto alternatives = dyn_cast<AlternativesOp>(op))
    return alternatives.getSelectedRegionParam() ? nullptr
                                                 : alternatives.getNameAttr();
  auto knob = dyn_cast<KnobOp>(op);
  return knob ? knob.getNameAttr() : nullptr;
}

static std::string printOption(Attribute option, bool elideType) {
  std::string printed;
  llvm::raw_string_ostream os(printed);
  option.print(os, elideType);
  return printed;
}

/// Formats `option` without its type, and a word without its quotes.
static std::string formatOptionBriefly(Attribute option) {
  if (auto number = dyn_cast<FloatAttr>(option);
      number && number.getValue().isFinite())
    return number.getType().isF32()
               ? std::format("{}", float(number.getValueAsDouble()))
               : std::format("{}", number.getValueAsDouble());
  auto text = dyn_cast<StringAttr>(option);
  bool isWord = text && !text.empty() && text != "all" &&
                llvm::all_of(text, llvm::isAlnum);
  return isWord ? text.str() : printOption(option, /*elideType=*/true);
}

/// Returns a distinct text of each of `options`.
static std::vector<std::string> formatOptions(ArrayRef<Attribute> options) {
  std::vector<std::string> texts;
  llvm::StringMap<unsigned> counts;
  for (Attribute option : options)
    ++counts[texts.emplace_back(formatOptionBriefly(option))];
  for (auto [text, option] : llvm::zip_equal(texts, options))
    if (counts[text] > 1)
      text = printOption(option, /*elideType=*/false);
  return texts;
}

/// Describes `op`, which must be a knob.
static bench::Knob describeKnob(Operation *op) {
  bench::Knob knob{getKnobName(op).str()};
  if (auto position = op->getLoc()->findInstanceOf<FileLineColLoc>())
    knob.location = std::format("{}:{}:{}", position.getFilename().str(),
                                position.getLine(), position.getColumn());
  if (auto alternatives = dyn_cast<AlternativesOp>(op)) {
    knob.options.emplace();
    for (unsigned region = 0; region < op->getNumRegions(); ++region)
      knob.options->push_back(std::to_string(region));
    if (IntegerAttr region = alternatives.getSelectedRegionAttrAttr())
      knob.selected = std::to_string(region.getValue().getSExtValue());
    return knob;
  }
  auto knobOp = cast<KnobOp>(op);
  Attribute selected = knobOp.getSelectedAttr();
  if (selected)
    knob.selected = printOption(selected, /*elideType=*/false);
  if (auto list = dyn_cast<ArrayAttr>(knobOp.getOptions())) {
    llvm::SetVector<Attribute> options(list.begin(), list.end());
    knob.options = formatOptions(options.getArrayRef());
    for (auto [text, option] : llvm::zip_equal(*knob.options, options))
      if (option == selected)
        knob.selected = text;
  }
  return knob;
}

std::vector<bench::Knob> bench::getKnobs(ModuleOp script) {
  std::vector<Knob> knobs;
  script.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!getKnobName(op))
      return;
    Knob knob = describeKnob(op);
    auto first = std::ranges::find(knobs, knob.name, &Knob::name);
    if (first == knobs.end())
      return knobs.push_back(std::move(knob));
    if (first->selected != knob.selected)
      first->selected.reset();
    if (!first->options) {
      first->options = knob.options;
    } else if (knob.options) {
      llvm::sort(*knob.options);
      llvm::erase_if(*first->options, [&](const std::string &option) {
        return !llvm::binary_search(*knob.options, option);
      });
    }
  });
  return knobs;
}

/// Returns whether `text` denotes `option`, ignoring spaces, quotes and an
/// omitted type.
static bool matchesOption(StringRef text, Attribute option) {
  auto removeSpacesAndQuotes = [](std::string printed) {
    llvm::erase_if(printed, [](char c) { return c == ' ' || c == '"'; });
    return printed;
  };
  if (auto floatOption = dyn_cast<FloatAttr>(option))
    if (double value = 0; !text.getAsDouble(value))
      return FloatAttr::get(floatOption.getType(), value) == floatOption;
  return llvm::any_of(ArrayRef{true, false}, [&](bool elideType) {
    return removeSpacesAndQuotes(printOption(option, elideType)) ==
           removeSpacesAndQuotes(text.str());
  });
}

static LogicalResult selectKnobValue(Operation *op, StringRef name,
                                     StringRef text) {
  auto emitInvalidValue = [&] {
    return emitError(op->getLoc())
           << "--param=" << name << "=" << text << ": the knob takes ";
  };
  if (auto alternatives = dyn_cast<AlternativesOp>(op)) {
    unsigned region = 0;
    if (text.getAsInteger(10, region) || region >= op->getNumRegions())
      return emitInvalidValue() << "0 to " << op->getNumRegions() - 1;
    alternatives.setSelectedRegionAttrAttr(
        Builder(op).getI64IntegerAttr(region));
    return success();
  }
  auto knob = cast<KnobOp>(op);
  Attribute value;
  if (auto options = dyn_cast<ArrayAttr>(knob.getOptions())) {
    const Attribute *match = llvm::find_if(options, [&](Attribute option) {
      return printOption(option, /*elideType=*/false) == text;
    });
    if (match == options.end())
      match = llvm::find_if(options, [&](Attribute option) {
        return matchesOption(text, option);
      });
    if (match == options.end())
      return emitInvalidValue() << "one of " << options;
    value = *match;
  } else if (value = parseAttribute(text, op->getContext()); !value) {
    return emitInvalidValue() << "an attribute";
  }
  knob.setSelectedAttr(value);
  return success();
}

LogicalResult
bench::setKnobs(ModuleOp script,
                const std::map<std::string, std::string> &params) {
  WalkResult walkResult = script.walk([&](Operation *op) -> WalkResult {
    StringAttr name = getKnobName(op);
    if (!name)
      return success();
    if (auto param = params.find(name.str()); param != params.end())
      return selectKnobValue(op, name, param->second);
    auto knob = dyn_cast<KnobOp>(op);
    if (knob ? knob.getSelected().has_value()
             : cast<AlternativesOp>(op).getSelectedRegionAttr().has_value())
      return success();
    InFlightDiagnostic error = emitError(op->getLoc())
                               << "the knob " << name << " has no value";
    error.attachNote(UnknownLoc::get(op->getContext()))
        << "select one in the script, or for --schedule pass --param="
        << name.strref() << "=VALUE";
    return error;
  });
  return failure(walkResult.wasInterrupted());
}
