#include "predict/migration.h"

#include <gmock/gmock.h>

#include <memory>

namespace berth {
namespace {

using testing::FieldsAre;

// 1,000 MiB a second, so that a MiB takes a millisecond.
constexpr double kGbps = 8.388608;

// An estimate's fields are the total, the pause, the post-copy, the rounds and whether it converges.
// Each total includes 2,000 ms of overhead and the switch of 30 ms.
class Migration : public testing::Test {
 protected:
  void dirties(double mib_per_s, Mebibytes working_set) {
    vm.given_profile = std::make_shared<const VmProfile>(
        VmProfile{.dirty_mib_per_s = mib_per_s, .working_set = working_set});
  }
  MigrationEstimate estimate() const { return estimate_migration(vm, from, to, settings); }

  VmSpec vm{.size = {.cpus = 10 * kCpu, .memory = 8000}};
  HostSpec from{.rack = "east", .link_gbps = kGbps};
  HostSpec to{.rack = "west", .link_gbps = 40};
  MigrationSettings settings;
};

TEST_F(Migration, PreCopyRoundsShrinkUntilTheRestFitsTheLimit) {
  dirties(100, 4000);  // Sends 8,000 and 800, then pauses for 80.
  EXPECT_THAT(estimate(), FieldsAre(10'910, 110, 0, 2, true));
  settings.downtime_limit_ms = kSecond;  // Now the 800 fit.
  EXPECT_THAT(estimate(), FieldsAre(10'830, 830, 0, 1, true));
}

TEST_F(Migration, NoRoundSendsMoreThanTheWorkingSetOrTheMemory) {
  dirties(5000, 200);
  EXPECT_THAT(estimate(), FieldsAre(10'230, 230, 0, 1, true));
  dirties(5000, 50'000);
  settings.max_rounds = 2;
  EXPECT_THAT(estimate(), FieldsAre(26'030, 8030, 0, 2, false));
}

TEST_F(Migration, AVmThatOutrunsTheLinkIsPausedForItsWorkingSetAfterTheLastRound) {
  dirties(2000, 4000);  // Sends 8,000, then 4,000 in each of 29 rounds and in the pause.
  EXPECT_THAT(estimate(), FieldsAre(130'030, 4030, 0, 30, false));
}

TEST_F(Migration, PostCopySendsMemoryOnceAndPausesOnlyToSwitch) {
  dirties(2000, 4000);
  settings.mode = CopyMode::kPostCopy;
  EXPECT_THAT(estimate(), FieldsAre(10'030, 30, 8000, 0, true));
}

TEST_F(Migration, HybridTurnsToPostCopyOnlyWhenRoundsStopShrinking) {
  settings.mode = CopyMode::kHybrid;
  dirties(100, 4000);
  EXPECT_THAT(estimate(), FieldsAre(10'910, 110, 0, 2, true));
  dirties(2000, 4000);  // Sends 8,000 and 4,000, then 4,000 on demand.
  EXPECT_THAT(estimate(), FieldsAre(18'030, 30, 4000, 2, true));
}

TEST_F(Migration, AnUnmeasuredVmDirtiesTenMibACpuWithinATenthOfItsMemory) {
  vm.size.cpus = 5 * kCpu;  // Sends 8,000 and 400, then pauses for 20.
  EXPECT_THAT(estimate(), FieldsAre(10'450, 50, 0, 2, true));
  vm.size.cpus = 20 * kCpu;  // Sends 8,000 and 800 rather than 1,600, then pauses for 160.
  EXPECT_THAT(estimate(), FieldsAre(10'990, 190, 0, 2, true));
}

TEST_F(Migration, APausedVmDirtiesNothingAndAStoppedOneHasNothingToCopy) {
  dirties(2000, 4000);
  vm.state = VmState::kPaused;
  EXPECT_THAT(estimate(), FieldsAre(10'030, 30, 0, 1, true));
  vm.state = VmState::kStopped;
  settings.mode = CopyMode::kPostCopy;
  EXPECT_THAT(estimate(), FieldsAre(2000, 0, 0, 0, true));
}

TEST_F(Migration, HalfALinkTakesMoreThanTwiceAsLong) {
  dirties(100, 4000);  // Sends 8,000, 1,600 and 320, then pauses for 64, at 2 ms each.
  EXPECT_THAT(estimate_migration(vm, from, to, settings, kGbps / 2), FieldsAre(21'998, 158, 0, 3, true));
}

TEST_F(Migration, TheSlowerHostSetsTheOverhead) {
  dirties(0, 0);
  to.migration_overhead_ms = kMinute;
  EXPECT_EQ(estimate().total_ms, 68'030);
}

TEST_F(Migration, AnUplinkLimitsOnlyMovesBetweenRacks) {
  to.uplink_gbps = 1;
  EXPECT_EQ(path_gbps(from, to), 1);
  EXPECT_EQ(path_gbps(to, from), 1);
  to.rack = from.rack;
  EXPECT_EQ(path_gbps(from, to), kGbps);
}

TEST_F(Migration, APauseBeyondTheLimitDisturbsAHundredfold) {
  dirties(100, 4000);
  EXPECT_EQ(disturbance_ms(estimate()), 10'910);
  dirties(2000, 4000);
  EXPECT_EQ(disturbance_ms(estimate()), 130'030 + 403'000);
}

TEST_F(Migration, UnderPreCopyABusierVmNeverDisturbsLess) {
  Millis calmer = 0;
  for (int rate = 0; rate <= 1200; rate += 5) {
    dirties(rate, 4000);
    const Millis disturbance = disturbance_ms(estimate());
    EXPECT_GE(disturbance, calmer) << rate;
    calmer = disturbance;
  }
}

}  // namespace
}  // namespace berth
