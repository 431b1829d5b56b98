#include "store/power_readings.h"

#include <gmock/gmock.h>

#include "support/test_place.h"

namespace berth {
namespace {

TEST(PowerReadings, KeepsARarePeakThroughManyQuietReadingsUntilItExpires) {
  const TempDir folder;
  Database records(test_place(folder));
  records.transaction([&] {
    save_power_readings(records, "lab", {{"a", {0.9, 400}}, {"b", {0.1, 90}}}, 0);
    for (int hour = 1; hour <= 40; ++hour)
      save_power_readings(records, "lab", {{"a", {0.1, 100.0 + hour}}}, hour * kHour);
  });

  auto readings = power_readings(records, "lab", 2 * kDay);
  EXPECT_EQ(readings["a"].size(), 26U);
  EXPECT_THAT(readings["a"], testing::Contains(testing::Field(&PowerSample::watts, 400)));
  EXPECT_THAT(readings["a"], testing::Each(testing::Field(&PowerSample::watts, testing::Gt(115))));
  EXPECT_EQ(readings["b"].size(), 1U);
  EXPECT_TRUE(power_readings(records, "other", 2 * kDay).empty());
  EXPECT_TRUE(power_readings(records, "lab", 200 * kDay).empty());
}

}  // namespace
}  // namespace berth
