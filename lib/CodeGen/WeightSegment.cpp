//===- WeightSegment.cpp - Appends weights to a library -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WeightSegment.h"

#include "bench/CodeGen/WeightFiles.h"
#include "bench/Support/TempFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace bench;

using Elf = object::ELF64LEFile;

static constexpr StringLiteral kWeightSection = ".bench_weights";
static constexpr StringLiteral kReservedSection = ".bench_room";

WeightSegment::WeightSegment(ArrayRef<Weight> weights, uint64_t pageBytes) {
  auto addWeight = [&](const Weight &weight, uint64_t minAlignment) {
    uint64_t weightAlignment = std::max(weight.alignment, minAlignment);
    alignment = std::max(alignment, weightAlignment);
    offsets.emplace_back(&weight, alignTo(size, weightAlignment));
    size =
        alignTo(offsets.back().second + weight.bytes.totalBytes, minAlignment);
  };
  if (size_t fileCount = count_if(weights, std::mem_fn(&Weight::hasOwnFile)))
    table.resize(fileCount + 1);
  size = table.size() * sizeof(bench::abi::WeightFile);
  for (const Weight &weight : weights)
    if (!weight.bytes.isSplat && !weight.hasOwnFile())
      addWeight(weight, 1);
  storedSize = size;
  for (auto [entry, weight] :
       zip(table,
           make_filter_range(weights, std::mem_fn(&Weight::hasOwnFile)))) {
    addWeight(weight, pageBytes);
    entry = {offsets.back().second, weight.bytes.totalBytes};
    weight.checksum.copy(entry.name, sizeof(entry.name) - 1);
  }
}

/// A byte of data after `.bss` makes the linker start a new segment.
void WeightSegment::printScript(raw_ostream &os) const {
  if (offsets.empty())
    return;
  os << formatv("SECTIONS {{ {0} : ALIGN({1}) {{\n", kWeightSection, alignment);
  if (!table.empty())
    os << bench::abi::kWeightFilesSymbol << " = .;\n";
  for (auto [weight, offset] : offsets)
    os << formatv("HIDDEN({0} = . + {1});\n", weight->symbol, offset);
  os << formatv(
      "BYTE(0) } {0} (NOLOAD) : {{ . += {1}; } } INSERT AFTER .bss;\n",
      kReservedSection, size - 1);
}

namespace {
/// The headers of the weights in a library's image, which they point into.
struct WeightHeaders {
  void setStoredSize(uint64_t size) const {
    segment->p_filesz = size;
    section->sh_size = size;
  }

  Elf::Elf_Shdr *section = nullptr;
  Elf::Elf_Phdr *segment = nullptr;
};
} // namespace

/// Returns null headers if the library has no weights. Makes the section that
/// reserved their space empty.
static Expected<WeightHeaders> findWeightHeaders(std::string &image) {
  Expected<Elf> elf = Elf::create(image);
  if (!elf)
    return elf.takeError();
  WeightHeaders headers;
  for (const Elf::Elf_Shdr &section : cantFail(elf->sections())) {
    StringRef name = cantFail(elf->getSectionName(section));
    auto &header = const_cast<Elf::Elf_Shdr &>(section);
    if (name == kWeightSection)
      headers.section = &header;
    if (name == kReservedSection) {
      header.sh_addr += header.sh_size;
      header.sh_size = 0;
    }
  }
  if (!headers.section)
    return headers;
  for (const Elf::Elf_Phdr &segment : cantFail(elf->program_headers()))
    if (segment.p_type == ELF::PT_LOAD &&
        segment.p_vaddr == headers.section->sh_addr)
      headers.segment = &const_cast<Elf::Elf_Phdr &>(segment);
  if (!headers.segment)
    return createStringError(
        "the linked library has no PT_LOAD segment for the weights");
  return headers;
}

static Expected<WeightHeaders> readLibraryImage(StringRef path,
                                                std::string &image) {
  auto file = mapFile(path);
  if (!file)
    return file.takeError();
  image = (*file)->getBuffer();
  return findWeightHeaders(image);
}

Error WeightSegment::appendTo(StringRef library) const {
  if (offsets.empty())
    return Error::success();
  std::string image;
  Expected<WeightHeaders> headers = readLibraryImage(library, image);
  if (!headers)
    return headers.takeError();
  if (!headers->segment)
    return createStringError("the linked library has no weight section");
  Elf::Elf_Phdr &segment = *headers->segment;
  uint64_t start =
      alignTo(image.size(), segment.p_align.value(), segment.p_vaddr.value());
  segment.p_offset = start;
  headers->section->sh_offset = start;
  headers->setStoredSize(storedSize);
  image.resize(start);
  return overwriteFile(library, [&](raw_ostream &os) {
    os << image
       << StringRef(reinterpret_cast<const char *>(table.data()),
                    table.size() * sizeof(bench::abi::WeightFile));
    for (auto [weight, offset] : offsets)
      if (!weight->hasOwnFile())
        os.write_zeros(start + offset - os.tell())
            << StringRef(weight->inlineData.get(), weight->bytes.totalBytes);
  });
}

Error bench::writeSelfContainedLibrary(StringRef libraryPath, raw_ostream &os) {
  std::string image;
  Expected<WeightHeaders> headers = readLibraryImage(libraryPath, image);
  if (!headers)
    return headers.takeError();
  std::vector<bench::abi::WeightFile> files;
  uint64_t start = 0;
  if (Elf::Elf_Phdr *segment = headers->segment;
      segment && segment->p_filesz < segment->p_memsz) {
    start = segment->p_offset;
    // The table is cleared, so that the runner looks for no file.
    for (auto *entry =
             reinterpret_cast<bench::abi::WeightFile *>(&image[start]);
         entry->bytes; ++entry)
      files.push_back(std::exchange(*entry, {}));
    headers->setStoredSize(files.back().offset + files.back().bytes);
  }
  os << image;
  for (const bench::abi::WeightFile &entry : files) {
    auto file = mapFile(getWeightFilePath(libraryPath, entry.name));
    if (!file)
      return file.takeError();
    os.write_zeros(start + entry.offset - os.tell()) << (*file)->getBuffer();
  }
  return Error::success();
}
