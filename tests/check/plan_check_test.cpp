#include "check/plan_check.h"

#include <gmock/gmock.h>

#include "fleet/snapshot.h"
#include "support/small_fleet.h"

namespace berth {
namespace {

using testing::HasSubstr;

// v0 and v1 must be apart, and v2 and v3 together. h3 is off.
Fleet guarded_fleet() {
  Snapshot snapshot;
  for (const HostSpec& host : like_hosts(4))
    snapshot.hosts.add({host, host.name == "h3" ? HostState::kOff : HostState::kOn});
  for (const auto& [host, gib, used] : {std::tuple(0, 40, 7), {1, 8, 1}, {2, 30, 7}, {2, 4, 0}}) {
    snapshot.vms.add(
        {{"v" + std::to_string(snapshot.vms.size()), size_of(8, gib)}, HostId(host), used * kCpu});
  }
  snapshot.rules = {{"apart", RuleType::kApart, {VmId(0), VmId(1)}},
                    {"together", RuleType::kTogether, {VmId(2), VmId(3)}}};
  return Fleet(snapshot);
}

Action move(int vm, int from, int to, std::vector<std::size_t> after = {}) {
  return {.vm = VmId(vm),
          .from = HostId(from),
          .host = HostId(to),
          .reason = "a test",
          .after = std::move(after)};
}

Action power(ActionType type, int host) { return {.type = type, .host = HostId(host), .reason = "a test"}; }

std::string fault_of(std::vector<Action> actions, double hot_cpu = 0.85) {
  Fleet fleet = guarded_fleet();
  return plan_fault(fleet, {std::move(actions)}, hot_cpu).value_or("sound");
}

TEST(PlanCheck, PassesASoundPlan) {
  EXPECT_EQ(fault_of({power(ActionType::kPowerOn, 3), move(0, 0, 3, {0})}), "sound");
}

TEST(PlanCheck, RefusesEachKindOfUnsafeStep) {
  EXPECT_THAT(fault_of({move(0, 1, 2)}), HasSubstr("v0 is not on h1"));
  EXPECT_THAT(fault_of({move(0, 0, 3)}), HasSubstr("h3 is off"));
  EXPECT_THAT(fault_of({move(2, 2, 0)}), HasSubstr("too little free memory"));
  EXPECT_THAT(fault_of({move(1, 1, 0)}), HasSubstr("would break a rule"));
  EXPECT_THAT(fault_of({power(ActionType::kPowerOff, 0)}), HasSubstr("h0 is not empty"));
  EXPECT_THAT(fault_of({{.type = ActionType::kClose, .host = HostId(0)}}), HasSubstr("no reason"));
}

TEST(PlanCheck, RefusesAMissingDependency) {
  EXPECT_EQ(fault_of({power(ActionType::kPowerOn, 3), move(0, 0, 3)}),
            "action 2: it does not wait for action 1");
}

TEST(PlanCheck, RefusesAnEndThatPartsAGroupOrHeatsAHost) {
  EXPECT_EQ(fault_of({move(3, 2, 1)}), "it breaks together");
  EXPECT_EQ(fault_of({power(ActionType::kPowerOn, 3), move(0, 0, 3, {0})}, 0.4), "it makes h3 hot");
}

}  // namespace
}  // namespace berth
