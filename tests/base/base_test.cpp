#include <gtest/gtest.h>

#include <array>
#include <stdexcept>

#include "base/parallel.h"
#include "base/random.h"
#include "base/units.h"

namespace berth {
namespace {

TEST(Units, DurationsReadInTheirNaturalUnit) {
  EXPECT_EQ(duration_text(90 * kSecond), "90s");
  EXPECT_EQ(duration_text(kHour), "1h");
  EXPECT_EQ(duration_text(36 * kHour), "36h");
  EXPECT_EQ(duration_text(137 * kHour), "5.7d");
}

TEST(Units, RoundingLeavesAWholeTimeAlone) {
  EXPECT_EQ(round_down(1999, kSecond), kSecond);
  EXPECT_EQ(round_down(kSecond, kSecond), kSecond);
  EXPECT_EQ(round_up(kMinute, kMinute), kMinute);
  EXPECT_EQ(round_up(kMinute + 1, kMinute), 2 * kMinute);
}

TEST(Units, SizesThatExactlyFillAHostStillFitIt) {
  EXPECT_LE(10 * from_gib(0.7), from_gib(7));
  EXPECT_LE(3 * from_cpus(2.0 / 3), from_cpus(2));
  EXPECT_EQ(from_cpus(1.001), 1001);
}

TEST(Random, StreamsDependOnSeedAndPurposeAlone) {
  EXPECT_EQ(Random(1, "a")(), Random(1, "a")());
  EXPECT_NE(Random(1, "a")(), Random(2, "a")());
  EXPECT_NE(Random(1, "a")(), Random(1, "b")());

  Random used(1, "a");
  used();
  EXPECT_EQ(used.for_item(7)(), Random(1, "a").for_item(7)());
}

TEST(Random, PicksInProportionToWeight) {
  Random random(1, "test");
  const std::array weights{1.0, 0.0, 3.0};
  std::array<int, 3> picked{};
  for (int draw = 0; draw < 10000; ++draw) ++picked.at(random.pick(weights));
  EXPECT_NEAR(picked[0], 2500, 150);
  EXPECT_EQ(picked[1], 0);
}

TEST(ParallelFor, RunsEveryIndexOnce) {
  std::vector<int> calls(100);
  parallel_for(calls.size(), 4, [&](std::size_t index) { ++calls[index]; });
  EXPECT_EQ(calls, std::vector<int>(100, 1));
}

TEST(ParallelFor, RethrowsTheFirstFailure) {
  const auto fail_from_three = [](std::size_t index) {
    if (index == 3) throw std::range_error("first");
    if (index > 3) throw std::domain_error("later");
  };
  EXPECT_THROW(parallel_for(10, 4, fail_from_three), std::range_error);
}

}  // namespace
}  // namespace berth
