#include "base/units.hpp"

#include <gtest/gtest.h>

namespace mortise {
namespace {

using namespace std::chrono_literals;

TEST(Units, ReadsDurations) {
  const std::vector<std::pair<std::string, Duration>> cases{
      {"200ms", 200ms}, {"1.5 s", 1500ms}, {" 2m ", 2min}, {"1H", 1h},
      {"30d", 720h},    {"0s", 0ms},       {".5s", 500ms}, {"36500d", 876'000h}};
  for (const auto& [text, duration] : cases) EXPECT_EQ(parseDuration(text), duration) << text;
}

TEST(Units, RefusesWhatIsNoDuration) {
  for (const char* text : {"", "5", "s", "soon", "-1s", "1,5s", "1e3s", "1h30m", "5 sec", "nans",
                           "infs", "36501d", "5KB"}) {
    EXPECT_EQ(parseDuration(text), std::nullopt) << text;
  }
}

TEST(Units, ReadsSizes) {
  const std::vector<std::pair<std::string, std::size_t>> cases{
      {"512B", 512},      {"32 KB", 32'000},     {"32KiB", 32'768}, {"32kib", 32'768},
      {"1MB", 1'000'000}, {"1.5MiB", 1'572'864}, {"0B", 0},         {"1048576MiB", 1ULL << 40}};
  for (const auto& [text, size] : cases) EXPECT_EQ(parseSize(text), size) << text;
}

TEST(Units, RefusesWhatIsNoSize) {
  for (const char* text : {"", "512", "KB", "-1KB", "32K", "1048577MiB", "5s"}) {
    EXPECT_EQ(parseSize(text), std::nullopt) << text;
  }
}

TEST(Units, WritesTheLargestUnitThatFits) {
  EXPECT_EQ(formatDuration(0ms), "0ms");
  EXPECT_EQ(formatDuration(200ms), "200ms");
  EXPECT_EQ(formatDuration(1500ms), "1.5s");
  EXPECT_EQ(formatDuration(2min), "2m");
  EXPECT_EQ(formatDuration(720h), "30d");
  EXPECT_EQ(formatSize(1000), "1000B");
  EXPECT_EQ(formatSize(32 * kibibyte), "32KiB");
  EXPECT_EQ(formatSize(3 * mebibyte / 2), "1.5MiB");
}

TEST(Units, WhatIsWrittenReadsBackNearly) {
  for (std::int64_t amount = 1; amount < 1'000'000'000'000; amount = amount * 3 + 1) {
    const auto duration = parseDuration(formatDuration(Duration(amount)));
    const auto size = parseSize(formatSize(static_cast<std::size_t>(amount)));
    ASSERT_TRUE(duration && size) << amount;
    EXPECT_LE(std::abs(duration->count() - amount), amount / 20);
    EXPECT_LE(std::abs(static_cast<std::int64_t>(*size) - amount), amount / 20);
  }
}

}  // namespace
}  // namespace mortise
