#include <gmock/gmock.h>

#include "simulate/replayed.h"

namespace berth {
namespace {

using testing::Contains;

TraceVm batch(std::string name, Millis work, double cpus, VmProfile profile = {}) {
  profile.service = Service::kBatch;
  return with_profile(vm(std::move(name), 0, work, cpus), std::move(profile));
}

TEST(Jobs, ABatchVmEndsLateByItsWaitAndItsCreation) {
  Trace trace = powered(
      trace_of(1, 4 * kHour, {batch("a", kHour, 12), batch("b", kHour, 12, {.deadline_ms = 90 * kMinute})}),
      1);
  trace.hosts[HostId(0)].create_ms = 100 * kSecond;
  const Outcome outcome = replayed(trace, "best-fit");
  EXPECT_THAT(outcome.log,
              testing::ElementsAre("0 place a h0", "3700 exit a h0", "3700 place b h0", "7400 exit b h0"));
  const BatchResult result = outcome.result.batch.value_or(BatchResult());
  EXPECT_EQ(result.finished, 2);
  EXPECT_EQ(result.missed_deadlines, 1);
  EXPECT_NEAR(result.delay_hours, (100 + 3800) / 3600.0, 1e-9);
  EXPECT_NEAR(outcome.result.money.value_or(Money()).penalties, 1 + 0.1 * 3700 / 3600, 1e-9);
}

TEST(Jobs, AnOverloadedHostSlowsItsBatchVms) {
  const Trace trace = powered(trace_of(1, 4 * kHour, {batch("a", kHour, 16), vm("rival", 0, kHour, 16)}));
  EXPECT_THAT(replayed(trace, "best-fit").log, Contains("5400 exit a h0"));
}

TEST(Jobs, AWebVmIsChargedByItsHostsLoad) {
  Trace trace =
      powered(trace_of(1, 4 * kHour, {with_profile(vm("shop", 0, kOpen, 16), {.service = Service::kWeb})}));
  trace.hosts[HostId(0)].create_ms = 6 * kMinute;
  trace.usage = {.times = {0, kHour, 3 * kHour}, .end = 4 * kHour, .vms = {0}, .percents = {50, 70, 90}};
  const RunResult result = replayed(trace, "best-fit").result;
  const WebResult web = result.web.value_or(WebResult());
  EXPECT_DOUBLE_EQ(web.vm_hours, 4);
  EXPECT_DOUBLE_EQ(web.slow_hours, 2);
  EXPECT_DOUBLE_EQ(web.very_slow_hours, 1);
  EXPECT_DOUBLE_EQ(web.down_hours, 0.1);
  EXPECT_NEAR(result.money.value_or(Money()).penalties, 2 * 0.005 + 0.05 + 0.1, 1e-9);
}

// Young's interval is √(2 × 50 s × 10,000 s) = 1,000 s.
Trace crash_at(Millis time) {
  Trace trace =
      powered(trace_of(1, 4 * kHour, {batch("a", 2500 * kSecond, 4, {.checkpoint_ms = 50 * kSecond})}));
  trace.hosts[HostId(0)].mtbf_ms = 10'000 * kSecond;
  trace.hosts[HostId(0)].boot_ms = kMinute;
  trace.failures = {{.host = HostId(0), .start = time, .end = time}};
  return trace;
}

double lost_seconds(const Outcome& outcome) {
  return outcome.result.failures.value_or(FailureResult()).lost_work_hours * 3600;
}

TEST(Jobs, WithoutCheckpointsACrashLosesAllTheWork) {
  const Outcome outcome = replayed(crash_at(1250 * kSecond), "best-fit");
  EXPECT_NEAR(lost_seconds(outcome), 1250, 1e-6);
  EXPECT_THAT(outcome.log, Contains("3810 exit a h0"));
}

// It then takes 60 s to restart, 50 s to read the checkpoint, 1,500 s of work and one more checkpoint.
TEST(Jobs, ACrashLosesOnlyTheWorkSinceTheLastCheckpoint) {
  for (const char* policy : {"cost-matrix", "berth"}) {
    const Outcome outcome = replayed(crash_at(1250 * kSecond), policy);
    EXPECT_NEAR(lost_seconds(outcome), 200, 1e-6) << policy;
    EXPECT_EQ(outcome.result.failures.value_or(FailureResult()).checkpoints, 2);
    EXPECT_THAT(outcome.log, Contains("2910 exit a h0"));
  }
}

TEST(Jobs, ACheckpointThatWasCutShortIsOfNoUse) {
  EXPECT_NEAR(lost_seconds(replayed(crash_at(1020 * kSecond), "cost-matrix")), 1000, 1e-6);
}

}  // namespace
}  // namespace berth
