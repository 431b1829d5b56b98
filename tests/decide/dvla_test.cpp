#include <gmock/gmock.h>

#include <array>

#include "decide/dvla/affinity.h"
#include "decide/dvla/drift_detector.h"
#include "decide/policy_rig.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Resources kSmall = size_of(1, 4);
constexpr Millis kLong = 100 * kDay;
// Enough to outweigh the differences in fit that these tests set against it.
constexpr std::int64_t kStrongAffinity = 30;

TEST(Affinity, MarksDownAVmThatWouldOutlastItsHost) {
  const LifetimeClasses classes;
  EXPECT_DOUBLE_EQ(affinity(3, 3, classes), 1);
  EXPECT_DOUBLE_EQ(affinity(1, 4, classes), 0.5);
  EXPECT_DOUBLE_EQ(affinity(4, 1, classes), 0.4);
  EXPECT_DOUBLE_EQ(affinity(5, 2, classes), 0.1);
}

TEST(Affinity, AHostSnapsToTheNearestMemberOfTheGroupAndTheLongerOnTies) {
  const std::array group{1, 3, 6};
  EXPECT_EQ(snap_to_group(1.9, group), 1);
  EXPECT_EQ(snap_to_group(2, group), 3);
  EXPECT_EQ(snap_to_group(4.5, group), 6);
}

// The days on which the detector names a group, when the mix is unusual from day `from` until `until`.
std::vector<std::pair<int, std::vector<int>>> updates_when_unusual(int from, int until) {
  const std::array<double, 6> usual{2, 1, 1, 1, 95, 0};
  const std::array<double, 6> unusual{30, 1, 1, 1, 67, 0};
  DriftDetector detector;
  std::vector<std::pair<int, std::vector<int>>> updates;
  for (int day = 0; day < 90; ++day) {
    EXPECT_EQ(detector.add_day(std::array<double, 6>{}), std::nullopt);
    if (auto group = detector.add_day(day >= from && day < until ? unusual : usual))
      updates.emplace_back(day, *group);
  }
  return updates;
}

TEST(DriftDetector, ALastingChangeNamesTheLargestClassesAfterTwentyDays) {
  EXPECT_THAT(updates_when_unusual(10, 90), ElementsAre(testing::Pair(29, ElementsAre(1, 5))));
}

TEST(DriftDetector, ASteadyFleetOrAChangeDuringWarmUpNamesNoGroup) {
  EXPECT_TRUE(updates_when_unusual(0, 0).empty());
  EXPECT_TRUE(updates_when_unusual(2, 90).empty());
}

TEST(DriftDetector, ABriefRippleIsObservedAndDismissed) {
  DriftDetector detector;
  for (int day = 0; day < 60; ++day) {
    EXPECT_EQ(detector.add_day(std::array<double, 2>{day == 10 ? 6.0 : 2.0, 95}), std::nullopt);
  }
}

// Host 0 is a slightly better fit and holds short VMs; host 1 holds a long-lived one.
int choice_for_a_long_vm(DvlaSettings settings, bool review) {
  settings.affinity_weight = kStrongAffinity;
  PolicyRig rig("dvla", like_hosts(2), {.dvla = settings});
  rig.put(0, size_of(9, 36), kHour);
  rig.put(1, size_of(8, 32), kLong);
  if (review) rig.review();
  return rig.request(kSmall, kLong);
}

TEST(Dvla, EitherKindOfTaggingSteersALongVmToItsLike) {
  EXPECT_EQ(choice_for_a_long_vm({}, false), 1);
  EXPECT_EQ(choice_for_a_long_vm({.event_tagging = false}, false), 0);
  EXPECT_EQ(choice_for_a_long_vm({.event_tagging = false}, true), 1);
  EXPECT_EQ(choice_for_a_long_vm({.daily_tagging = false, .event_tagging = false}, true), 0);
  EXPECT_EQ(choice_for_a_long_vm({.affinity = false}, true), 0);
}

TEST(Dvla, OneStrayMakesAHostLongByTheMaximumButNotByTheMean) {
  const auto choice = [](HostClassRule rule, bool starts_empty) {
    PolicyRig rig("dvla", like_hosts(2), {.dvla = {.host_class = rule, .affinity_weight = kStrongAffinity}});
    starts_empty ? void(rig.request(size_of(10, 40), kHour)) : void(rig.put(0, size_of(10, 40), kHour));
    rig.request(kSmall, kLong);
    rig.request(size_of(10, 40), kLong);
    rig.review();
    return rig.request(kSmall, kLong);
  };
  EXPECT_EQ(choice(HostClassRule::kMax, false), 0);
  EXPECT_EQ(choice(HostClassRule::kMean, true), 1);
  EXPECT_EQ(choice(HostClassRule::kAuto, true), 0);
  EXPECT_EQ(choice(HostClassRule::kAuto, false), 1);
}

TEST(Rectification, MovesLongLivedStraysLongestFirstAndLetsShortOnesEnd) {
  PolicyRig rig("dvla", like_hosts(3));
  rig.put(0, size_of(14, 8), kHour);
  const VmId sooner = rig.put(1, kSmall, kLong);
  const VmId later = rig.put(1, kSmall, 2 * kLong);
  rig.put(1, kSmall, kDay);
  rig.put(2, size_of(8, 8), kLong);
  EXPECT_TRUE(rig.review(1).actions.empty());

  const Plan plan = rig.review(5);
  ASSERT_EQ(plan.actions.size(), 2);
  EXPECT_EQ(plan.actions[0].vm, later);
  EXPECT_EQ(plan.actions[1].vm, sooner);
  EXPECT_EQ(plan.actions[0].host, HostId(2));
  EXPECT_THAT(plan.actions[0].reason, HasSubstr("frees h1"));
}

TEST(Rectification, SkipsAHostWithALongLivedVmThatCannotMove) {
  PolicyRig rig("dvla", like_hosts(2));
  rig.put(0, kSmall, kLong);
  rig.put(0, kSmall, kLong, false);
  rig.put(1, size_of(8, 8), kLong);
  EXPECT_TRUE(rig.review(5).actions.empty());
}

TEST(Rectification, CanBeSwitchedOff) {
  for (const bool on : {true, false}) {
    PolicyRig rig("dvla", like_hosts(2), {.dvla = {.rectification = on}});
    rig.put(0, kSmall, kLong);
    rig.put(1, size_of(8, 8), kLong);
    EXPECT_EQ(rig.review(5).actions.size(), on ? 1 : 0);
  }
}

}  // namespace
}  // namespace berth
