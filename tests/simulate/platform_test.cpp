#include <gmock/gmock.h>

#include "decide/plan/sequence.h"
#include "decide/policies/each_policy.h"
#include "simulate/replayed.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;

// Moves every VM on an odd host to the host before it, once, and switches the odd hosts off.
class FoldHosts : public Policy {
 public:
  explicit FoldHosts(const PolicyContext& context)
      : fleet_(context.fleet), migration_(context.settings.migration) {}

  HostId place(VmId /*vm*/, Millis /*now*/) override {
    return fleet_.state(HostId(1)) == HostState::kOn ? HostId(1) : HostId();
  }

  Plan review(Millis now, std::size_t /*max_moves*/) override {
    if (now > 0) return {};
    std::vector<Change> changes;
    for (std::size_t odd = 1; odd < fleet_.host_count(); odd += 2) {
      for (const VmId vm : fleet_.vms_on(HostId(odd)))
        changes.push_back({.vm = vm, .from = HostId(odd), .to = HostId(odd - 1)});
      changes.push_back({.to = HostId(odd), .becomes = HostState::kOff});
    }
    Plan plan = sequence_actions(fleet_, changes, migration_);
    for (Action& action : plan.actions) action.reason = "scripted";
    return plan;
  }

 private:
  const Fleet& fleet_;
  MigrationSettings migration_;
};

Outcome folded(const Trace& trace, const ReplaySettings& settings = {}) {
  return replayed(trace,
                  {.name = "fold", .make = make_policy<FoldHosts>, .move_budget = 1, .watches_load = true},
                  settings);
}

// Its 8 GiB take 64 s over a link of the trace below, and it dirties none.
TraceVm quiet_vm(std::string name, std::size_t host) {
  return with_profile(vm(std::move(name), kOpen, kOpen, 8, HostId(host)), {.dirty_mib_per_s = 0});
}

Trace slow_links(std::size_t hosts, std::vector<TraceVm> vms) {
  Trace trace = powered(trace_of(hosts, kHour, std::move(vms)));
  for (HostSpec& host : trace.hosts) {
    host.link_gbps = 1.073741824;
    host.migration_overhead_ms = 0;
  }
  return trace;
}

TEST(Platform, AHostDrawsIdlePowerUntilItHasShutDown) {
  Trace trace = slow_links(2, {quiet_vm("a", 0)});
  trace.hosts[HostId(1)].given_shutdown_ms = 6 * kMinute;
  const Outcome outcome = folded(trace);
  EXPECT_THAT(outcome.log, ElementsAre("0 place a h0", "360 off - h1"));
  EXPECT_NEAR(outcome.result.energy_kwh.value_or(0), 0.2 + 0.01, 1e-9);
  EXPECT_NEAR(outcome.result.mean_hosts_on, 1.1, 1e-9);
  EXPECT_EQ(outcome.result.least_hosts_on, 1);
  EXPECT_NEAR(outcome.result.money.value_or(Money()).total(), 0.21 * 0.2, 1e-9);
  ASSERT_EQ(outcome.result.heat_map.rows.size(), 2);
  EXPECT_FLOAT_EQ(outcome.result.heat_map.rows[0].cells.back().load, 0.5);
  EXPECT_FLOAT_EQ(outcome.result.heat_map.rows[1].cells.back().on, 0);
}

TEST(Platform, MovesThatShareAHostsLinkEachTakeTwiceAsLong) {
  const Trace trace = slow_links(2, {quiet_vm("a", 1), quiet_vm("b", 1)});
  EXPECT_THAT(folded(trace).log, IsSupersetOf({"64.03 arrive a h0", "128.06 arrive b h0"}));
  const Outcome together = folded(trace, {.executor = {.moves_per_host = 2}});
  EXPECT_THAT(together.log, IsSupersetOf({"128.03 arrive a h0", "128.03 arrive b h0"}));
  EXPECT_NEAR(together.result.migration_downtime_s, 0.06, 1e-9);
}

TEST(Platform, AMoveSpeedsUpWhenAnotherLeavesTheRacksUplink) {
  Trace trace = slow_links(4, {quiet_vm("a", 1), quiet_vm("b", 3)});
  trace.vms[0].end = 64 * kSecond;
  EXPECT_THAT(folded(trace).log, Contains("64.03 arrive b h2"));
  for (const std::size_t odd : {1, 3}) {
    trace.hosts[HostId(odd)].rack = "odd";
    trace.hosts[HostId(odd)].uplink_gbps = trace.hosts[HostId(odd)].link_gbps;
  }
  EXPECT_THAT(folded(trace).log, Contains("96.023 arrive b h2"));
}

