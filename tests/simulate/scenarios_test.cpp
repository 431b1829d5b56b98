#include "simulate/generate/scenarios.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "formats/trace/trace_reader.h"
#include "formats/trace/trace_writer.h"
#include "simulate/generate/host_failures.h"
#include "support/input_errors.h"
#include "support/same_trace.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::IsEmpty;
using testing::Le;
using testing::Pair;

auto within(double least, double most) { return AllOf(Ge(least), Le(most)); }

Resources capacity(const Trace& trace) {
  Resources total;
  for (const HostSpec& host : trace.hosts) total += host.size;
  return total;
}

float percent_at(const Trace& trace, std::size_t vm, Millis time) {
  const UsageTable& usage = trace.usage;
  const std::size_t row = std::ranges::upper_bound(usage.times, time) - usage.times.begin() - 1;
  return usage.percents[row * usage.vms.size() + vm];
}

// The share of all hosts' cpus that standing VMs demand.
double load_at(const Trace& trace, Millis since_begin) {
  double cpus = 0;
  for (std::size_t vm = 0; vm < trace.vms.size(); ++vm)
    cpus += to_cpus(trace.vms[vm].spec.size.cpus) * percent_at(trace, vm, trace.begin + since_begin) / 100;
  return cpus / to_cpus(capacity(trace).cpus);
}

TEST(Scenarios, AreFoundByName) {
  EXPECT_EQ(&find_scenario("churn"), &scenarios().front());
  EXPECT_THAT([] { find_scenario("ofice"); }, refuses("\"ofice\"", "churn, bursty, office"));
}

TEST(Scenarios, WithUsageReadBackAsGeneratedAtAnySize) {
  for (const char* name : {"office", "mixed"}) {
    for (const ScenarioSettings settings : {ScenarioSettings{1, 1}, ScenarioSettings{7, 3}}) {
      const TempDir dir;
      const Trace trace = find_scenario(name).generate(settings);
      EXPECT_EQ(trace.hosts.size(), settings.hosts);
      EXPECT_EQ(trace.finish - trace.begin, settings.days * kDay);
      EXPECT_TRUE(trace.synthetic);
      write_trace(trace, dir.path());
      std::vector<std::string> warnings;
      expect_same_trace(read_trace(dir.path(), warnings), trace);
      EXPECT_THAT(warnings, IsEmpty());
    }
  }
}

TEST(Scenarios, FollowTheirSeed) {
  for (const Scenario& scenario : scenarios()) {
    const Trace trace = scenario.generate({6, 2, 1});
    expect_same_trace(scenario.generate({6, 2, 1}), trace);
    EXPECT_THAT(scenario.generate({6, 2, 2}).vms,
                testing::Not(testing::Pointwise(has_same_fields(), trace.vms)));
  }
}

TEST(Scenarios, RefuseAUsageTableThatIsTooLarge) {
  EXPECT_THAT([] { find_scenario("mixed").generate({30, 60}); }, refuses("cells", "--days"));
}

TEST(OfficeScenario, NeedsMostHostsByDayAndAThirdByNight) {
  const Trace trace = generate_scenario("office", 1);
  ASSERT_EQ(trace.hosts.size(), 9);
  for (Millis day = 0; day < 5 * kDay; day += kDay) {
    EXPECT_THAT(load_at(trace, day + 11 * kHour), within(0.6, 0.85));
    EXPECT_LT(load_at(trace, day + 750 * kMinute), 0.9 * load_at(trace, day + 11 * kHour));
    EXPECT_THAT(load_at(trace, day + 2 * kHour), within(0.08, 0.25));
  }
  Resources allocated;
  for (const TraceVm& vm : trace.vms) allocated += vm.spec.size;
  EXPECT_THAT(ratio(allocated.memory, trace.hosts.front().allocatable().memory), within(2, 3));
  EXPECT_LT(ratio(allocated.cpus, trace.hosts.front().allocatable().cpus), 3);
}

TEST(OfficeScenario, RestsAtTheWeekend) {
  EXPECT_LT(load_at(find_scenario("office").generate({9, 7}), 5 * kDay + 11 * kHour), 0.25);
}

