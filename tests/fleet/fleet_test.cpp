#include "fleet/fleet.h"

#include <gmock/gmock.h>

#include "fleet/fit.h"
#include "fleet/history.h"
#include "fleet/trial.h"
#include "support/small_fleet.h"

namespace berth {
namespace {

using testing::ElementsAre;

const HostId kFirst(0);
const HostId kSecond(1);

TEST(Fleet, AMigratingVmHoldsRoomOnBothHostsUntilItArrives) {
  Fleet fleet(like_hosts(2));
  const VmId vm = run_vm(fleet, 0, size_of(4, 16));
  fleet.apply({0, EventType::kMigrateStart, vm, kSecond});
  EXPECT_EQ(fleet.free(kFirst), size_of(12, 48));
  EXPECT_EQ(fleet.free(kSecond), size_of(12, 48));

  EXPECT_EQ(fleet.apply({1, EventType::kMigrateEnd, vm, kSecond}), kFirst);
  EXPECT_FALSE(fleet.occupied(kFirst));
  EXPECT_EQ(fleet.free(kSecond), size_of(12, 48));
  EXPECT_EQ(fleet.host_of(vm), kSecond);
}

TEST(Fleet, AnExitOrAnAbortFreesTheTarget) {
  for (const Event& end :
       {Event{1, EventType::kExit, VmId(0), kFirst}, Event{1, EventType::kMigrateAbort, VmId(0), kSecond}}) {
    Fleet fleet(like_hosts(2));
    fleet.apply({0, EventType::kMigrateStart, run_vm(fleet, 0, size_of(4, 16)), kSecond});
    fleet.apply(end);
    EXPECT_FALSE(fleet.occupied(kSecond));
    EXPECT_EQ(fleet.occupied(kFirst), end.type == EventType::kMigrateAbort);
  }
}

TEST(Fleet, ReservedRoomServesItsOwnVmAlone) {
  Fleet fleet(like_hosts(1));
  const VmId owner = request_vm(fleet, size_of(10, 8));
  fleet.apply({0, EventType::kReserve, owner, kFirst});
  EXPECT_TRUE(fits(fleet, owner, kFirst));
  EXPECT_EQ(misfit(fleet, request_vm(fleet, size_of(10, 8)), kFirst), Misfit::kCpus);
}

TEST(Fleet, AnImpossibleEventIsRefused) {
  Fleet fleet(like_hosts(2));
  const VmId vm = run_vm(fleet, 0, size_of(1, 1));
  EXPECT_THROW(fleet.apply({0, EventType::kPlace, vm, kSecond}), std::logic_error);
  EXPECT_THROW(fleet.apply({0, EventType::kMigrateEnd, vm, kSecond}), std::logic_error);
}

TEST(Fit, CountsOvercommitAndReservesButNeverAVmWiderThanTheHost) {
  auto hosts = like_hosts(1);
  hosts[kFirst].cpu_overcommit = 4;
  hosts[kFirst].reserved_memory = 4 * kGib;
  Fleet fleet(hosts);
  run_vm(fleet, 0, size_of(16, 1));
  EXPECT_EQ(misfit(fleet, request_vm(fleet, size_of(16, 59)), kFirst), Misfit::kNone);
  EXPECT_EQ(misfit(fleet, request_vm(fleet, size_of(16, 60)), kFirst), Misfit::kMemory);
  EXPECT_EQ(misfit(fleet, request_vm(fleet, size_of(17, 1)), kFirst), Misfit::kWiderThanHost);
}

TEST(Fit, ABootingHostTakesNoVm) {
  Fleet fleet(like_hosts(1));
  const VmId vm = request_vm(fleet, size_of(1, 1));
  fleet.apply({.type = EventType::kPowerOff, .host = kFirst});
  fleet.apply({.type = EventType::kPowerOn, .host = kFirst});
  EXPECT_EQ(misfit(fleet, vm, kFirst), Misfit::kHostOff);
  fleet.apply({.type = EventType::kBooted, .host = kFirst});
  EXPECT_TRUE(fits(fleet, vm, kFirst));
}

TEST(Trial, LeavesTheFleetAsItFoundIt) {
  Fleet fleet(like_hosts(2));
  const VmId first = run_vm(fleet, 0, size_of(1, 2));
  const VmId second = run_vm(fleet, 0, size_of(2, 4));
  {
    Trial trial(fleet);
    trial.move(second, kSecond);
    trial.move(first, kSecond);
    EXPECT_FALSE(fleet.occupied(kFirst));
  }
  EXPECT_THAT(std::vector(fleet.vms_on(kFirst).begin(), fleet.vms_on(kFirst).end()),
              ElementsAre(first, second));
  EXPECT_EQ(fleet.free(kSecond), fleet.capacity(kSecond));
}

TEST(ChangeList, NamesEachChangedHostOnce) {
  ChangeList changes(4);
  const auto seen = changes.revision();
  for (const int host : {2, 0, 2}) changes.touch(HostId(host));
  std::vector<HostId> changed;
  changes.for_each_since(seen, [&](HostId host) { changed.push_back(host); });
  EXPECT_THAT(changed, ElementsAre(HostId(2), HostId(0)));
}

TEST(History, RecentUseIsUnknownUntilItIsSeen) {
  History history(0, std::nullopt);
  const VmId vm = history.add_request({}, {});
  EXPECT_EQ(history.recent_use(vm, kHour), std::nullopt);
  history.add_use(vm, kHour, 0.5F);
  history.add_use(vm, 10 * kDay, 1);
  EXPECT_EQ(history.recent_use(vm, kHour - 1), std::nullopt);
  EXPECT_EQ(history.recent_use(vm, kDay), 0.5F);
  EXPECT_NEAR(history.recent_use(vm, 10 * kDay).value_or(0), 1, 0.01);
}

}  // namespace
}  // namespace berth
