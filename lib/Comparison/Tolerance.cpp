//===- Tolerance.cpp - The error bound of each output element -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The first bound is what reassociation in f32 or f64 costs a well-conditioned
// function, relative to the element's own scale. It is cheap, and too tight to
// hide a fault. Where it fails, the rounding error is measured instead.
//
//===----------------------------------------------------------------------===//

#include "bench/Comparison/Tolerance.h"

#include "ScalarView.h"

#include <cmath>

using namespace llvm;
using namespace bench;

static constexpr int kSinglePrecision = 24;

/// The first bound is `kBaseUnits + kUnitsPerRootTerm * sqrt(terms)` units of
/// roundoff, up to `kMaxUnits`. The base covers approximations such as `exp`'s.
static constexpr double kBaseUnits = 256;
static constexpr double kUnitsPerRootTerm = 24;
static constexpr double kMaxUnits = 2048;

/// The measured bound is this many standard deviations of the samples, each of
/// which is about three times that of rounding to nearest.
static constexpr double kDeviationCount = 4;
/// Baseline and candidate can each have the systematic error.
static constexpr double kBiasCount = 2;

/// A pooled error is the median of at least this many scalars.
static constexpr size_t kMinPooledScalarCount = 64;
/// Two samples can underestimate a scalar's error by this factor. A scalar
/// whose estimate is further below the median has a smaller error than the
/// others.
static constexpr double kMaxPoolingFactor = 8;

/// Returns the value at `fraction` of the sorted `values`, or 0 if it is empty.
static double getQuantile(std::vector<double> values, double fraction) {
  if (values.empty())
    return 0;
  auto position = values.begin() +
                  static_cast<ptrdiff_t>(fraction * double(values.size() - 1));
  std::nth_element(values.begin(), position, values.end());
  return *position;
}

static double getFiniteMagnitude(long double value) {
  return std::isfinite(value) ? double(std::abs(value)) : 0;
}

RoundingError::RoundingError(const Output &unperturbed)
    : isFloat(unperturbed.element.isFloat()) {
  ScalarView values(unperturbed);
  for (size_t i = 0; i < values.size(); ++i)
    scalars.push_back({values[i]});
}

void RoundingError::addExtremeSample(const Output &sample) {
  ScalarView values(sample);
  for (size_t i = 0; i < std::min(values.size(), scalars.size()); ++i)
    scalars[i].maxDeviation =
        std::max(scalars[i].maxDeviation,
                 getDistance(values[i], scalars[i].unperturbed));
}

void RoundingError::addSample(const Output &sample) {
  addExtremeSample(sample);
  ++sampleCount;
  ScalarView values(sample);
  for (size_t i = 0; i < std::min(values.size(), scalars.size()); ++i) {
    auto deviation = double(values[i] - scalars[i].unperturbed);
    if (deviation == 0 || !std::isfinite(deviation))
      continue;
    scalars[i].deviationSum += deviation;
    scalars[i].squareSum += deviation * deviation;
    ++scalars[i].changeCount;
  }
}

double RoundingError::getBound(size_t index) const {
  if (index >= scalars.size())
    return 0;
  const Statistics &scalar = scalars[index];
  if (!isFloat || std::isinf(scalar.maxDeviation))
    return scalar.maxDeviation;
  if (sampleCount < 2)
    return 0;
  double bias = scalar.deviationSum / sampleCount;
  double variance =
      (scalar.squareSum - (bias * scalar.deviationSum)) / (sampleCount - 1);
  return (kDeviationCount * std::sqrt(std::max(variance, 0.0))) +
         (kBiasCount * std::abs(bias));
}

bool RoundingError::isSaturated(size_t index) const {
  return index >= scalars.size() ||
         2 * scalars[index].changeCount < sampleCount;
}

/// Returns one unit in the last place of `magnitude` in the type `element`. It
/// is at least the smallest normal f32, below which approximations flush.
static double getUnitInLastPlace(double magnitude, Element element) {
  constexpr int kMinHalfExponent = -14;
  if (element.partBytes == sizeof(double))
    return std::numeric_limits<double>::min();
  int exponent = std::ilogb(magnitude + std::numeric_limits<double>::min());
  if (element.kind == ElementKind::Float && element.partBytes == 2)
    exponent = std::max(exponent, kMinHalfExponent);
  if (const NarrowFloat *format = element.getNarrowFloat())
    exponent = std::max(exponent, 1 - format->bias);
  return std::max<double>(
      std::ldexp(1, exponent + 1 - static_cast<int>(element.getPrecision())),
      std::numeric_limits<float>::min());
}