TEST(OfficeScenario, SpikesForLessThanHalfAnHour) {
  const Trace trace = generate_scenario("office", 1);
  std::size_t spikes = 0;
  for (std::size_t vm = 0; vm < trace.vms.size(); ++vm) {
    // Neither the office nor the night shift works at this hour.
    for (Millis time = trace.begin + 350 * kMinute; time < trace.finish; time += kDay) {
      Millis length = 0;
      while (percent_at(trace, vm, time + length) >= 90) length += 5 * kMinute;
      EXPECT_LT(length, 30 * kMinute);
    }
    for (const Millis time : trace.usage.times)
      spikes +=
          percent_at(trace, vm, time) >= 90 && percent_at(trace, vm, std::max(trace.begin, time - 1)) < 20;
  }
  EXPECT_THAT(spikes, within(20, 150));
}

TEST(OfficeScenario, HasOneHostThatWarnsAndFailsOnTheLastDay) {
  const Trace trace = generate_scenario("office", 1);
  ASSERT_EQ(trace.failures.size(), 1);
  EXPECT_GT(trace.failures[0].start, trace.finish - kDay);
  EXPECT_GT(trace.failures[0].warning_ms, 0);
}

TEST(MixedScenario, HasThePapersThreeGroups) {
  const Trace trace = generate_scenario("mixed", 1);
  std::map<std::pair<Millis, Millis>, int> groups;
  for (const HostSpec& host : trace.hosts)
    ++groups[{host.create_ms / kSecond, host.migration_overhead_ms / kSecond}];
  EXPECT_THAT(groups, ElementsAre(Pair(Pair(20, 30), 10), Pair(Pair(40, 60), 10), Pair(Pair(60, 80), 10)));
  EXPECT_EQ(std::ranges::count_if(trace.hosts, [](const HostSpec& host) { return host.availability <= 0.9; }),
            3);
  EXPECT_THAT(trace.failures.size(), within(5, 30));
  EXPECT_LE(trace.vms.size(), 2000);
}

TEST(MixedScenario, HasAModerateMeanAndPeaksThatNeedMostHosts) {
  const Trace trace = generate_scenario("mixed", 1);
  std::vector<double> shares;
  for (Millis time = trace.begin; time < trace.finish; time += 15 * kMinute) {
    MilliCpus cpus = 0;
    for (const TraceVm& vm : trace.vms) {
      if (vm.start.value_or(time) <= time && time < vm.end.value_or(kNever)) cpus += vm.spec.size.cpus;
    }
    shares.push_back(ratio(cpus, capacity(trace).cpus));
  }
  EXPECT_THAT(std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size()),
              within(0.35, 0.55));
  EXPECT_THAT(std::ranges::max(shares), within(0.75, 1.1));
}

TEST(MixedScenario, GivesJobsDeadlinesTheyCanMeetAndLoadThatCarriesOn) {
  const Trace trace = generate_scenario("mixed", 1);
  std::size_t jobs = 0;
  std::size_t stateful = 0;
  std::size_t overrunning = 0;
  for (std::size_t index = 0; index < trace.vms.size(); ++index) {
    const TraceVm& vm = trace.vms[index];
    const VmProfile& profile = vm.spec.profile();
    ASSERT_EQ(profile.service, vm.start ? Service::kBatch : Service::kWeb);
    if (!vm.start || !vm.end) continue;
    ASSERT_GT(profile.deadline_ms, *vm.end - *vm.start);
    ASSERT_GE(percent_at(trace, index, *vm.start), 70);
    ASSERT_EQ(percent_at(trace, index, trace.finish), percent_at(trace, index, *vm.start));
    ++jobs;
    stateful += profile.checkpoint_ms ? 1 : 0;
    overrunning += profile.declared_run_ms.value_or(kNever) < *vm.end - *vm.start ? 1 : 0;
  }
  EXPECT_THAT(ratio(stateful, jobs), within(0.7, 0.9));
  EXPECT_THAT(ratio(overrunning, jobs), within(0.1, 0.35));
}

TEST(DrawnFailures, MatchTheHostsMtbfAndAvailability) {
  Trace trace{.finish = 3000 * kDay};
  trace.hosts.add({.availability = 0.8, .mtbf_ms = kDay});
  trace.hosts.add({});
  const std::vector<HostFailure> failures = draw_failures(trace, 1);
  Millis down_ms = 0;
  for (const HostFailure& failure : failures) {
    ASSERT_EQ(failure.host, HostId(0));
    down_ms += failure.end.value_or(trace.finish) - failure.start;
  }
  EXPECT_NEAR(ratio(down_ms, trace.finish), 0.2, 0.015);
  EXPECT_NEAR(ratio(trace.finish - down_ms, failures.size()) / kDay, 1, 0.06);
}

}  // namespace
}  // namespace berth
