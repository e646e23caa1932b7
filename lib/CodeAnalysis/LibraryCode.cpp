//===- LibraryCode.cpp - The functions and loops of a library -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LibraryCode.h"

#include "bench/Metadata/SpillSections.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using bench::CodeFunction;
using bench::LibraryCode;

Expected<std::unique_ptr<LibraryCode>> LibraryCode::open(StringRef path,
                                                         StringRef cpu) {
  auto code = std::make_unique<LibraryCode>();
  if (Error error =
          object::ObjectFile::createObjectFile(path).moveInto(code->file))
    return error;
  const auto *elf = dyn_cast<object::ELFObjectFileBase>(code->file.getBinary());
  if (!elf)
    return createStringError("the kernel library is not an ELF file");
  if (Error error = Disassembler::create(elf->makeTriple(), cpu)
                        .moveInto(code->disassembler))
    return error;
  if (Error error = code->readSymbols(*elf))
    return error;
  if (Error error = code->readSpillTables(*elf))
    return error;
  return code;
}

Error LibraryCode::readSymbols(const object::ELFObjectFileBase &elf) {
  for (object::ELFSymbolRef symbol : elf.symbols()) {
    if (symbol.getELFType() != ELF::STT_FUNC || symbol.getSize() == 0)
      continue;
    StringRef name, contents;
    uint64_t address = 0;
    object::section_iterator section = elf.section_end();
    if (Error error =
            joinErrors(joinErrors(symbol.getName().moveInto(name),
                                  symbol.getAddress().moveInto(address)),
                       symbol.getSection().moveInto(section)))
      return error;
    if (section == elf.section_end())
      continue;
    if (Error error = section->getContents().moveInto(contents))
      return error;
    CodeFunction &function = functions[address];
    function.name = name;
    function.address = address;
    function.bytes = arrayRefFromStringRef(
        contents.substr(address - section->getAddress(), symbol.getSize()));
    functionsByName[name] = &function;
  }
  for (const object::ELFPltEntry &entry :
       elf.getPltEntries(*disassembler->subtarget))
    if (entry.Symbol)
      if (Error error = object::SymbolRef(*entry.Symbol, &elf)
                            .getName()
                            .moveInto(imports[entry.Address]))
        return error;
  return Error::success();
}

Error LibraryCode::readSpillTables(const object::ELFObjectFileBase &elf) {
  for (const object::SectionRef &section : elf.sections()) {
    StringRef name, contents;
    if (Error error = section.getName().moveInto(name))
      return error;
    if (!is_contained({kSpillSection, kReloadSection, kCoverageSection}, name))
      continue;
    if (Error error = section.getContents().moveInto(contents))
      return error;
    for (; contents.size() >= sizeof(uint64_t);
         contents = contents.drop_front(sizeof(uint64_t))) {
      uint64_t address = support::endian::read64le(contents.begin());
      CodeFunction *function = findUndecodedFunctionAt(address);
      if (!function)
        continue;
      function->hasSpillTable = true;
      if (name != kCoverageSection)
        (name == kSpillSection ? spillAddresses : reloadAddresses)
            .insert(address);
    }
  }
  return Error::success();
}

CodeFunction *LibraryCode::findUndecodedFunctionAt(uint64_t address) {
  auto next = functions.upper_bound(address);
  if (next == functions.begin())
    return nullptr;
  CodeFunction &function = std::prev(next)->second;
  return address - function.address < function.bytes.size() ? &function
                                                            : nullptr;
}

CodeFunction *LibraryCode::decodeFunction(CodeFunction *function) {
  if (!function || std::exchange(function->isDecoded, true))
    return function;
  // Constant propagation in address order finds the functions whose addresses
  // are taken, which takes two instructions on AArch64.
  RegisterValues constants = {};
  SetVector<CodeFunction *> callees;
  auto addCallee = [&](std::optional<uint64_t> address) {
    if (auto callee = functions.find(address.value_or(0));
        callee != functions.end())
      callees.insert(&callee->second);
  };
  for (size_t offset = 0; offset < function->bytes.size();) {
    std::optional<bench::Instruction> instruction =
        disassembler->decodeInstruction(function->bytes.drop_front(offset),
                                        function->address + offset);
    if (!instruction)
      break;
    offset += instruction->size;
    instruction->isSpill = spillAddresses.contains(instruction->address);
    instruction->isReload = reloadAddresses.contains(instruction->address);
    if (is_contained({"abort", "exit"}, getImportName(*instruction)))
      instruction->fallsThrough = false;
    addCallee(instruction->target);
    instruction->execute(constants);
    if (const auto &assignment = instruction->assignment) {
      std::optional<uint64_t> &value = constants[assignment->first];
      // A literal is not an address in position-independent code.
      if (!instruction->isPcRelative && assignment->second.terms.empty())
        value.reset();
      addCallee(value);
    }
    function->instructions.push_back(std::move(*instruction));
  }
  function->callees.assign(callees.begin(), callees.end());
  findLoops(*function);
  return function;
}

CodeFunction *LibraryCode::findFunction(StringRef name) {
  return decodeFunction(functionsByName.lookup(name));
}

CodeFunction *LibraryCode::findFunctionAt(uint64_t address) {
  return decodeFunction(findUndecodedFunctionAt(address));
}

std::vector<const CodeFunction *>
LibraryCode::getReachableFunctions(CodeFunction &root) {
  SetVector<CodeFunction *> reached;
  reached.insert(&root);
  for (size_t i = 0; i < reached.size(); ++i)
    reached.insert_range(decodeFunction(reached[i])->callees);
  return {reached.begin(), reached.end()};
}

StringRef
LibraryCode::getImportName(const bench::Instruction &instruction) const {
  auto import = imports.find(instruction.target.value_or(0));
  return import == imports.end() ? "" : import->second;
}

StringRef LibraryCode::getSymbolName(uint64_t address) const {
  if (auto import = imports.find(address); import != imports.end())
    return import->second;
  auto function = functions.find(address);
  return function == functions.end() ? "" : StringRef(function->second.name);
}

std::pair<std::string, unsigned>
LibraryCode::getSourcePosition(uint64_t address) {
  if (!debugInfo)
    debugInfo = DWARFContext::create(*file.getBinary());
  std::optional<DILineInfo> info = debugInfo->getLineInfoForAddress(
      {address, object::SectionedAddress::UndefSection},
      {DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
       DINameKind::None});
  if (!info)
    return {};
  return {info->FileName, info->Line};
}
