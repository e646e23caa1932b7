//===- NumbersTest.cpp - Statistics, generated inputs and units -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Report/Format.h"
#include "bench/Results/Statistics.h"
#include "bench/Runtime/Fill.h"

#include <cmath>
#include <gtest/gtest.h>
#include <map>
#include <rapidcheck/gtest.h>
#include <set>

using namespace bench;

TEST(Statistics, UsesThePopulationStandardDeviation) {
  Timing time = summarize({5, 1, 2, 2});
  EXPECT_EQ(time.samples, (std::vector<double>{5, 1, 2, 2}));
  EXPECT_EQ(time.min, 1);
  EXPECT_EQ(time.mean, 2.5);
  EXPECT_EQ(time.median, 2);
  EXPECT_EQ(time.max, 5);
  EXPECT_EQ(time.std, 1.5);
  EXPECT_EQ(summarize({1, 2, 4, 9}).median, 3);
}

TEST(Statistics, TooFewSamplesGiveNoStatistic) {
  EXPECT_EQ(summarize({3}).median, 3);
  EXPECT_FALSE(summarize({3}).std);
  EXPECT_FALSE(summarize({}).median);
}

TEST(Format, TimesHaveFourDigitsInTheUnitThatFits) {
  EXPECT_EQ(formatTime(1.5e-3), "1.500 ms");
  EXPECT_EQ(formatTime(999.96e-6), "1.000 ms");
  EXPECT_EQ(formatTime(12.344e-6), "12.34 us");
  EXPECT_EQ(formatTime(0.25e-9), "0.2500 ns");
  EXPECT_EQ(formatTime(-120e-9), "-120.0 ns");
  EXPECT_EQ(formatTime(12345.6), "12350 s");
  EXPECT_EQ(formatTime(0.0), "0.000 ns");
  EXPECT_EQ(formatTime(std::nullopt), "?");
}

RC_GTEST_PROP(Format, ATimeRoundTripsToFourDigits, (uint32_t bits)) {
  double seconds =
      std::pow(10, -9 + (12.0 * (bits * 2654435761U) / UINT32_MAX));
  std::string text = formatTime(seconds);
  std::map<std::string, double> units{
      {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  RC_ASSERT(text.find(' ') <= 5U);
  double parsedSeconds =
      std::stod(text) * units.at(text.substr(text.find(' ') + 1));
  RC_ASSERT(std::abs(parsedSeconds / seconds - 1) <= 5.1e-4);
}

template <typename T>
static std::vector<T> generateUniform(Element element, double low, double high,
                                      uint64_t seed, uint64_t stream) {
  std::vector<T> values(1000);
  runtime::fillUniform(reinterpret_cast<char *>(values.data()), values.size(),
                       element, low, high, seed, stream);
  return values;
}

RC_GTEST_PROP(Fill, FloatsCoverTheirRangeAndDependOnTheSeed, (uint32_t seed)) {
  Element f32{ElementKind::Float, 4, 1, 32};
  std::vector<float> values = generateUniform<float>(f32, -0.5, 2, seed, 0);
  auto [minValue, maxValue] = std::minmax_element(values.begin(), values.end());
  RC_ASSERT(*minValue >= -0.5F && *minValue < -0.4F && *maxValue <= 2 &&
            *maxValue > 1.9F);
  RC_ASSERT(values == generateUniform<float>(f32, -0.5, 2, seed, 0));
  RC_ASSERT(values != generateUniform<float>(f32, -0.5, 2, seed + 1ULL, 0));
  RC_ASSERT(values != generateUniform<float>(f32, -0.5, 2, seed, 1));
}

RC_GTEST_PROP(Fill, IntegersIncludeBothBounds, (uint32_t seed, int8_t low)) {
  auto values = generateUniform<int16_t>({ElementKind::Signed, 2, 1, 16}, low,
                                         low + 2, seed, 0);
  RC_ASSERT(std::set<int>(values.begin(), values.end()) ==
            (std::set<int>{low, low + 1, low + 2}));
}

TEST(Fill, BFloatRoundsToNearestEven) {
  EXPECT_EQ(runtime::roundToBFloat(1 + 0x1p-8F), 0x3F80);
  EXPECT_EQ(runtime::roundToBFloat(1 + 0x3p-8F), 0x3F82);
  EXPECT_EQ(runtime::roundToBFloat(NAN) & 0x7FC0, 0x7FC0);
}

TEST(Fill, HalfRoundsToNearestEven) {
  // The step is half a unit in the last place of an f16, so every tie occurs.
  for (uint64_t tie = 0; tie < uint64_t{1} << 32; tie += 1 << 12) {
    for (uint64_t bits : {tie - 1, tie, tie + 1}) {
      auto value = std::bit_cast<float>(static_cast<uint32_t>(bits));
      if (!std::isfinite(value) || value == 0)
        continue;
      uint16_t actual = 0;
      runtime::fillUniform(reinterpret_cast<char *>(&actual), 1,
                           {ElementKind::Float, 2, 1, 16}, value, value, 0, 0);
      ASSERT_EQ(actual, std::bit_cast<uint16_t>(static_cast<_Float16>(value)))
          << value;
    }
  }
}
