#include <gtest/gtest.h>

#include <algorithm>

#include "simulate/generate/generated_fleet.h"
#include "simulate/generate/workload.h"

namespace berth {
namespace {

constexpr Millis kLength = 60 * kDay;

const std::vector<WorkloadVm>& workload() {
  static const auto vms = generate_workload({.mean_cpus = 60'000, .length_ms = kLength}, 0);
  return vms;
}

template <typename Test>
double share_of_requests(Test test) {
  const auto requested = [](const WorkloadVm& vm) { return vm.start >= 0; };
  return ratio(
      std::ranges::count_if(workload(), [&](const WorkloadVm& vm) { return requested(vm) && test(vm); }),
      std::ranges::count_if(workload(), requested));
}

template <typename Test>
double core_hours(Test test) {
  double sum = 0;
  for (const WorkloadVm& vm : workload()) {
    if (test(vm))
      sum += to_cpus(vm.size.cpus) * to_hours(std::min(vm.end, kLength) - std::max<Millis>(vm.start, 0));
  }
  return sum;
}

TEST(Workload, MatchesThePublishedShares) {
  const auto brief = [](const WorkloadVm& vm) { return vm.end - vm.start < kDay; };
  const auto lasting = [](const WorkloadVm& vm) { return vm.end - vm.start > 30 * kDay; };
  const double total = core_hours([](const WorkloadVm&) { return true; });
  EXPECT_NEAR(share_of_requests(brief), 0.96, 0.003);
  EXPECT_LT(core_hours(brief) / total, 0.02);
  EXPECT_NEAR(share_of_requests(lasting), 0.025, 0.002);
  EXPECT_NEAR(core_hours(lasting) / total, 0.93, 0.012);
  EXPECT_NEAR(share_of_requests([](const WorkloadVm& vm) { return !vm.migratable; }), 0.4, 0.01);
  EXPECT_NEAR(total / to_hours(kLength), 60'000, 3000);
}

TEST(Workload, IsBusierByDay) {
  EXPECT_GT(share_of_requests(
                [](const WorkloadVm& vm) { return std::abs(vm.start % kDay - 14 * kHour) < 6 * kHour; }),
            0.65);
}

TEST(Workload, DriftsTowardsMiddlingLifetimes) {
  const auto middling_in = [](Millis half) {
    return share_of_requests([half](const WorkloadVm& vm) {
      return vm.start / (kLength / 2) == half && vm.end - vm.start > kDay && vm.end - vm.start < 30 * kDay;
    });
  };
  EXPECT_GT(middling_in(1), 1.8 * middling_in(0));
}

TEST(GeneratedFleet, StandingVmsFitTheHostsTheyAreOn) {
  const Trace trace = generate_fleet({.hosts = 30, .length_ms = kDay});
  IdVector<HostId, Resources> held(trace.hosts.size());
  for (const TraceVm& vm : trace.vms) {
    EXPECT_EQ(static_cast<bool>(vm.host), !vm.start);
    if (vm.host) held[vm.host] += vm.spec.size;
  }
  EXPECT_GT(held[HostId(0)].cpus, 0);
  for (const HostId host : trace.hosts.ids()) EXPECT_TRUE(trace.hosts[host].size.covers(held[host]));
}

}  // namespace
}  // namespace berth