OutputTolerance::OutputTolerance(const Output &expected,
                                 const ToleranceOptions &options)
    : expected(&expected), options(options), relativeBound(0) {
  if (options.rtol)
    absoluteBound = options.atol.value_or(
        *options.rtol * ScalarView(expected).getTypicalMagnitude());
  if (!expected.element.isFloat())
    return;
  double units =
      std::min(kMaxUnits, kBaseUnits + (kUnitsPerRootTerm *
                                        std::sqrt(options.reductionLength)));
  relativeBound = std::ldexp(
      units, -std::max<int>(kSinglePrecision, expected.element.getPrecision()));
}

void OutputTolerance::addSample(const Output &sample) {
  ScalarView expectedValues(*expected);
  ScalarView values(sample);
  size_t count = expectedValues.size();
  if (values.size() != count || !expected->element.isFloat())
    return;
  magnitudes.resize(count);
  hasZeroSample.resize(count);
  hasDifferentSample.resize(count);
  for (size_t i = 0; i < count; ++i) {
    long double expectedValue = expectedValues[i];
    long double value = values[i];
    magnitudes[i] = std::max({magnitudes[i], getFiniteMagnitude(value),
                              getFiniteMagnitude(expectedValue)});
    if (value == 0 || expectedValue == 0)
      hasZeroSample.set(i);
    if (getDistance(value, expectedValue) > 0)
      hasDifferentSample.set(i);
  }

  // Constants, such as a mask's, say nothing of the computed elements' scale.
  // Without variation between samples, they are recognized by being repeated.
  dependsOnInputs = hasDifferentSample.any();
  std::vector<double> scales;
  for (size_t i = 0; i < count; ++i)
    if (magnitudes[i] > 0 && (hasDifferentSample[i] || !dependsOnInputs))
      scales.push_back(magnitudes[i]);
  if (!dependsOnInputs) {
    llvm::sort(scales);
    scales.erase(llvm::unique(scales), scales.end());
  }
  fallbackScale = getQuantile(std::move(scales), 0.25);
}

double OutputTolerance::getScale(size_t index) const {
  if (magnitudes.empty())
    return getFiniteMagnitude(ScalarView(*expected)[index]);
  // An element that a ReLU clamps in some samples can be small in all the
  // others.
  if (hasZeroSample[index] || !dependsOnInputs)
    return std::max(magnitudes[index], fallbackScale);
  return magnitudes[index];
}

void OutputTolerance::setRoundingErrors(ArrayRef<RoundingError> errors,
                                        bool isPooled) {
  size_t count = ScalarView(*expected).size();
  roundingBounds.assign(count, 0);
  for (const RoundingError &error : errors) {
    // A few samples can underestimate one scalar's error, so the median error
    // relative to the scale is a lower limit for all.
    std::vector<double> absolute;
    std::vector<double> relative;
    for (size_t i = 0; i < count && expected->element.isFloat(); ++i) {
      double bound = error.getBound(i);
      if (error.isSaturated(i) || getScale(i) == 0 || std::isinf(bound))
        continue;
      absolute.push_back(bound);
      relative.push_back(bound / getScale(i));
    }
    if (isPooled && absolute.size() < kMinPooledScalarCount)
      continue;
    double medianAbsolute = getQuantile(std::move(absolute), 0.5);
    double medianRelative = getQuantile(std::move(relative), 0.5);
    for (size_t i = 0; i < count; ++i) {
      double scaledMedian = medianRelative * getScale(i);
      double bound =
          std::max(error.getBound(i),
                   error.isSaturated(i) ? medianAbsolute : scaledMedian);
      if (isPooled)
        bound = std::max(scaledMedian,
                         std::min(medianAbsolute, kMaxPoolingFactor * bound));
      roundingBounds[i] = std::max(roundingBounds[i], bound);
    }
  }
}

double OutputTolerance::getBound(size_t index) const {
  long double value = ScalarView(*expected)[index];
  if (options.ignoresNonFinite && !std::isfinite(value))
    return INFINITY;
  double magnitude = getFiniteMagnitude(value);
  if (options.rtol)
    return absoluteBound + (*options.rtol * magnitude);
  double bound = roundingBounds.empty() ? 0 : roundingBounds[index];
  if (expected->element.isFloat())
    bound =
        std::max(bound, (relativeBound * getScale(index)) +
                            getUnitInLastPlace(magnitude, expected->element));
  return bound + options.atol.value_or(0);
}

bool OutputTolerance::isVacuous() const {
  size_t vacuousCount = 0;
  size_t nonzeroCount = 0;
  for (auto [index, bound] : enumerate(roundingBounds)) {
    double scale = getScale(index);
    nonzeroCount += scale > 0;
    vacuousCount += scale > 0 && bound >= scale;
  }
  return 2 * vacuousCount > nonzeroCount;
}
