#include <gtest/gtest.h>

#include <array>

#include "base/random.h"
#include "decide/cluster.h"
#include "decide/plain_model.h"
#include "support/sanitized.h"

namespace berth {
namespace {

template <typename Value, std::size_t kCount>
Value one_of(Random& random, const std::array<Value, kCount>& values) {
  return values[random.below(kCount)];
}

void add_random_rule(Cluster& cluster, Random& random) {
  Names vms;
  for (std::size_t picks = 2 + random.below(2); picks > 0; --picks) {
    const std::string& name = cluster.snapshot.vms.at(random.below(cluster.snapshot.vms.size())).spec.name;
    if (std::ranges::count(vms, name) == 0) vms.push_back(name);
  }
  const RuleType type =
      one_of(random, std::array{RuleType::kApart, RuleType::kApart, RuleType::kTogether, RuleType::kOnHosts});
  Names hosts;
  for (const SnapshotHost& host : cluster.snapshot.hosts) {
    if (type == RuleType::kOnHosts && random.chance(0.5)) hosts.push_back(host.spec.name);
  }
  Rule& rule = cluster.rule(type, vms, hosts);
  rule.soft = random.chance(0.25);
  if (type != RuleType::kOnHosts && random.chance(0.25)) rule.level = RuleLevel::kRack;
}

// Tight on purpose, and often already over its limits.
Cluster random_cluster(std::uint64_t seed, std::size_t hosts, std::size_t vms) {
  Random random(seed, "cluster");
  Cluster cluster({});
  for (std::size_t index = 0; index < hosts; ++index) {
    HostSpec spec{.name = "h" + std::to_string(index),
                  .rack = "r" + std::to_string(random.below(3)),
                  .size = one_of(random, std::array{size_of(8, 32), size_of(16, 64), size_of(16, 64)}),
                  .reserved_memory = random.chance(0.3) ? 4 * kGib : 0,
                  .cpu_overcommit = random.chance(0.2) ? 2.0 : 4.0,
                  .keep_on = random.chance(0.1)};
    if (random.chance(0.7)) spec.tags = {"ssd"};
    cluster.snapshot.hosts.add({spec, index > 1 && random.chance(0.15) ? HostState::kOff : HostState::kOn});
  }
  const double fill = (0.3 + 0.45 * random.uniform()) * ratio(hosts, vms);
  while (cluster.snapshot.vms.size() < vms) {
    const SnapshotHost& host = cluster.snapshot.hosts.at(random.below(hosts));
    if (host.state == HostState::kOff) continue;
    const double cpus = one_of(random, std::array{1.0, 2.0, 4.0, 4.0, 12.0});
    SnapshotVm& vm = cluster.vm("v" + std::to_string(cluster.snapshot.vms.size()), host.spec.name,
                                std::ceil(100 * fill * random.uniform()), cpus,
                                std::min(cpus, 26 * fill * random.uniform()));
    vm.spec.migratable = !random.chance(0.08);
    if (random.chance(0.05)) vm.spec.state = VmState::kStopped;
    if (random.chance(0.1)) vm.spec.needs = needing({.tags = {"ssd"}});
  }
  for (std::size_t rules = random.below(2 + vms / 4); rules > 0; --rules) add_random_rule(cluster, random);
  if (random.chance(0.4)) cluster.drain("h0");
  return cluster;
}

Cluster varied_cluster(std::uint64_t seed) {
  Random random(seed, "settings");
  const bool tiny = seed % 4 == 0;
  const std::size_t hosts = tiny ? 2 + random.below(2) : 4 + random.below(6);
  Cluster cluster = random_cluster(seed, hosts, tiny ? 2 + random.below(4) : 16 + random.below(20));
  cluster.settings.goal = one_of(random, std::array{Goal::kRelieve, Goal::kEven, Goal::kPack});
  cluster.settings.spare_hosts = one_of(random, std::array<std::size_t, 4>{0, 1, 1, 2});
  cluster.settings.tolerance = one_of(random, std::array{0.02, 0.1});
  const double unknown = one_of(random, std::array{0.0, 0.0, 0.2, 1.0});
  for (SnapshotVm& vm : cluster.snapshot.vms) {
    if (random.chance(unknown)) vm.cpu_used.reset();
  }
  return cluster;
}

// A random order in which each action comes after those that it waits for.
std::vector<std::size_t> shuffled_order(const Plan& plan, Random& random) {
  std::vector<std::size_t> order;
  const auto done = [&](std::size_t index) { return std::ranges::count(order, index) > 0; };
  while (order.size() < plan.actions.size()) {
    const std::size_t index = random.below(plan.actions.size());
    if (!done(index) && std::ranges::all_of(plan.actions[index].after, done)) order.push_back(index);
  }
  return order;
}

void expect_sound(const Cluster& cluster, std::uint64_t seed) {
  const ExplainedPlan explained = cluster.plan();
  const PlainModel before{cluster.snapshot, cluster.settings};
  PlainModel after = before;
  for (const Action& action : explained.plan.actions) ASSERT_TRUE(after.take(action)) << action.reason;

  Random random(seed, "order");
  PlainModel reordered = before;
  for (const std::size_t index : shuffled_order(explained.plan, random))
    ASSERT_TRUE(reordered.take(explained.plan.actions[index]));

  for (const HostId host : before.state.hosts.ids())
    EXPECT_TRUE(!after.hot(host) || after.use_on(host) <= before.use_on(host));
  for (const Rule& rule : before.state.rules)
    EXPECT_TRUE(rule.soft || before.breach(rule) > 0 || after.breach(rule) == 0);
  std::set<std::string> blocked;
  for (const Blocker& blocker : explained.blockers) {
    blocked.insert(blocker.subject);
    EXPECT_FALSE(blocker.remedy.empty());
  }
  EXPECT_EQ(blocked, after.blockers());
  EXPECT_EQ(cluster.steps(plan_cluster(after.state, cluster.settings)), Names());
}

constexpr std::uint64_t kBatches = 4;
// The sanitizers make these ten times slower, and the optimised build runs them all.
const std::uint64_t kClustersPerBatch = is_sanitized() ? 80 : 600;
class RandomClusters : public testing::TestWithParam<std::uint64_t> {};
INSTANTIATE_TEST_SUITE_P(Batch, RandomClusters, testing::Range<std::uint64_t>(0, kBatches));

TEST_P(RandomClusters, EveryStepIsSafeInAnyAllowedOrderAndPlanningAgainYieldsNothing) {
  for (std::uint64_t seed = kClustersPerBatch * GetParam();
       seed < kClustersPerBatch * (GetParam() + 1) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    expect_sound(varied_cluster(seed), seed);
  }
}

TEST_P(RandomClusters, TinyOnesHaveNoFalseBlockerAndAtMostOneMoveTooMany) {
  std::size_t solvable = 0;
  for (std::uint64_t seed = GetParam(); seed < 1000 && !HasFailure(); seed += kBatches) {
    SCOPED_TRACE(seed);
    Cluster cluster =
        random_cluster(seed, 3 + seed % 3 / 2, 3 + seed % 3 + seed % 2 * (seed % 3 < 2 ? 2 : 0));
    std::erase_if(cluster.snapshot.rules, [](const Rule& rule) { return rule.soft; });
    const ExplainedPlan explained = cluster.plan();
    const std::optional<std::size_t> fewest = PlainModel{cluster.snapshot, cluster.settings}.fewest_moves();
    EXPECT_EQ(explained.blockers.empty(), fewest.has_value());
    if (fewest) {
      EXPECT_LE(moves_in(explained), *fewest + 1);
    }
    solvable += fewest > 0 ? 1 : 0;
  }
  EXPECT_GT(solvable, 40);
}

TEST(Planner, ACapIsNeverExceeded) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Cluster cluster = varied_cluster(seed);
    cluster.settings.max_moves = seed % 5;
    EXPECT_LE(moves_in(cluster.plan()), seed % 5) << seed;
  }
}

// The search for larger clusters, tried where the optimum is known.
TEST(StagedSearch, RarelyFallsShortOfTheOptimum) {
  std::size_t solvable = 0;
  std::size_t short_of_it = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Cluster cluster = random_cluster(seed, 3 + seed % 2, 5);
    std::erase_if(cluster.snapshot.rules, [](const Rule& rule) { return rule.soft; });
    const std::size_t fewest = [&] {
      const ExplainedPlan exact = cluster.plan();
      return exact.blockers.empty() ? moves_in(exact) : 0;
    }();
    if (fewest == 0) continue;
    cluster.crowd();
    const ExplainedPlan staged = cluster.plan();
    ++solvable;
    if (!staged.blockers.empty() || moves_in(staged) > fewest + 1) ++short_of_it;
  }
  EXPECT_GT(solvable, 150);
  EXPECT_LE(short_of_it, solvable / 50);
}

}  // namespace
}  // namespace berth
