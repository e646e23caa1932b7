//===- ScalarView.cpp - The elements of an output as numbers --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ScalarView.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace bench;

std::string ScalarView::formatScalar(size_t index) const {
  long double value = (*this)[index];
  if (std::isnan(value))
    return "nan";
  // Print enough digits to distinguish any two values of the type.
  int digitCount =
      element.isFloat() ? 2 + (int(element.getPrecision()) * 3 / 10) : 20;
  return formatv("{0}", format("%.*Lg", digitCount, value));
}

double ScalarView::getTypicalMagnitude() const {
  std::vector<double> magnitudes;
  for (size_t i = 0; i < size(); ++i)
    if (double magnitude = std::abs((*this)[i]);
        magnitude > 0 && std::isfinite(magnitude))
      magnitudes.push_back(magnitude);
  if (magnitudes.empty())
    return 0;
  auto middle = magnitudes.begin() + ((magnitudes.size() - 1) / 2);
  std::nth_element(magnitudes.begin(), middle, magnitudes.end());
  return std::min(1.5 * *middle, std::numeric_limits<double>::max());
}

bool ScalarView::areAllEqual() const {
  return data.size() > element.getByteSize() &&
         data.drop_front(element.getByteSize()) ==
             data.drop_back(element.getByteSize());
}