TEST(Platform, LosingTheTargetAbortsAPreCopyButLosesAPostCopy) {
  Trace trace = slow_links(2, {quiet_vm("a", 1)});
  trace.failures = {{.host = HostId(0), .start = 30 * kSecond}};
  EXPECT_THAT(folded(trace).log,
              ElementsAre("0 place a h1", "0 leave a h0", "30 fail - h0", "30 abort a h0"));

  const Outcome lost = folded(trace, {.policy = {.migration = {.mode = CopyMode::kPostCopy}}});
  EXPECT_THAT(lost.log,
              ElementsAre("0 place a h1", "0 leave a h0", "30 fail - h0", "30 crash a h1", "90 place a h1"));
  EXPECT_EQ(lost.result.aborted_migrations, 1);
  EXPECT_DOUBLE_EQ(lost.result.failures.value_or(FailureResult()).outage_s, 60);
}

TEST(Platform, ARepairedHostBootsAndTakesTheVmsThatWaited) {
  Trace trace = trace_of(1, kHour, {vm("a", kOpen, kOpen, 8), vm("gone", kOpen, 10 * kMinute, 8)});
  trace.failures = {{.host = HostId(0), .start = kMinute, .end = 20 * kMinute}};
  const Outcome outcome = replayed(trace, "best-fit");
  EXPECT_THAT(outcome.log, ElementsAre("0 place a h0", "0 place gone h0", "60 fail - h0", "60 crash a h0",
                                       "60 crash gone h0", "600 exit gone -", "1200 repair - h0",
                                       "1200 on - h0", "1500 place a h0"));
  EXPECT_DOUBLE_EQ(outcome.result.failures.value_or(FailureResult()).outage_s, 1440 + 540);
  EXPECT_EQ(outcome.result.wait_s, 0);
}

TEST(Platform, AHostThatHasWarnedTakesNoMoreVms) {
  Trace trace = powered(trace_of(2, kHour, {vm("a", 50 * kMinute, kOpen, 1)}));
  trace.failures = {{.host = HostId(0), .start = 55 * kMinute, .warning_ms = 30 * kMinute}};
  const Outcome outcome = replayed(trace, "first-fit");
  EXPECT_THAT(outcome.log, Contains("3000 place a h1"));
  const AlertTally failing = outcome.result.alerts.value_or(Alerts()).failing;
  EXPECT_EQ(failing.count, 1);
  EXPECT_NEAR(failing.host_hours, 0.5, 1e-9);
}

TEST(Queue, ACrashedVmGoesBeforeRequestsAndIsDownNoLongerThanTheTrace) {
  Trace trace = trace_of(2, kHour,
                         {vm("old", kOpen, kOpen, 12, HostId(0)),
                          vm("leaver", kOpen, 630 * kSecond, 12, HostId(1)), vm("new", kMinute, kOpen, 12)});
  trace.hosts[HostId(1)].create_ms = 2 * kHour;
  trace.failures = {{.host = HostId(0), .start = 10 * kMinute}};
  const Outcome outcome = replayed(trace, "best-fit", {.queue = true});
  EXPECT_THAT(outcome.log, Contains("660 place old h1"));
  EXPECT_DOUBLE_EQ(outcome.result.failures.value_or(FailureResult()).outage_s, 3000);
}

TEST(Queue, ARequestWaitsForRoomUntilItsOwnEnd) {
  const Trace trace =
      trace_of(1, 100 * kSecond,
               {vm("first", 0, 20 * kSecond, 12), vm("patient", kSecond, kOpen, 12),
                vm("brief", 2 * kSecond, 10 * kSecond, 12), vm("small", 3 * kSecond, kOpen, 4),
                vm("huge", 4 * kSecond, kOpen, 99), vm("last", 90 * kSecond, kOpen, 1)});
  const Outcome outcome = replayed(trace, "best-fit", {.queue = true});
  EXPECT_THAT(outcome.log,
              ElementsAre("0 place first h0", "3 place small h0", "4 reject huge -", "10 reject brief -",
                          "20 exit first h0", "20 place patient h0", "100 reject last -"));
  EXPECT_DOUBLE_EQ(outcome.result.wait_s, 19 + 8 + 10);
  EXPECT_EQ(outcome.result.waited, 3);
}

}  // namespace
}  // namespace berth
