// What each power policy does about load, told through small replays.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "base/random.h"
#include "decide/alerts/host_forecasts.h"
#include "simulate/replayed.h"

namespace berth {
namespace {

using testing::Contains;
using testing::EndsWith;

constexpr std::array kPowerPolicies{"lr-mmt", "gp-threshold", "cost-matrix", "berth"};

// `each` VMs of 4 cpus on each of the first `filled` hosts.
Trace standing(std::size_t hosts, std::size_t filled, std::size_t each, Millis finish) {
  std::vector<TraceVm> vms;
  for (std::size_t row = 0; row < filled * each; ++row)
    vms.push_back(vm("v" + std::to_string(row), kOpen, kOpen, 4, HostId(row / each)));
  return powered(trace_of(hosts, finish, std::move(vms)));
}

ReplaySettings without_spares() { return {.policy = {.power = {.spare_hosts = 0}}}; }

std::size_t count(const Outcome& outcome, EventType type, Millis from = 0, Millis to = kNever) {
  return std::ranges::count_if(outcome.events, [&](const Event& event) {
    return event.type == type && event.time >= from && event.time < to;
  });
}

std::map<VmId, HostId> final_hosts(const Outcome& outcome) {
  std::map<VmId, HostId> hosts;
  for (const Event& event : outcome.events) {
    if (event.type == EventType::kPlace || event.type == EventType::kMigrateEnd) hosts[event.vm] = event.host;
  }
  return hosts;
}

TEST(PowerPolicies, GatherIdleVmsAndSwitchTheRestOff) {
  const Trace trace = sampled(standing(8, 8, 1, 6 * kHour), [](auto, auto) { return 10; });
  for (const char* policy : kPowerPolicies) {
    const Outcome outcome = replayed(trace, policy);
    EXPECT_LE(outcome.result.least_hosts_on, 2) << policy;
    EXPECT_EQ(outcome.result.overload_share, 0) << policy;
    EXPECT_EQ(count(outcome, EventType::kMigrateStart, 0, 5 * kMinute), 0)
        << policy << " moved before any sample";
    EXPECT_EQ(count(outcome, EventType::kMigrateStart, 3 * kHour), 0) << policy << " never settled";
  }
}

TEST(PowerPolicies, WakeAHostForLoadThatHasRisen) {
  const Trace trace =
      sampled(standing(4, 1, 8, 12 * kHour), [](auto, Millis time) { return time < 4 * kHour ? 10 : 70; });
  for (const char* policy : kPowerPolicies) {
    const Outcome outcome = replayed(trace, policy, without_spares());
    EXPECT_GT(count(outcome, EventType::kPowerOn, 4 * kHour), 0) << policy;
    EXPECT_EQ(outcome.result.timeline.back().overloaded_hosts, 0) << policy;
  }
}

TEST(PowerPolicies, ARequestWaitsForABootRatherThanBeRejected) {
  Trace trace = powered(
      trace_of(4, 6 * kHour,
               {vm("old", kOpen, kOpen, 16), vm("a", 4 * kHour, kOpen, 16), vm("b", 4 * kHour, kOpen, 16)}),
      1);
  for (const char* policy : kPowerPolicies) {
    const RunResult result = replayed(trace, policy, without_spares()).result;
    EXPECT_EQ(result.rejected, 0) << policy;
    EXPECT_THAT(result.wait_s, testing::AnyOf(300, 600)) << policy;
  }
  for (HostSpec& host : trace.hosts) host.boot_ms = 0;
  for (const char* policy : kPowerPolicies)
    EXPECT_EQ(replayed(trace, policy, without_spares()).result.wait_s, 0) << policy;
}

TEST(PowerPolicies, SwitchNothingOffWithoutPowerCurvesOrWhereItMustStayOn) {
  Trace trace = sampled(standing(4, 4, 1, 6 * kHour), [](auto, auto) { return 10; });
  for (HostSpec& host : trace.hosts) host.keep_on = true;
  for (const char* policy : kPowerPolicies)
    EXPECT_EQ(count(replayed(trace, policy), EventType::kPowerOff), 0) << policy;
  trace.hosts = like_hosts(4);
  for (const char* policy : kPowerPolicies)
    EXPECT_EQ(count(replayed(trace, policy), EventType::kPowerOff), 0) << policy;
}

TEST(PowerPolicies, LeaveAHostThatWarnsBeforeItFails) {
  Trace trace = sampled(standing(3, 3, 4, 4 * kHour), [](auto, auto) { return 50; });
  trace.failures = {{.host = HostId(2), .start = 3 * kHour, .warning_ms = 30 * kMinute}};
  for (const char* policy : {"gp-threshold", "cost-matrix", "berth"})
    EXPECT_EQ(count(replayed(trace, policy), EventType::kCrash), 0) << policy;
  EXPECT_EQ(count(replayed(trace, "best-fit"), EventType::kCrash), 4);
}

TEST(PowerPolicies, OverloadAHostRatherThanLeaveVmsToCrash) {
  Trace trace = sampled(standing(2, 2, 4, 4 * kHour), [](auto, auto) { return 70; });
  trace.failures = {{.host = HostId(0), .start = 3 * kHour, .warning_ms = kHour}};
  for (const char* policy : {"gp-threshold", "berth"})
    EXPECT_EQ(count(replayed(trace, policy), EventType::kCrash), 0) << policy;
}

TEST(LrMmt, ShedsItsSmallestVmWhileTheTrendIsStillUnderFull) {
  Trace trace = standing(2, 1, 5, 4 * kHour);
  trace.vms[3].spec.size.memory = kGib;
  const Outcome outcome =
      replayed(sampled(trace, [](auto, Millis time) { return 30 + 12 * to_hours(time); }), "lr-mmt");
  EXPECT_THAT(outcome.log, Contains(EndsWith("leave v3 h1")));
  EXPECT_EQ(outcome.result.migrations, 1);
  EXPECT_EQ(outcome.result.overload_share, 0);
}

TEST(GpThreshold, IgnoresAForecastThatLastsUnderHalfAnHour) {
  EXPECT_EQ(lasting_level(std::vector<double>{1, 9, 9, 9, 9, 9, 2, 2}, 5 * kMinute), 2);
  EXPECT_EQ(lasting_level(std::vector<double>{1, 9, 9, 8, 9, 9, 9, 2}, 5 * kMinute), 8);
}

TEST(GpThreshold, MovesTheVmThatMatchesTheExcessAndMattersLeast) {
  Trace trace = standing(2, 1, 6, 2 * kHour);
  trace.vms[1] = with_profile(trace.vms[1], {.importance = 1});
  constexpr std::array kPercents{100, 40, 40, 100, 100, 0};
  const Outcome outcome =
      replayed(sampled(trace, [&](std::size_t row, auto) { return kPercents.at(row); }), "gp-threshold");
  EXPECT_THAT(outcome.log, Contains(EndsWith("leave v2 h1")));
}

// Quiet nights and working days that need three hosts.
Trace working_days() {
  return sampled(standing(4, 4, 3, 4 * kDay), [](std::size_t row, Millis time) {
    const double hour = to_hours(time % kDay);
    return 5 + static_cast<double>(mix(row, time) % 5) +
           65 * std::clamp(std::min(hour - 8, 18 - hour), 0.0, 1.0);
  });
}

TEST(Forecasting, WakesHostsBeforeTheMorningOnceItHasSeenSome) {
  for (const char* policy : {"gp-threshold", "berth"}) {
    const Outcome outcome = replayed(working_days(), policy, without_spares());
    EXPECT_GT(count(outcome, EventType::kPowerOff, 2 * kDay + 17 * kHour, 3 * kDay + 4 * kHour), 0) << policy;
    EXPECT_GT(count(outcome, EventType::kPowerOn, 3 * kDay + 5 * kHour, 3 * kDay + 8 * kHour + 20 * kMinute),
              0)
        << policy;
    for (const TimelinePoint& point : outcome.result.timeline) {
      if (point.time > 3 * kDay) {
        EXPECT_EQ(point.overloaded_hosts, 0) << policy << " " << to_hours(point.time);
      }
    }
  }
}

TEST(CostMatrix, AvoidsAnUnreliableHostAndPrefersAQuickOne) {
  Trace trace = powered(trace_of(3, kHour, {vm("a", 0, kOpen, 4)}));
  trace.hosts[HostId(0)].create_ms = trace.hosts[HostId(2)].create_ms = kMinute;
  trace.hosts[HostId(1)].availability = 0.9;
  trace.hosts[HostId(0)].cost_per_hour = 0.0001;
  trace.hosts[HostId(1)].cost_per_hour = 0.0002;
  trace.hosts[HostId(2)].availability = 0.95;
  EXPECT_EQ(replayed(trace, "cost-power").log.front(), "0 place a h2");
  EXPECT_EQ(replayed(trace, "cost-overheads").log.front(), "0 place a h1");
  EXPECT_EQ(replayed(trace, "cost-matrix").log.front(), "0 place a h0");
}

TEST(CostMatrix, LeavesAVmThatIsAboutToEnd) {
  Trace trace = standing(2, 1, 2, kHour);
  trace.hosts[HostId(0)].link_gbps = 1;
  trace.vms.push_back(vm("stray", kOpen, kOpen, 2, HostId(1)));
  EXPECT_THAT(replayed(trace, "cost-matrix", {}, kMinute).log, Contains("0 leave stray h0"));
  trace.vms.back() = with_profile(trace.vms.back(), {.declared_run_ms = kMinute});
  trace.vms.back().end = kMinute;
  EXPECT_THAT(replayed(trace, "cost-matrix").log, testing::Not(Contains(EndsWith("leave stray h0"))));
}

TEST(Berth, KeepsRoomForAFailureUnlessToldNotTo) {
  const Trace trace = sampled(standing(6, 6, 2, kDay), [](auto, auto) { return 5; });
  EXPECT_EQ(replayed(trace, "berth").result.least_hosts_on, 2);
  EXPECT_EQ(replayed(trace, "berth", without_spares()).result.least_hosts_on, 1);
  EXPECT_EQ(replayed(trace, "berth", {.policy = {.power = {.spare_hosts = 2}}}).result.least_hosts_on, 3);
}

TEST(Berth, KeepsRoomForABurstOnceItHasSeenOne) {
  std::vector<TraceVm> vms{vm("old", kOpen, kOpen, 8)};
  for (const Millis start : {7 * kHour, 20 * kHour}) {
    for (const char* name : {"a", "b", "c"}) vms.push_back(vm(name, start, start + 10 * kMinute, 12));
  }
  const Outcome outcome = replayed(powered(trace_of(8, kDay, vms), 1), "berth", without_spares());
  EXPECT_EQ(outcome.result.waited, 3);
  EXPECT_EQ(count(outcome, EventType::kPlace, 20 * kHour, 20 * kHour + 1), 3);
}

TEST(Berth, KeepsNoRoomForRequestsThatNoHostCouldTake) {
  Trace trace = standing(8, 1, 1, kDay);
  trace.vms.push_back(vm("giant", kHour, kOpen, 1000));
  EXPECT_NEAR(replayed(trace, "berth").result.timeline.back().hosts_on, 2, 1e-6);
}

TEST(Berth, DoesWithoutALargeHostThatIsFrugalOnlyWhenFull) {
  Trace trace = sampled(standing(3, 2, 2, kDay), [](auto, auto) { return 20; });
  trace.hosts[HostId(2)].size = size_of(128, 512);
  trace.hosts[HostId(2)].watts = {400, 900};
  EXPECT_LT(replayed(trace, "berth").result.timeline.back().watts, 300);
}

TEST(Berth, FillsTheMostFrugalAndReliableEmptyHostFirst) {
  Trace trace = powered(trace_of(3, kHour, {vm("first", kOpen, kOpen, 4)}));
  trace.hosts[HostId(0)].availability = 0.8;
  trace.hosts[HostId(1)].watts = {400, 900};
  EXPECT_EQ(final_hosts(replayed(trace, "berth", {.move_budget = 0})).at(VmId(0)), HostId(2));
}

TEST(Berth, LeavesAGapForTheLargestVmToRestartIn) {
  Trace trace = standing(5, 4, 4, 2 * kDay);
  trace.vms.push_back(vm("giant", kOpen, kOpen, 4, HostId(4)));
  trace.vms.back().spec.size.memory = 52 * kGib;
  trace = sampled(trace, [](auto, auto) { return 5; });
  const Outcome calm = replayed(trace, "berth");
  EXPECT_EQ(calm.result.least_hosts_on, 3);
  trace.failures = {{.host = final_hosts(calm).at(VmId(16)), .start = 40 * kHour}};
  const FailureResult failures = replayed(trace, "berth").result.failures.value_or(FailureResult());
  EXPECT_DOUBLE_EQ(failures.outage_s, 60.0 * static_cast<double>(failures.crashed_vms));
}

// Rows 0 to 5 burst together, at no fixed hour. Each half of the fleet is as busy as the other in all.
TEST(Berth, PartsVmsThatPeakTogether) {
  Trace trace = sampled(standing(2, 2, 6, 3 * kDay), [](std::size_t row, Millis time) {
    const bool bursting = mix(7, time / kHour) % 4 == 0;
    return row < 6 ? (bursting ? 80 : 0) : 20;
  });
  const Outcome outcome = replayed(trace, "berth");
  const auto hosts = final_hosts(outcome);
  const auto bursty_on_first = std::count_if(hosts.begin(), std::next(hosts.begin(), 6),
                                             [](const auto& entry) { return entry.second == HostId(0); });
  EXPECT_THAT(bursty_on_first, testing::AllOf(testing::Ge(2), testing::Le(4)));
  EXPECT_LE(outcome.result.migrations, 6);
  EXPECT_EQ(count(outcome, EventType::kMigrateStart, kDay), 0);
}

TEST(Berth, AHigherPriceOfOverloadBuysLessOfItWithEnergy) {
  const Trace trace =
      sampled(standing(24, 24, 3, kDay), [](std::size_t row, Millis time) { return mix(row, time) % 60; });
  const auto at = [&](double price) {
    return replayed(trace, "berth", {.policy = {.power = {.overload_watts_per_cpu = price}}}).result;
  };
  const RunResult bold = at(3);
  const RunResult careful = at(300);
  EXPECT_LT(bold.energy_kwh, careful.energy_kwh);
  EXPECT_GT(bold.overload_share, careful.overload_share);
}

TEST(Berth, RelievesAHostWhoseMemoryIsReallyUsedUp) {
  Trace trace = standing(2, 1, 4, 2 * kHour);
  for (TraceVm& each : trace.vms) each.spec.size.memory = 24 * kGib;
  for (HostSpec& host : trace.hosts) host.memory_overcommit = 2;
  trace = sampled(trace, [](auto, auto) { return 5; });
  for (std::size_t cell = 0; cell < trace.usage.percents.size(); ++cell)
    trace.usage.memory_gib.push_back(cell < 48 ? 8 : 16);
  const Outcome outcome = replayed(trace, "berth");
  EXPECT_EQ(count(outcome, EventType::kMigrateStart, 0, kHour), 0);
  EXPECT_EQ(count(outcome, EventType::kMigrateStart, kHour), 1);
  EXPECT_EQ(outcome.result.out_of_memory_share, 0);
  std::ranges::replace(trace.usage.memory_gib, 16.0F, 20.0F);
  EXPECT_NEAR(replayed(trace, "best-fit").result.out_of_memory_share.value_or(0), 0.5, 1e-9);
}

}  // namespace
}  // namespace berth
