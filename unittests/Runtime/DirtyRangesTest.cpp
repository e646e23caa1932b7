//===- DirtyRangesTest.cpp - Restoring only what calls write --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/DirtyRanges.h"
#include "Support/FakePlatform.h"
#include "core/Arguments.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>
#include <vector>

using namespace bench;

RC_GTEST_PROP(DirtyRanges, CoverExactlyTheLinesThatAnyCallChanged, ()) {
  test::FakePlatform platform;
  size_t byteCount = *rc::gen::inRange<size_t>(1, 3000);
  const std::vector<char> original(byteCount, 1);
  runtime::DirtyRanges dirty(byteCount, /*isOnDevice=*/false);
  std::set<size_t> changedLines;
  for (int call = *rc::gen::inRange(1, 4); call > 0; --call) {
    std::vector<char> current = original;
    for (int write = *rc::gen::inRange(0, 12); write > 0; --write) {
      size_t offset =
          *rc::gen::resize(100, rc::gen::inRange<size_t>(0, byteCount));
      current[offset] = 2;
      changedLines.insert(offset / 64);
    }
    dirty.detect(platform, current.data(), original.data(), true);
  }
  std::vector<char> target(byteCount, 0);
  dirty.copy(platform, target.data(), original.data());
  size_t copiedCount = 0;
  for (size_t offset = 0; offset < byteCount; ++offset) {
    RC_ASSERT((target[offset] == 1) == changedLines.contains(offset / 64));
    copiedCount += target[offset] == 1;
  }
  RC_ASSERT(dirty.countDirtyBytes() == copiedCount);
  dirty.release(platform);
}

TEST(DirtyRanges, OneUnrepeatableCallMakesTheWholeBufferDirty) {
  test::FakePlatform platform;
  const std::vector<char> bytes(1000, 1);
  runtime::DirtyRanges dirty(bytes.size(), /*isOnDevice=*/false);
  EXPECT_EQ(dirty.countDirtyBytes(), 1000U);
  dirty.detect(platform, bytes.data(), bytes.data(), true);
  EXPECT_EQ(dirty.countDirtyBytes(), 0U);
  dirty.detect(platform, bytes.data(), bytes.data(), false);
  dirty.detect(platform, bytes.data(), bytes.data(), true);
  EXPECT_EQ(dirty.countDirtyBytes(), 1000U);
}

TEST(DirtyRanges, APartlyWrittenArgumentIsNeitherFullyCopiedNorRotated) {
  // The argument fits the second-level cache eight times over.
  struct TwoLevelPlatform final : test::FakePlatform {
    uint64_t getSmallestCacheFor(uint64_t bytes) override {
      return bytes <= 32768 ? 32768 : 1 << 20;
    }
  } platform;
  runtime::Input input = {{{ElementKind::Signed, 1, 1, 8},
                           bench::abi::kBuffer | bench::abi::kRestored,
                           1,
                           FillPattern::Uniform,
                           7,
                           7,
                           0,
                           {1 << 17},
                           {1}}};
  runtime::Arguments arguments(platform);
  ASSERT_TRUE(arguments.create(&input, 1, {}));
  ASSERT_GT(arguments.prepare(100), 1U);
  char *data = arguments.getTable()->data;
  data[5000] = 0;
  arguments.detectWrites(/*isRepeatable=*/true);
  data[0] = 0;
  EXPECT_EQ(arguments.prepare(100), 1U);
  EXPECT_EQ(data[5000], 7);
  EXPECT_EQ(data[0], 0);
}

TEST(DirtyRanges, OnlyAnArgumentThatNoLibraryChangesHasOneCopy) {
  test::FakePlatform platform;
  runtime::Input input = {{{ElementKind::Signed, 1, 1, 8},
                           bench::abi::kBuffer | bench::abi::kRestored,
                           1,
                           FillPattern::Uniform,
                           7,
                           7,
                           0,
                           {64},
                           {1}}};
  runtime::Input inputs[] = {input, input};
  runtime::Arguments arguments(platform);
  arguments.shareAmong(2);
  ASSERT_TRUE(arguments.create(inputs, 2, {}));
  const bench::abi::Argument *table = arguments.getTable();
  arguments.prepare(1);
  arguments.detectWrites(/*isRepeatable=*/true);
  arguments.prepare(1);
  table[1].data[0] = 0;
  arguments.detectWrites(/*isRepeatable=*/true);
  arguments.prepare(1);
  EXPECT_EQ(table[0].ringStride, 0);
  EXPECT_EQ(table[1].ringStride, 64);
  EXPECT_EQ(table[1].data[0], 7);
}
