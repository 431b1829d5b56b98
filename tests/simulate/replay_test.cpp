#include "simulate/replay.h"

#include <gmock/gmock.h>

#include "base/random.h"
#include "simulate/generate/generated_fleet.h"
#include "simulate/metrics/lower_bound.h"
#include "simulate/replayed.h"

namespace berth {
namespace {

using testing::ElementsAre;

TEST(Replay, ExitsComeFirstThenRequestsInFileOrder) {
  const Trace trace = trace_of(1, 2000,
                               {vm("late", 1000, kOpen, 16), vm("blip", 0, 0, 8), vm("old", kOpen, 1000, 8),
                                vm("second", 1000, 2000, 1), vm("early", 0, 1000, 8)});
  const Outcome outcome = replayed(trace, "best-fit");
  EXPECT_THAT(outcome.log,
              ElementsAre("0 place old h0", "0 place blip h0", "0 exit blip h0", "0 place early h0",
                          "1 exit old h0", "1 exit early h0", "1 place late h0", "1 reject second -"));
  EXPECT_EQ(outcome.result.rejected, 1);
}

TEST(Replay, AnEarlierRowCannotTakeTheRoomOfAVmWhoseHostIsGiven) {
  const Trace trace =
      trace_of(2, kHour, {vm("free", kOpen, kOpen, 10), vm("pinned", kOpen, kOpen, 10, HostId(0))});
  EXPECT_THAT(replayed(trace, "best-fit").log, ElementsAre("0 place free h1", "0 place pinned h0"));
}

TEST(Replay, MetricsMatchSumsDoneByHand) {
  const Trace trace =
      trace_of(3, 2 * kHour, {vm("a", 0, 2 * kHour, 12), vm("b", kHour, kOpen, 6), vm("huge", 0, kOpen, 99)});
  const RunResult result = replayed(trace, "best-fit").result;
  EXPECT_DOUBLE_EQ(result.host_hours, 3);
  EXPECT_DOUBLE_EQ(result.packing_density.value_or(0), 30.0 / 48);
  EXPECT_EQ(result.peak_hosts, 2);
  EXPECT_EQ(result.oversized, 1);
  EXPECT_EQ(result.energy_kwh, std::nullopt);
  EXPECT_EQ(result.debt_hosts, std::nullopt);

  const RunResult with_short_classes =
      replayed(trace, "best-fit", {.lifetimes = {.classes = {{kHour}}}}).result;
  EXPECT_NEAR(with_short_classes.long_lived_density.value_or(0), 30.0 / 48, 1e-9);
  EXPECT_NEAR(with_short_classes.stranded_share.value_or(0), 1.0 / 3, 1e-9);

  const LowerBound bound = lower_bound_on_hosts(Schedule(trace), 10);
  EXPECT_DOUBLE_EQ(bound.host_hours, 3);
  EXPECT_EQ(bound.peak_hosts, 2);
}

TEST(Replay, TheLowerBoundKnowsThatLargeVmsCannotShare) {
  const Trace trace = trace_of(5, kHour, {vm("a", 0, kOpen, 9), vm("b", 0, kOpen, 9), vm("c", 0, kOpen, 9)});
  EXPECT_EQ(lower_bound_on_hosts(Schedule(trace), 1).mean_hosts, 3);
}

TEST(Replay, EnergyAndOverloadFollowTheSamples) {
  Trace trace = trace_of(1, 2 * kHour, {vm("a", kOpen, kOpen, 16), vm("b", kOpen, kOpen, 16)});
  trace.hosts[HostId(0)].cpu_overcommit = 2;
  trace.hosts[HostId(0)].watts = {100, 300};
  trace.usage = {.times = {0, kHour}, .end = 2 * kHour, .vms = {0, 1}, .percents = {25, 25, 100, 50}};
  const RunResult result = replayed(trace, "best-fit").result;
  EXPECT_NEAR(result.energy_kwh.value_or(0), 0.5, 1e-9);
  EXPECT_NEAR(result.overload_share.value_or(0), 0.5, 1e-9);
}

// Two VMs at 100% a day earn their first move after 12 hours.
TEST(Replay, AMigrationWaitsForItsBudgetAndTakesTime) {
  Trace trace = trace_of(2, kDay, {vm("a", kOpen, kOpen, 5, HostId(0)), vm("b", kOpen, kOpen, 8, HostId(1))});
  trace.vms[0] = with_profile(trace.vms[0], {.dirty_mib_per_s = 0});
  trace.hosts[HostId(1)].link_gbps = 1;
  EXPECT_EQ(replayed(trace, "best-fit").result.migrations, 0);
  EXPECT_THAT(replayed(trace, "best-fit", {.move_budget = 1.001}).log,
              ElementsAre("0 place a h0", "0 place b h1", "43200 leave a h1", "43244.98 arrive a h1"));

  trace.vms[0].end = 12 * kHour + kSecond;
  EXPECT_EQ(replayed(trace, "best-fit", {.move_budget = 1.001}).log.back(), "43201 exit a h0");
}

// Small and quick to learn from, with edges that its four days can show.
Trace make_busy_trace(std::size_t hosts) {
  Trace made = generate_fleet({.hosts = hosts, .length_ms = 4 * kDay});
  // A VM idles in its last day, which would tempt a policy that saw samples early.
  for (std::uint32_t row = 0; row < made.vms.size(); ++row) made.usage.vms.push_back(row);
  for (Millis time = made.begin; time < made.finish; time += 4 * kHour) {
    made.usage.times.push_back(time);
    for (const TraceVm& row : made.vms)
      made.usage.percents.push_back(row.end.value_or(kNever) < time + kDay ? 5 : 80);
  }
  return made;
}

// Policies that watch load do far more for each host, and get fewer.
const Trace& busy_trace(const PolicyInfo& policy = {}) {
  static const Trace large = make_busy_trace(100);
  static const Trace small = make_busy_trace(16);
  return policy.watches_load ? small : large;
}

ReplaySettings busy_settings(std::uint64_t seed = 1) {
  return {.seed = seed,
          .move_budget = 0.05,
          .lifetimes = {.classes = {{10 * kMinute, kHour, 6 * kHour, kDay}}, .max_rows_per_label = 200},
          .policy = {.power = {.forecaster = "persistence"}}};
}

TEST(Replay, ASeedReproducesARun) {
  for (const PolicyInfo& policy : policies()) {
    EXPECT_EQ(replayed(busy_trace(policy), policy.name, busy_settings()).log,
              replayed(busy_trace(policy), policy.name, busy_settings()).log)
        << policy.name;
  }
  EXPECT_NE(replayed(busy_trace(), "random", busy_settings(1)).log,
            replayed(busy_trace(), "random", busy_settings(2)).log);
}

// Alters ends, sizes, tenants and samples after `cut`, lengthens the trace, and adds a row at the top of the
// file.
Trace with_another_future(Trace trace, Millis cut) {
  Random random(1, "future");
  trace.finish += 3 * kDay;
  TraitColumn& tenants = trace.traits[0];
  for (std::size_t row = 0; row < trace.vms.size(); ++row) {
    TraceVm& changed = trace.vms[row];
    const Millis from = std::max(cut + 1, changed.start.value_or(0));
    if (changed.end.value_or(kNever) > cut) changed.end = from + static_cast<Millis>(random.below(2 * kDay));
    if (changed.start.value_or(0) <= cut) continue;
    changed.spec.size = size_of(3, 5);
    tenants.cells[row] = static_cast<std::uint32_t>(random.below(tenants.values.size()));
  }
  UsageTable& usage = trace.usage;
  const auto in_progress = std::ranges::upper_bound(usage.times, cut) - usage.times.begin() - 1;
  for (float& percent : std::span(usage.percents).subspan(in_progress * usage.vms.size()))
    percent = 85 - percent;
  for (std::uint32_t& row : usage.vms) ++row;
  trace.vms.insert(trace.vms.begin(), vm("new", cut + kHour, kOpen, 2));
  for (TraitColumn& column : trace.traits) column.cells.insert(column.cells.begin(), 7);
  return trace;
}

TEST(Replay, ChangingTheFutureChangesNoEarlierEvent) {
  const Millis cut = 75 * kHour;
  const Trace changed = with_another_future(busy_trace(), cut);
  for (const PolicyInfo& policy : policies()) {
    EXPECT_EQ(replayed(busy_trace(policy), policy.name, busy_settings(), cut).log,
              replayed(with_another_future(busy_trace(policy), cut), policy.name, busy_settings(), cut).log)
        << policy.name;
  }
  // The oracle shows that this test would notice a leak.
  ReplaySettings peeking = busy_settings();
  peeking.oracle = true;
  EXPECT_NE(replayed(busy_trace(), "dvla", peeking, cut).log, replayed(changed, "dvla", peeking, cut).log);
}

TEST(Replay, TheCacheChangesNoDecision) {
  ReplaySettings uncached = busy_settings();
  uncached.lifetimes.cache = false;
  EXPECT_EQ(replayed(busy_trace(), "dvla", busy_settings()).log,
            replayed(busy_trace(), "dvla", uncached).log);
}

TEST(Replay, TheOracleIsAlwaysRightUnlessToldToMissSome) {
  ReplaySettings settings = busy_settings();
  settings.oracle = true;
  const PredictionResult perfect = replayed(busy_trace(), "dvla", settings).result.predictions.value();
  EXPECT_EQ(perfect.initial.accuracy, 1);
  EXPECT_EQ(perfect.remaining.accuracy, 1);
  settings.oracle_recall = 0.4;
  const PredictionResult partial = replayed(busy_trace(), "dvla", settings).result.predictions.value();
  EXPECT_NEAR(partial.initial.long_lived_recall.value_or(0), 0.4, 0.1);
}

}  // namespace
}  // namespace berth
