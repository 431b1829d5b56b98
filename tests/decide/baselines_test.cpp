#include <gtest/gtest.h>

#include <array>

#include "base/random.h"
#include "decide/policy_rig.h"

namespace berth {
namespace {

const Resources kSmall = size_of(1, 4);

TEST(BestFit, LeavesTheLeastFreeAndTakesTheFirstListedOnTies) {
  PolicyRig rig("best-fit", like_hosts(4, size_of(48, 192)));
  rig.put(1, size_of(10, 40));
  rig.put(2, size_of(20, 80));
  rig.put(3, size_of(21, 76));
  EXPECT_EQ(rig.request(kSmall), 2);
}

TEST(Baselines, OpenTheFirstListedEmptyHostOnlyWhenNoOtherFits) {
  for (const char* name : {"best-fit", "first-fit", "la-binary", "nilas", "lava", "dvla"}) {
    auto hosts = like_hosts(3);
    hosts[HostId(1)].size = size_of(8, 32);
    PolicyRig rig(name, hosts);
    rig.put(2, size_of(10, 8));
    EXPECT_EQ(rig.request(size_of(2, 8), 400 * kDay), 2) << name;
    EXPECT_EQ(rig.request(size_of(8, 32)), 0) << name;
    EXPECT_EQ(rig.request(size_of(17, 1)), -1) << name;
  }
}

TEST(FirstFit, TakesTheFirstOccupiedHostHoweverLoose) {
  PolicyRig rig("first-fit", like_hosts(3));
  rig.put(1, kSmall);
  rig.put(2, size_of(15, 60));
  EXPECT_EQ(rig.request(kSmall), 1);
}

TEST(Spread, TakesTheMostFreeMemory) {
  PolicyRig rig("spread", like_hosts(2));
  rig.put(0, size_of(1, 16));
  rig.put(1, size_of(12, 8));
  EXPECT_EQ(rig.request(kSmall), 1);
}

TEST(RandomPolicy, UsesEveryHostAlike) {
  PolicyRig rig("random", like_hosts(3, size_of(1000, 4000)));
  std::array<int, 3> counts{};
  for (int vm = 0; vm < 900; ++vm) ++counts.at(rig.request(kSmall));
  for (const int count : counts) EXPECT_NEAR(count, 300, 50);
}

TEST(LaBinary, PrefersItsOwnClassToABetterFit) {
  PolicyRig rig("la-binary", like_hosts(2));
  rig.put(0, size_of(12, 48), kHour);
  rig.put(1, kSmall, kMinute);
  rig.put(1, kSmall, 3 * kHour);
  EXPECT_EQ(rig.request(kSmall, kDay), 1);
  EXPECT_EQ(rig.request(kSmall, 2 * kHour), 0);
}

TEST(Nilas, ExtendsAHostsLifeLeastAndThenFitsBest) {
  PolicyRig rig("nilas", like_hosts(2));
  rig.put(0, size_of(12, 48), kHour);
  rig.put(1, kSmall, kDay);
  EXPECT_EQ(rig.request(kSmall, 5 * kHour), 1);
  EXPECT_EQ(rig.request(kSmall, 80 * kMinute), 0);
}

TEST(Lava, AFullHostRecyclesItsGapsForShorterClasses) {
  PolicyRig rig("lava", like_hosts(3));
  rig.put(0, size_of(8, 8), 30 * kMinute);
  rig.put(1, size_of(4, 8), 50 * kHour);
  const VmId filler = rig.put(1, size_of(11, 8), 50 * kHour);
  rig.put(2, kSmall, 50 * kHour);
  rig.exit(filler);
  EXPECT_EQ(rig.request(kSmall, 20 * kMinute), 1);
  EXPECT_EQ(rig.request(kSmall, 40 * kHour), 2);
}

TEST(Lava, AHostDropsAClassWhenItsResidualVmsAreGone) {
  PolicyRig rig("lava", like_hosts(2));
  const VmId residual = rig.put(0, size_of(15, 8), 50 * kHour);
  rig.put(1, kSmall, 5 * kHour);
  EXPECT_EQ(rig.request(kSmall, 5 * kHour), 0);
  rig.exit(residual);
  EXPECT_EQ(rig.request(kSmall, 5 * kHour), 1);
}

TEST(Lava, AHostRisesAClassWhenItsVmsOutlastIt) {
  PolicyRig rig("lava", like_hosts(2));
  rig.put(0, kSmall, 30 * kMinute);
  rig.put(1, size_of(8, 32), 50 * kHour);
  rig.now = 70 * kMinute;
  rig.review();
  EXPECT_EQ(rig.request(kSmall, 5 * kHour), 0);
}

TEST(EmptyingHosts, TakesWholeHostsWithTheFewestMovesWithinTheBudget) {
  PolicyRig rig("best-fit", like_hosts(4));
  for (const int host : {0, 0, 0, 1, 1, 2}) rig.put(host, kSmall);
  rig.put(3, size_of(8, 32), kHour, false);
  EXPECT_TRUE(rig.review(0).actions.empty());
  EXPECT_EQ(rig.review(2).actions.size(), 1);

  rig.carry_out(rig.review(3));
  EXPECT_EQ(rig.fleet.vms_on(HostId(0)).size(), 3);
  EXPECT_EQ(rig.fleet.vms_on(HostId(3)).size(), 4);
}

TEST(EmptyingHosts, MovesNothingOffAHostThatCannotEmpty) {
  PolicyRig rig("best-fit", like_hosts(3));
  rig.put(0, kSmall);
  rig.put(0, size_of(10, 8));
  rig.put(1, size_of(10, 8));
  EXPECT_TRUE(rig.review(100).actions.empty());
}

// The hosts chosen over a random history of arrivals, exits and moves.
std::vector<int> random_history(PolicyRig rig, std::uint64_t seed, bool restarts) {
  Random random(seed, "test");
  std::vector<int> choices;
  for (int step = 0; step < 400; ++step) {
    rig.now += static_cast<Millis>(random.below(6 * kHour));
    for (const VmId vm : rig.fleet.vms()) {
      if (rig.fleet.host_of(vm) && rig.end_of(vm) <= rig.now) rig.exit(vm);
    }
    const Resources size{static_cast<MilliCpus>(random.below(12) * 500),
                         static_cast<Mebibytes>(random.below(24) * kGib)};
    choices.push_back(rig.request(size, kMinute << random.below(18)));
    const Plan plan = rig.review(random.below(3));
    for (const Action& action : plan.actions) choices.push_back(static_cast<int>(action.host.index()));
    rig.carry_out(plan);
    if (restarts && step % 40 == 0) rig.restart();
  }
  return choices;
}

IdVector<HostId, HostSpec> mixed_hosts(std::uint64_t seed) {
  Random random(seed, "hosts");
  auto hosts = like_hosts(30);
  for (HostSpec& host : hosts) {
    if (random.chance(0.3)) host.size = size_of(4, 48);
    if (random.chance(0.3)) host.cpu_overcommit = 2;
  }
  return hosts;
}

TEST(EveryPolicy, PicksByTheIndexWhatAPlainScanPicks) {
  for (const PolicyInfo& policy : policies()) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      EXPECT_EQ(random_history({policy.name, mixed_hosts(seed)}, seed, false),
                random_history({policy.name, mixed_hosts(seed), {.search = HostSearch::kScan}}, seed, false))
          << policy.name << " " << seed;
    }
  }
}

TEST(EveryPolicy, DecidesTheSameAfterBeingSavedAndRestored) {
  for (const PolicyInfo& policy : policies()) {
    EXPECT_EQ(random_history({policy.name, mixed_hosts(1)}, 1, false),
              random_history({policy.name, mixed_hosts(1)}, 1, true))
        << policy.name;
  }
}

}  // namespace
}  // namespace berth
