#include <gmock/gmock.h>

#include "base/random.h"
#include "decide/pack/room_index.h"
#include "decide/pack/shapes.h"
#include "decide/policy_rig.h"

namespace berth {
namespace {

using testing::IsEmpty;

constexpr Millis kLong = 100 * kDay;

PolicySettings only(PackTerm term) {
  PolicySettings settings{.pack = {.weights = {}}};
  settings.pack.weights.at(static_cast<std::size_t>(term)) = 100;
  return settings;
}

TEST(RoomIndex, ListsTheHostsThatAScanLists) {
  Random random(1, "test");
  Fleet fleet(like_hosts(150));
  RoomIndex index(fleet);
  for (const HostId host : fleet.hosts()) index.refile(host);
  for (int step = 0; step < 2000; ++step) {
    // More sizes than it keeps levels for, and some hosts overfill.
    const Resources need{static_cast<MilliCpus>(random.below(90) * 100),
                         static_cast<Mebibytes>(random.below(9000))};
    const VmId vm = request_vm(fleet, need);
    const VmId earlier(random.below(fleet.vm_count()));
    const HostId target(random.below(150));
    fleet.apply({0, EventType::kPlace, vm, target});
    index.refile(target);
    if (const HostId host = fleet.host_of(earlier)) {
      fleet.apply({0, EventType::kExit, earlier, host});
      index.refile(host);
    }
    std::vector<HostId> listed;
    std::vector<HostId> scanned;
    index.search(need, step % 2 == 0, [&](HostId host) { return listed.emplace_back(host), true; });
    for (const HostId host : fleet.hosts()) {
      if (fleet.occupied(host) == (step % 2 == 0) && fleet.free(host).covers(need)) scanned.push_back(host);
    }
    ASSERT_EQ(listed, scanned) << step;
  }
}

TEST(UsableRoom, CountsWhatTheRequestedShapesCanFill) {
  ShapeTally tally;
  tally.add(size_of(4, 16));
  const UsableRoom room(tally.commonest(), Fleet(like_hosts(1)));
  EXPECT_NEAR(room.in(size_of(8, 32)), 8000, 300);
  EXPECT_NEAR(room.in(size_of(7, 64)), 4000, 100);
  EXPECT_EQ(room.in(size_of(16, 15)), 0);
  EXPECT_EQ(room.in(size_of(-1, 64)), 0);
}

TEST(UsableRoom, RoomForOnlyARareShapeCountsForLittle) {
  ShapeTally tally;
  for (int count = 0; count < 500; ++count) tally.add(size_of(4, 16));
  tally.add(size_of(2, 8));
  EXPECT_LT(UsableRoom(tally.commonest(), Fleet(like_hosts(1))).in(size_of(2, 8)), 200);
}

TEST(BerthPlacement, LeavesARemainderThatRequestsFit) {
  PolicyRig rig("berth", like_hosts(6), only(PackTerm::kShape));
  rig.put(0, size_of(11, 8));
  rig.put(1, size_of(10, 8));
  for (int count = 0; count < 16; ++count) rig.put(2 + count / 4, size_of(4, 8));
  EXPECT_EQ(rig.request(size_of(2, 2)), 1);
}

TEST(BerthPlacement, KeepsALongVmOffAHostThatIsAboutToEmpty) {
  for (const PackTerm term : {PackTerm::kExtension, PackTerm::kOccupancy}) {
    PolicyRig rig("berth", like_hosts(2), only(term));
    rig.put(0, size_of(12, 8), 10 * kMinute);
    rig.put(1, size_of(2, 8), kLong);
    EXPECT_EQ(rig.request(size_of(2, 2), kLong), 1);
  }
}

TEST(BerthPlacement, GathersUnmovableVms) {
  PolicyRig rig("berth", like_hosts(2), only(PackTerm::kPinning));
  rig.put(0, size_of(12, 8), kLong);
  rig.put(1, size_of(2, 8), kLong, false);
  EXPECT_EQ(rig.request(size_of(1, 2), kLong), 0);
  EXPECT_EQ(rig.request(size_of(1, 2), kLong, false), 1);
}

TEST(BerthRectification, LeavesAHostThatIsAboutToFallEmpty) {
  PolicyRig rig("berth", like_hosts(3));
  const VmId stray = rig.put(0, size_of(1, 4), kLong);
  rig.put(1, size_of(4, 4), kLong, false);
  rig.put(2, size_of(2, 4), 10 * kMinute);
  const Plan plan = rig.review(10);
  ASSERT_EQ(plan.actions.size(), 1);
  EXPECT_EQ(plan.actions[0].vm, stray);
}

TEST(BerthRectification, SavesItsMovesUntilAHostIsCheapEnough) {
  const auto moves_made = [](std::size_t saved) {
    PolicyRig rig("berth", like_hosts(300));
    for (int count = 0; count < 8; ++count) rig.put(0, size_of(1, 4), kLong);
    for (std::size_t host = 1; host < 300; ++host) rig.put(host, size_of(8, 32), kLong, false);
    return rig.review(saved).actions.size();
  };
  EXPECT_EQ(moves_made(8), 0);
  EXPECT_EQ(moves_made(80), 8);
}

TEST(BerthRectification, MovesAnotherVmToMakeRoom) {
  const auto plan_with = [](bool chains) {
    PolicyRig rig("berth", like_hosts(3), {.pack = {.rectify = {.chains = chains, .mending = false}}});
    rig.put(0, size_of(6, 4), kLong);
    rig.put(1, size_of(9, 4), kLong, false);
    rig.put(1, size_of(3, 4), kLong);
    rig.put(2, size_of(12, 4), kLong, false);
    return rig.review(10);
  };
  EXPECT_THAT(plan_with(false).actions, IsEmpty());
  const Plan plan = plan_with(true);
  ASSERT_EQ(plan.actions.size(), 2);
  EXPECT_EQ(plan.actions[1].from, HostId(0));
  EXPECT_EQ(plan.actions[1].after, std::vector<std::size_t>{0});
}

TEST(BerthRectification, MendsAHostWhoseCpusAreStrandedForWantOfMemory) {
  PolicyRig rig("berth", like_hosts(8));
  rig.put(0, size_of(2, 32), kLong, false);
  const VmId hungry = rig.put(0, size_of(2, 32), kLong);
  rig.put(1, size_of(14, 16), kLong, false);
  for (int count = 0; count < 24; ++count) rig.put(2 + count / 4, size_of(4, 16), kLong, false);
  const Plan plan = rig.review(10);
  ASSERT_EQ(plan.actions.size(), 1);
  EXPECT_EQ(plan.actions[0].vm, hungry);
  EXPECT_EQ(plan.actions[0].host, HostId(1));
}

}  // namespace
}  // namespace berth
