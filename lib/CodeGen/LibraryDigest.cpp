//===- LibraryDigest.cpp - Identifies code and data -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A linked library cannot be hashed, because the length of its paths and names
// shifts its addresses. So the objects are hashed before linking, with each
// symbol replaced by the position of its definition, and the linker stores the
// digest as the library's build ID.
//
//===----------------------------------------------------------------------===//

#include "bench/CodeGen/LibraryDigest.h"

#include "bench/Runtime/ABI.h"
#include "bench/Support/Cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using namespace llvm;

namespace {
/// Serializes the allocated sections of objects, with their relocations.
class ObjectSerializer {
public:
  Error addObjects(ArrayRef<std::string> objects);

  std::string text;

private:
  /// Returns the position of a symbol that its object defines, or else "".
  Expected<std::string> getDefinition(object::ELFSymbolRef symbol) const;
  Error addDefinitions(const object::ELFObjectFileBase &file);
  Error addContents(object::ELFSectionRef section);
  Error addRelocations(object::SectionRef section);

  /// Numbers the allocated sections, because debug sections shift the indices.
  DenseMap<object::SectionRef, unsigned> sectionNumbers;
  /// Maps the name of each global symbol to its positions.
  StringMap<std::string> definitions;
};
} // namespace

/// Returns `manifest` without its metadata, which has paths, names and source
/// locations. Any other bytes are returned unchanged.
static std::string removeManifestMetadata(StringRef manifest) {
  bench::abi::Manifest header;
  if (manifest.size() < sizeof(header))
    return manifest.str();
  std::memcpy(&header, manifest.data(), sizeof(header));
  uint64_t valueBytes = (uint64_t{header.argumentCount} + header.resultCount) *
                        sizeof(bench::abi::Value);
  if (manifest.size() != sizeof(header) + valueBytes + header.descriptionBytes)
    return manifest.str();
  header.descriptionBytes = 0;
  std::string bytes = manifest.take_front(sizeof(header) + valueBytes).str();
  std::memcpy(bytes.data(), &header, sizeof(header));
  return bytes;
}

Expected<std::string>
ObjectSerializer::getDefinition(object::ELFSymbolRef symbol) const {
  Expected<uint32_t> flags = symbol.getFlags();
  if (!flags)
    return flags.takeError();
  if (*flags & object::SymbolRef::SF_Undefined)
    return "";
  Expected<object::section_iterator> section = symbol.getSection();
  if (!section)
    return section.takeError();
  // The value of a common symbol is its size.
  Expected<uint64_t> value = symbol.getValue();
  if (!value)
    return value.takeError();
  return formatv("[{0} {1} {2}]", sectionNumbers.lookup(**section), *value,
                 *flags & object::SymbolRef::SF_Weak)
      .str();
}

Error ObjectSerializer::addDefinitions(const object::ELFObjectFileBase &file) {
  for (object::ELFSectionRef section : file.sections())
    if (section.getFlags() & ELF::SHF_ALLOC)
      sectionNumbers.try_emplace(section, sectionNumbers.size() + 1);
  for (object::ELFSymbolRef symbol : file.symbols()) {
    if (symbol.getBinding() == ELF::STB_LOCAL)
      continue;
    StringRef name;
    std::string definition;
    if (Error error = joinErrors(symbol.getName().moveInto(name),
                                 getDefinition(symbol).moveInto(definition)))
      return error;
    definitions[name] += definition;
  }
  return Error::success();
}

Error ObjectSerializer::addContents(object::ELFSectionRef section) {
  StringRef name, contents;
  if (Error error = joinErrors(section.getName().moveInto(name),
                               section.getContents().moveInto(contents)))
    return error;
  std::string bytes;
  if (section.getType() == ELF::SHT_NOBITS)
    bytes = std::to_string(section.getSize());
  else if (name.starts_with(bench::kManifestSectionPrefix))
    bytes = removeManifestMetadata(contents);
  else
    bytes = contents;
  text += formatv("section {0} {1} {2} {3} {4}\n", name, section.getType(),
                  section.getFlags(), section.getAlignment().value(),
                  bench::computeHash(bytes));
  return Error::success();
}

Error ObjectSerializer::addRelocations(object::SectionRef section) {
  Expected<object::section_iterator> target = section.getRelocatedSection();
  if (!target)
    return target.takeError();
  unsigned targetNumber = sectionNumbers.lookup(**target);
  if (targetNumber == 0)
    return Error::success();
  raw_string_ostream os(text);
  for (object::ELFRelocationRef relocation : section.relocations()) {
    // Without an explicit addend, it is part of the section's contents.
    os << targetNumber << ' ' << relocation.getOffset() << ' '
       << relocation.getType() << ' '
       << expectedToOptional(relocation.getAddend()).value_or(0) << ' ';
    object::elf_symbol_iterator symbol = relocation.getSymbol();
    if (symbol == section.getObject()->symbol_end())
      continue;
    StringRef name;
    std::string definition;
    if (Error error = joinErrors(symbol->getName().moveInto(name),
                                 getDefinition(*symbol).moveInto(definition)))
      return error;
    if (symbol->getBinding() != ELF::STB_LOCAL)
      definition = definitions.lookup(name);
    os << (definition.empty() ? name : definition) << '\n';
  }
  return Error::success();
}

Error ObjectSerializer::addObjects(ArrayRef<std::string> objects) {
  std::vector<std::unique_ptr<object::ObjectFile>> files;
  for (const std::string &bytes : objects) {
    if (Error error = object::ObjectFile::createELFObjectFile({bytes, ""})
                          .moveInto(files.emplace_back()))
      return error;
    if (Error error =
            addDefinitions(cast<object::ELFObjectFileBase>(*files.back())))
      return error;
  }
  for (const object::ObjectFile &file : make_pointee_range(files))
    for (object::SectionRef section : file.sections())
      if (Error error = sectionNumbers.contains(section)
                            ? addContents(section)
                            : addRelocations(section))
        return error;
  return Error::success();
}

std::string bench::computeObjectDigest(ArrayRef<std::string> objects) {
  ObjectSerializer serializer;
  // If an object is not valid ELF, only the same bytes are identical.
  if (errorToBool(serializer.addObjects(objects)))
    for (const std::string &bytes : objects)
      serializer.text += computeHash(bytes);
  return computeHash(serializer.text);
}

std::optional<std::string> bench::readLibraryDigest(StringRef path) {
  auto file = expectedToOptional(object::ObjectFile::createObjectFile(path));
  if (!file)
    return std::nullopt;
  object::BuildIDRef buildId = object::getBuildID(file->getBinary());
  if (buildId.empty())
    return std::nullopt;
  return toHex(buildId, /*LowerCase=*/true);
}
