#include "predict/power_curve.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <limits>

#include "base/random.h"

namespace berth {
namespace {

using Source = PowerCurve::Source;

constexpr MilliCpus kCpus = 32 * kCpu;

// From 100 W at idle to 300 W at full load.
std::vector<PowerSample> straight_line(int from_percent, int to_percent) {
  std::vector<PowerSample> samples;
  for (int percent = from_percent; percent <= to_percent; ++percent)
    samples.push_back({percent / 100.0, 100.0 + 2 * percent});
  return samples;
}

TEST(PowerCurve, FollowsReadingsAndExtendsThemToBothEnds) {
  const PowerCurve curve = fit_power_curve(straight_line(10, 70), kCpus);
  EXPECT_EQ(curve.source, Source::kFitted);
  EXPECT_FALSE(curve.estimated());
  EXPECT_THAT(curve.watts, testing::ElementsAre(100, 120, 140, 160, 180, 200, 220, 240, 260, 280, 300));
}

TEST(PowerCurve, IgnoresWildAndMeaninglessReadings) {
  std::vector<PowerSample> samples = straight_line(0, 100);
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  samples.insert(samples.end(), {{0.5, 60'000}, {0.5, 0}, {kNan, 200}, {0.5, kNan}, {-1, 200}});
  const PowerCurve curve = fit_power_curve(samples, kCpus);
  EXPECT_EQ(curve.readings, 102U);
  EXPECT_NEAR(curve.watts[5], 200, 2);
}

TEST(PowerCurve, ScalesATypicalShapeThroughReadingsThatCoverLittle) {
  const PowerCurve quiet = fit_power_curve(straight_line(15, 25), kCpus);
  EXPECT_EQ(quiet.source, Source::kScaled);
  EXPECT_TRUE(quiet.estimated());
  EXPECT_NEAR(quiet.watts[2], 140, 1);
  EXPECT_EQ(fit_power_curve(straight_line(40, 100), kCpus).source, Source::kScaled);
}

TEST(PowerCurve, GoesByTheHostsSizeWithoutReadings) {
  const PowerCurve curve = fit_power_curve({}, kCpus);
  EXPECT_EQ(curve.source, Source::kTypical);
  EXPECT_TRUE(curve.estimated());
  EXPECT_EQ(curve.watts.front(), 91);
  EXPECT_EQ(curve.watts.back(), 260);
}

TEST(PowerCurve, NeverFallsWhateverTheReadings) {
  Random random(1, "power curve");
  for (int round = 0; round < 500; ++round) {
    std::vector<PowerSample> samples(round % 100);
    for (PowerSample& sample : samples) sample = {1.2 * random.uniform(), 10 + 500 * random.uniform()};
    const std::vector<double> watts = fit_power_curve(samples, kCpus).watts;
    EXPECT_TRUE(std::ranges::is_sorted(watts)) << round;
    EXPECT_GT(watts.front(), 0) << round;
  }
}

}  // namespace
}  // namespace berth
