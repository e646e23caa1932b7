//===- Npy.cpp - An output as a NumPy file --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Report/Report.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace bench;

void bench::printNpy(const Output &output, raw_ostream &os) {
  Element element = output.element;
  const NarrowFloat *narrowFloat = element.getNarrowFloat();
  bool isWidened = element.kind == ElementKind::BFloat || narrowFloat;
  uint64_t partBytes = isWidened ? 4 : element.partBytes;
  // NumPy has complex numbers of f32 and f64; any other pair is one more axis.
  bool isComplex =
      element.partCount == 2 && element.isFloat() && partBytes >= 4;
  std::string shape;
  for (int64_t size : output.shape)
    shape += std::to_string(size) + ", ";
  if (element.partCount == 2 && !isComplex)
    shape += "2, ";

  char typeCode = isComplex ? 'c' : 'f';
  if (!element.isFloat())
    typeCode = "iub"[static_cast<size_t>(element.kind)];
  std::string header = formatv(
      "{{'descr': '{0}{1}{2}', 'fortran_order': False, 'shape': ({3}), }",
      partBytes == 1 ? '|' : '<', typeCode, partBytes * (isComplex ? 2 : 1),
      shape);
  // The data starts at a multiple of 64, after ten bytes, the header and a
  // newline.
  header.resize(alignTo(header.size() + 11, 64) - 11, ' ');
  os << StringRef("\x93NUMPY\x01\x00", 8);
  support::endian::write<uint16_t>(os, header.size() + 1, endianness::little);
  os << header << '\n';

  StringRef data = output.data.value_or("");
  if (!isWidened) {
    os << data;
    return;
  }
  if (narrowFloat) {
    for (uint8_t bits : data.bytes())
      support::endian::write(os, static_cast<float>(narrowFloat->decode(bits)),
                             endianness::little);
    return;
  }
  for (size_t i = 0; i < data.size(); i += 2)
    os << '\0' << '\0' << data.substr(i, 2);
}
