#include "simulate/actual_run.h"

#include <gmock/gmock.h>

#include "simulate/replayed.h"

namespace berth {
namespace {

using testing::DoubleEq;
using testing::DoubleNear;
using testing::FieldsAre;
using testing::Optional;

RunResult actual_of(const Trace& trace) { return actual_run(Schedule(trace), {}); }

// Over four hours, `a` moves from h0 to h1 halfway, h0 then sleeps, and h2 never draws power.
Trace recorded_trace() {
  Trace trace =
      powered(trace_of(3, 4 * kHour, {vm("b", kHour, 3 * kHour, 4), vm("a", kOpen, kOpen, 8, HostId(0))}));
  trace.placements = {
      {0, kHour, 3 * kHour, HostId(1)}, {1, 0, 2 * kHour, HostId(0)}, {1, 2 * kHour, 4 * kHour, HostId(1)}};
  trace.host_periods = {{HostId(0), 0, 3 * kHour, RecordedState::kOn},
                        {HostId(0), 3 * kHour, 4 * kHour, RecordedState::kOff},
                        {HostId(1), 0, 4 * kHour, RecordedState::kOn},
                        {HostId(2), 0, 4 * kHour, RecordedState::kOff}};
  return trace;
}

TEST(ActualRun, MeasuresTheRecord) {
  const RunResult run = actual_of(sampled(recorded_trace(), [](std::size_t, Millis) { return 50; }));
  EXPECT_EQ(run.policy, "actual");
  EXPECT_DOUBLE_EQ(run.host_hours, 5);
  EXPECT_EQ(run.migrations, 1);
  EXPECT_NEAR(run.mean_hosts_on, 7.0 / 4, 1e-9);
  // Seven hours at 100 W idle, and 20 cpu-hours at 200 W for 16.
  EXPECT_THAT(run.energy_kwh, Optional(DoubleNear(0.7 + 0.25, 1e-9)));
  EXPECT_THAT(run.record, Optional(FieldsAre(DoubleEq(1), DoubleEq(1), 0)));
}

TEST(ActualRun, KeepsToWhatWasLastKnownAndSaysHowMuchWasNot) {
  Trace trace = recorded_trace();
  trace.placements = {{1, kHour, 2 * kHour, HostId(0)}, {1, 3 * kHour, 3 * kHour, HostId(1)}};
  trace.host_periods = {{HostId(0), 0, 4 * kHour, RecordedState::kFailed},
                        {HostId(2), 0, 3 * kHour, RecordedState::kUnknown},
                        {HostId(2), 3 * kHour, 4 * kHour, RecordedState::kOff}};
  const RunResult run = actual_of(trace);
  EXPECT_DOUBLE_EQ(run.host_hours, 4);
  // h0 while it holds a VM, and h1, of which nothing is recorded, throughout.
  EXPECT_NEAR(run.mean_hosts_on, 7.0 / 4, 1e-9);
  EXPECT_THAT(run.record, Optional(FieldsAre(DoubleEq(1.0 / 6), DoubleEq(1.0 / 12), 1)));
}

TEST(ActualRun, AgreesWithAPolicyWhosePlacementsItRecords) {
  Trace trace =
      sampled(recorded_trace(), [](std::size_t row, Millis time) { return (row + time / kMinute) % 100; });
  trace.placements = {{0, kHour, 3 * kHour, HostId(0)}, {1, 0, 4 * kHour, HostId(0)}};
  trace.host_periods.clear();
  const RunResult policy = replayed(trace, "first-fit").result;
  const RunResult run = actual_of(trace);
  EXPECT_DOUBLE_EQ(run.host_hours, policy.host_hours);
  EXPECT_EQ(run.packing_density, policy.packing_density);
  EXPECT_THAT(run.energy_kwh, Optional(DoubleNear(policy.energy_kwh.value_or(0), 1e-9)));
}

TEST(ActualRun, CountsTheVmHoursInBreachOfHardRulesAndTags) {
  Trace trace = recorded_trace();
  EXPECT_EQ(actual_of(trace).breach_vm_hours, std::nullopt);
  const std::vector both{VmId(0), VmId(1)};
  const auto hours_with = [&trace](Rule rule) {
    trace.rules = {std::move(rule)};
    return actual_of(trace).breach_vm_hours.value_or(-1);
  };
  EXPECT_NEAR(hours_with({.vms = both}), 1, 1e-9);
  EXPECT_NEAR(hours_with({.type = RuleType::kTogether, .vms = both}), 1, 1e-9);
  EXPECT_NEAR(hours_with({.type = RuleType::kOnHosts, .vms = both, .hosts = {HostId(0)}}), 4, 1e-9);
  trace.vms[0].spec.needs = std::make_shared<const VmNeeds>(VmNeeds{.tags = {"ssd"}});
  EXPECT_NEAR(hours_with({.vms = both, .soft = true}), 2, 1e-9);
}

TEST(RecordedStart, AHostThatWasOffStaysOffUntilRoomRunsOutUnderEveryPolicy) {
  Trace trace =
      powered(trace_of(3, 4 * kHour, {vm("a", kOpen, kOpen, 12, HostId(0)), vm("b", kHour, kOpen, 12)}), 1);
  for (const HostId host : trace.hosts.ids())
    trace.host_periods.push_back({host, 0, kHour, RecordedState::kOff});
  for (const PolicyInfo& policy : policies()) {
    const Outcome outcome = replayed(trace, policy);
    EXPECT_THAT(std::span(outcome.log).first(3),
                testing::ElementsAre("0 place a h0", "0 off - h1", "0 off - h2"));
    EXPECT_EQ(outcome.result.rejected, 0) << policy.name;
  }
  EXPECT_THAT(
      replayed(trace, "best-fit").log,
      testing::ElementsAre("0 place a h0", "0 off - h1", "0 off - h2", "3600 on - h1", "3900 place b h1"));
  for (HostSpec& host : trace.hosts) host.watts.clear();
  EXPECT_THAT(replayed(trace, "best-fit").log, testing::ElementsAre("0 place a h0", "3600 place b h1"));
}

TEST(ActualRun, IsHiddenFromPoliciesAfterTheStart) {
  const Trace trace = recorded_trace();
  Trace bare = trace;
  bare.placements.clear();
  bare.host_periods = {{HostId(2), 0, 0, RecordedState::kOff}};
  for (const PolicyInfo& policy : policies())
    EXPECT_EQ(replayed(trace, policy).log, replayed(bare, policy).log) << policy.name;
}

}  // namespace
}  // namespace berth
