#include "report/answers/power_saving.h"

#include <gmock/gmock.h>

namespace berth {
namespace {

// The one VM of host a moves to b, and a is switched off. Host c has no curve, and does not change.
class PowerSavingTest : public testing::Test {
 public:
  PowerSavingTest() {
    snapshot.hosts.add({.spec = {.name = "a", .watts = {100, 300}}});
    snapshot.hosts.add({.spec = {.name = "b", .watts = {100, 200}}});
    snapshot.hosts.add({.spec = {.name = "c"}});
    plan.before = {{.vms = 1, .cpu_used = 0.25}, {.vms = 1, .cpu_used = 0.25}, {}};
    plan.after = {{.state = HostState::kOff}, {.vms = 2, .cpu_used = 0.5}, {}};
  }

  std::string text() const { return power_section(power_saving(snapshot, plan)); }

  Snapshot snapshot;
  ExplainedPlan plan;
};

TEST_F(PowerSavingTest, CountsWhatTheTargetsDrawMore) { EXPECT_EQ(text(), "\nPower: saves 125 W.\n"); }

TEST_F(PowerSavingTest, IsEstimatedIfAnyCurveIs) {
  snapshot.hosts[HostId(1)].spec.watts_estimated = true;
  EXPECT_THAT(text(), testing::HasSubstr("saves 125 W (estimated from typical power curves)"));
}

TEST_F(PowerSavingTest, CountsOnlyIdlePowerWhereLoadIsUnknown) {
  plan.after[HostId(1)].cpu_used.reset();
  EXPECT_THAT(text(), testing::HasSubstr("saves 100 W (estimated at idle"));
}

TEST_F(PowerSavingTest, SaysWhenAPlanDrawsMore) {
  std::swap(plan.before, plan.after);
  EXPECT_EQ(text(), "\nPower: adds 125 W.\n");
}

TEST_F(PowerSavingTest, IsUnknownWithoutACurve) {
  snapshot.hosts[HostId(0)].spec.watts.clear();
  EXPECT_THAT(text(), testing::HasSubstr("unknown"));
}

}  // namespace
}  // namespace berth
