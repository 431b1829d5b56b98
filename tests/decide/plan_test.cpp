#include <gmock/gmock.h>

#include "base/random.h"
#include "decide/cluster.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// Each case runs under the exhaustive search and under the staged one.
class Planning : public testing::TestWithParam<bool> {
 protected:
  static Cluster of(const Names& hosts) {
    Cluster cluster(hosts);
    if (GetParam()) cluster.crowd();
    return cluster;
  }
};
INSTANTIATE_TEST_SUITE_P(Search, Planning, testing::Bool(),
                         [](const auto& test) { return test.param ? "Staged" : "Exhaustive"; });

TEST_P(Planning, AHealthyClusterIsLeftAloneAndToldWhy) {
  Cluster cluster = of({"a", "b"});
  cluster.vm("busy", "a", 40, 8, 7);
  cluster.rule(RuleType::kApart, {"busy"});
  const ExplainedPlan plan = cluster.plan();
  EXPECT_THAT(plan.plan.actions, IsEmpty());
  EXPECT_THAT(plan.summary, HasSubstr("Nothing to do"));
  EXPECT_THAT(plan.plan.notes, Contains(HasSubstr("only --goal even")));
}

TEST_P(Planning, ADrainClosesFirstAndUsesSeveralTargets) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.vms(4, "a", 14);
  cluster.vms(1, "b", 30);
  cluster.vms(1, "c", 34);
  cluster.drain("a");
  const ExplainedPlan plan = cluster.plan();
  EXPECT_EQ(cluster.steps(plan).front(), "!a");
  EXPECT_EQ(moves_in(plan), 4);
  EXPECT_THAT(plan.blockers, IsEmpty());
  EXPECT_THAT(plan.plan.actions.back().after, ElementsAre(0));
}

TEST_P(Planning, ADrainWakesAHostOnlyWhenItMust) {
  for (const double taken : {20, 40}) {
    Cluster cluster = of({"a", "b", "c"});
    cluster.host("c").state = HostState::kOff;
    cluster.vm("x", "a", 40);
    cluster.vm("y", "b", taken);
    cluster.drain("a");
    EXPECT_EQ(cluster.steps(), taken == 20 ? Names({"!a", "x>b"}) : Names({"!a", "+c", "x>c"}));
  }
}

TEST_P(Planning, ADrainMakesRoomByMovingAnotherVmFirst) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.vm("big", "a", 48);
  cluster.vm("small", "b", 20);
  cluster.vm("large", "c", 30);
  cluster.drain("a");
  const ExplainedPlan plan = cluster.plan();
  EXPECT_THAT(cluster.steps(plan), ElementsAre("!a", "small>c", "big>b"));
  EXPECT_EQ(plan.plan.actions[1].reason, "makes room on b for big");
  EXPECT_THAT(plan.plan.actions[2].after, Contains(1));
}

TEST_P(Planning, ABlockerCountsTheHostsRuledOutAndNamesTheRemedy) {
  Cluster cluster = of({"a", "b", "c", "d"});
  for (const char* name : {"b", "c"}) {
    cluster.host(name).spec.reserved_memory = 5 * kGib;
    cluster.host(name).spec.tags = {"ceph"};
    cluster.vm(name + std::string("0"), name, 38).spec.migratable = false;
  }
  cluster.vm("big", "a", 24).spec.needs = needing({.tags = {"ceph"}});
  cluster.vm("small", "a", 4);
  cluster.drain("a");
  const ExplainedPlan plan = cluster.plan();
  EXPECT_EQ(moves_in(plan), 1);
  ASSERT_THAT(plan.blockers, ElementsAre(Field(&Blocker::subject, "big")));
  EXPECT_THAT(plan.blockers[0].reason, AllOf(HasSubstr("2 hosts have too little free memory"),
                                             HasSubstr("1 host lacks a required tag (ceph)")));
  EXPECT_THAT(plan.blockers[0].remedy, testing::MatchesRegex("free 3 GiB of memory on [bc]"));
}

TEST_P(Planning, VmsThatMayNotMoveAreNamedAndTheRestLeave) {
  Cluster cluster = of({"a", "b"});
  cluster.vm("local", "a", 4).spec.migratable = false;
  cluster.snapshot.vms.back().spec.display_name = "printer";
  cluster.vm("manual", "a", 4).spec.automation = Automation::kForbidden;
  cluster.vm("asks", "a", 4).spec.automation = Automation::kAdvise;
  cluster.drain("a");
  const ExplainedPlan plan = cluster.plan();
  EXPECT_THAT(cluster.steps(plan), ElementsAre("!a", "asks>b"));
  EXPECT_TRUE(plan.plan.actions[1].needs_approval);
  EXPECT_THAT(plan.blockers.at(0).reason, HasSubstr("local (printer) stays on a"));
  EXPECT_THAT(plan.blockers,
              ElementsAre(Field(&Blocker::subject, "local"), Field(&Blocker::subject, "manual")));
}

TEST_P(Planning, StoppedVmsHoldNothingAndMoveOnlyOnRequest) {
  Cluster cluster = of({"a", "b"});
  cluster.vm("web", "a", 32);
  cluster.vm("old", "a", 32).spec.state = VmState::kStopped;
  cluster.vm("image", "b", 48).spec.state = VmState::kTemplate;
  cluster.drain("a");
  EXPECT_THAT(cluster.steps(), ElementsAre("!a", "web>b"));
  EXPECT_THAT(cluster.plan().stopped_left, ElementsAre(cluster.vm_id("old")));
  cluster.settings.move_stopped = true;
  EXPECT_THAT(cluster.steps(), UnorderedElementsAre("!a", "web>b", "old>b"));

  cluster.settings.move_stopped = false;
  cluster.snapshot.vms.back().spec.reserved = true;
  EXPECT_THAT(cluster.plan().blockers, ElementsAre(Field(&Blocker::subject, "web")));
}

TEST_P(Planning, AVmNeverGoesToAHostNarrowerThanItself) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.host("b").spec.size.cpus = 8 * kCpu;
  cluster.vm("wide", "a", 16, 16);
  cluster.vms(1, "c", 40);
  cluster.drain("a");
  EXPECT_THAT(cluster.steps(), ElementsAre("!a", "wide>c"));
}

TEST_P(Planning, AHotHostIsRelievedWithoutHeatingAnother) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.vm("hog", "a", 8, 8, 7.5);
  cluster.vm("light", "a", 8, 4, 3);
  cluster.vm("middling", "a", 4, 8, 5);
  cluster.vm("y", "b", 8, 12, 8.9);
  cluster.vm("z", "c", 8, 12, 11);
  EXPECT_THAT(cluster.steps(), ElementsAre("light>b"));
}

TEST_P(Planning, ABusyVmSwapsWithAnIdleOneWhenMemoryIsTight) {
  Cluster cluster = of({"a", "b"});
  cluster.vm("pinned", "a", 20, 8, 8).spec.migratable = false;
  cluster.vm("busy", "a", 20, 8, 7);
  cluster.vm("idle", "b", 20);
  cluster.vm("large", "b", 30);
  EXPECT_THAT(cluster.steps(), ElementsAre("idle>a", "busy>b"));
}

TEST_P(Planning, UnknownUseIsNeverTakenAsZero) {
  Cluster cluster = of({"a", "b"});
  cluster.vm("x", "a", 8, 8, 7.5);
  cluster.vm("y", "a", 8, 8, 7.5);
  cluster.vm("mystery", "b", 8, 12).cpu_used.reset();
  const ExplainedPlan plan = cluster.plan();
  EXPECT_THAT(plan.plan.actions, IsEmpty());
  EXPECT_THAT(plan.blockers, ElementsAre(Field(&Blocker::reason, HasSubstr("CPU use is unknown"))));
}

TEST_P(Planning, OvercommittedMemoryNeedsRealRoomWithNoCreditForSharing) {
  Cluster cluster = of({"a", "b", "c"});
  for (const char* name : {"a", "b", "c"}) cluster.host(name).spec.memory_overcommit = 2;
  cluster.vm("x", "a", 32).memory_used = 20 * kGib;
  SnapshotVm& shared = cluster.vm("shared", "b", 50);
  shared.memory_used = 45 * kGib;
  shared.spec.migratable = false;
  cluster.host("b").memory_used = 25 * kGib;
  cluster.vm("roomy", "c", 80).memory_used = 30 * kGib;
  cluster.drain("a");
  EXPECT_THAT(cluster.steps(), ElementsAre("!a", "x>c"));
}

TEST_P(Planning, AHostOverItsMemoryShedsTheCheapestVmThatWillDo) {
  Cluster allocated = of({"a", "b"});
  for (const int gib : {40, 20, 8, 2}) allocated.vm("v" + std::to_string(gib), "a", gib);
  EXPECT_THAT(allocated.steps(), ElementsAre("v8>b"));

  Cluster used = of({"a", "b"});
  used.host("a").memory_used = 63 * kGib;
  used.vm("large", "a", 40).memory_used = 40 * kGib;
  used.vm("small", "a", 20).memory_used = 19 * kGib;
  EXPECT_THAT(used.steps(), ElementsAre("small>b"));
}

// The busy VM is the smaller and is listed first, so that neither size nor order would spare it.
void add_busy_and_calm(Cluster& cluster, const std::string& busy_host, const std::string& calm_host) {
  const auto dirtying = [](double mib_per_s) {
    return std::make_shared<const VmProfile>(
        VmProfile{.dirty_mib_per_s = mib_per_s, .working_set = 8 * kGib});
  };
  cluster.vm("busy", busy_host, 15).spec.given_profile = dirtying(800);
  cluster.vm("calm", calm_host, 16).spec.given_profile = dirtying(5);
}

TEST_P(Planning, ReliefMovesTheVmThatDirtiesItsMemoryLess) {
  Cluster cluster = of({"a", "b"});
  add_busy_and_calm(cluster, "a", "a");
  cluster.vm("fixed", "a", 40).spec.migratable = false;
  EXPECT_THAT(cluster.steps(), ElementsAre("calm>b"));
  // Post-copy sends each page once, so size decides again.
  cluster.settings.migration.mode = CopyMode::kPostCopy;
  EXPECT_THAT(cluster.steps(), ElementsAre("busy>b"));
}

TEST_P(Planning, ARuleIsMendedByMovingTheVmThatDirtiesItsMemoryLess) {
  Cluster apart = of({"a", "b"});
  add_busy_and_calm(apart, "a", "a");
  apart.rule(RuleType::kApart, {"busy", "calm"});
  EXPECT_THAT(apart.steps(), ElementsAre("calm>b"));

  Cluster together = of({"a", "b"});
  add_busy_and_calm(together, "b", "a");
  together.rule(RuleType::kTogether, {"busy", "calm"});
  EXPECT_THAT(together.steps(), ElementsAre("calm>b"));
}

TEST_P(Planning, RoomIsMadeByMovingTheVmThatDirtiesItsMemoryLess) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.vm("large", "a", 40);
  add_busy_and_calm(cluster, "b", "b");
  cluster.vm("fixed", "c", 40).spec.migratable = false;
  cluster.drain("a");
  EXPECT_THAT(cluster.steps(), ElementsAre("!a", "calm>c", "large>b"));
}

TEST_P(Planning, EveningOutMovesTheVmThatDirtiesItsMemoryLess) {
  Cluster cluster = of({"a", "b"});
  add_busy_and_calm(cluster, "a", "a");
  cluster.settings.goal = Goal::kEven;
  EXPECT_THAT(cluster.steps(), ElementsAre("calm>b"));
}

TEST_P(Planning, OneCostlyMoveBeatsTwoCheapOnes) {
  Cluster cluster = of({"a", "b"});
  add_busy_and_calm(cluster, "a", "b");
  cluster.vms(2, "a", 6);
  cluster.vm("fixed", "a", 48).spec.migratable = false;
  EXPECT_THAT(cluster.steps(), ElementsAre("busy>b"));
}

TEST_P(Planning, OnlyTheVmsThatBreakRulesMove) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.vms(3, "a", 4);
  cluster.vms(2, "b", 4);
  cluster.rule(RuleType::kApart, {"a0", "a1"});
  cluster.rule(RuleType::kOnHosts, {"a1", "b0"}, {"c"});
  EXPECT_THAT(cluster.steps(), UnorderedElementsAre("a1>c", "b0>c"));
}

TEST_P(Planning, NoMoveIsSpentOnAHostThatItBarelyCools) {
  Cluster cluster = of({"a", "b"});
  cluster.vm("hog", "a", 8, 16, 15);
  cluster.vm("idle", "a", 8, 1, 0.01);
  EXPECT_THAT(cluster.steps(), IsEmpty());
}

TEST_P(Planning, ADrainFindsAnExactFit) {
  Cluster cluster = of({"a", "b", "c", "d"});
  for (const int gib : {16, 8, 6, 6, 4, 4})
    cluster.vm("v" + std::to_string(cluster.snapshot.vms.size()), "a", gib);
  for (const auto& [host, gib] : {std::pair("b", 54), {"c", 56}, {"d", 38}})
    cluster.vm(std::string("on-") + host, host, gib).spec.migratable = false;
  cluster.drain("a");
  EXPECT_THAT(cluster.plan().blockers, IsEmpty());
  EXPECT_EQ(moves_in(cluster.plan()), 6);
}

TEST_P(Planning, PackingKeepsTheLargeHosts) {
  Cluster cluster = of({"a", "b", "c", "large"});
  cluster.host("large").spec.size = size_of(64, 256);
  for (const char* name : {"a", "b", "c"}) cluster.vms(2, name, 20);
  cluster.vms(1, "large", 8);
  cluster.settings.goal = Goal::kPack;
  EXPECT_EQ(std::ranges::count(cluster.plan().after, HostState::kOn, &HostFigures::state), 1);
}

TEST_P(Planning, AVmTakesThePlaceOfARivalThatCanGoFurther) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.host("a").spec.tags = cluster.host("b").spec.tags = {"ssd"};
  for (const char* name : {"x", "y"})
    cluster.vm(name, "a", name[0] == 'x' ? 4 : 8).spec.needs = needing({.tags = {"ssd"}});
  cluster.vm("rival", "b", 4);
  cluster.rule(RuleType::kApart, {"x", "y", "rival"});
  EXPECT_THAT(cluster.steps(), UnorderedElementsAre("x>b", "rival>c"));
}

TEST_P(Planning, AVmParksToBreakACycle) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.vm("x", "a", 48);
  cluster.vm("y", "b", 40);
  cluster.rule(RuleType::kOnHosts, {"x"}, {"b"});
  cluster.rule(RuleType::kOnHosts, {"y"}, {"a"});
  const ExplainedPlan plan = cluster.plan();
  EXPECT_THAT(cluster.steps(plan), ElementsAre("y>c", "x>b", "y>a"));
  EXPECT_THAT(plan.plan.actions[0].reason, HasSubstr("parks"));
}

TEST_P(Planning, AGroupMovesAsOneOrNotAtAll) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.vms(2, "a", 20);
  cluster.vm("y", "b", 30).spec.migratable = false;
  cluster.vm("z", "c", 24).spec.migratable = false;
  cluster.rule(RuleType::kTogether, {"a0", "a1"});
  cluster.drain("a");
  EXPECT_THAT(cluster.steps(), UnorderedElementsAre("!a", "a0>c", "a1>c"));
  cluster.snapshot.vms.back().spec.size.memory = 30 * kGib;
  EXPECT_THAT(cluster.steps(), ElementsAre("!a"));
  EXPECT_THAT(cluster.plan().blockers.at(0).reason,
              HasSubstr("must stay with a1, and together they fit nowhere else"));
}

TEST_P(Planning, RackRulesLookPastTheHost) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.host("a").spec.rack = cluster.host("b").spec.rack = "r1";
  cluster.host("c").spec.rack = "r2";
  cluster.vm("x", "a", 8);
  cluster.vm("y", "b", 4);
  cluster.rule(RuleType::kApart, {"x", "y"}).level = RuleLevel::kRack;
  EXPECT_THAT(cluster.steps(), ElementsAre("y>c"));
}

TEST_P(Planning, ASoftRuleLargerThanTheClusterIsMetAsNearlyAsPossible) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.vms(6, "a", 4);
  cluster.rule(RuleType::kApart, {"a0", "a1", "a2", "a3", "a4", "a5"}).soft = true;
  const ExplainedPlan plan = cluster.plan();
  EXPECT_EQ(moves_in(plan), 4);
  EXPECT_EQ(plan.after[cluster.host_id("b")].vms, 2);
  EXPECT_THAT(plan.blockers, IsEmpty());
}

TEST_P(Planning, ContradictoryRulesAreNamed) {
  Cluster cluster = of({"a", "b"});
  cluster.vms(4, "a", 4);
  cluster.rule(RuleType::kTogether, {"a0", "a1"});
  cluster.rule(RuleType::kApart, {"a0", "a1"});
  cluster.rule(RuleType::kOnHosts, {"a2"}, {"a"});
  cluster.rule(RuleType::kOnHosts, {"a2"}, {"b"});
  const ExplainedPlan plan = cluster.plan();
  EXPECT_THAT(plan.plan.actions, IsEmpty());
  EXPECT_THAT(plan.blockers, ElementsAre(Field(&Blocker::reason, HasSubstr("contradicts rule-1")),
                                         Field(&Blocker::reason, HasSubstr("contradicts rule-3"))));
}

TEST_P(Planning, ACooldownHoldsAVmUnlessItsHostDrains) {
  Cluster cluster = of({"a", "b"});
  cluster.vm("x", "a", 4).spec.last_moved = -10 * kMinute;
  cluster.rule(RuleType::kOnHosts, {"x"}, {"b"});
  EXPECT_THAT(cluster.plan().blockers, ElementsAre(Field(&Blocker::remedy, HasSubstr("wait 50m"))));
  cluster.drain("a");
  EXPECT_THAT(cluster.steps(), ElementsAre("!a", "x>b"));
}

TEST_P(Planning, ACapIsSpentAndThenNamed) {
  Cluster cluster = of({"a", "b"});
  cluster.vms(3, "a", 4);
  cluster.drain("a");
  cluster.settings.max_moves = 2;
  EXPECT_THAT(cluster.plan().blockers, ElementsAre(Field(&Blocker::remedy, HasSubstr("--max-moves"))));
}

TEST_P(Planning, PackingKeepsASpareAndTheHostsThatMustStayOn) {
  Cluster cluster = of({"a", "b", "c", "d", "e"});
  cluster.host("e").spec.keep_on = true;
  for (const char* name : {"a", "b", "c", "d", "e"}) cluster.vms(1, name, 10);
  cluster.settings = {.goal = Goal::kPack};
  const ExplainedPlan plan = cluster.plan();
  EXPECT_EQ(moves_in(plan), 3);
  EXPECT_EQ(std::ranges::count(plan.after, HostState::kOn, &HostFigures::state), 2);
  EXPECT_EQ(plan.after[cluster.host_id("e")].state, HostState::kOn);
}

TEST_P(Planning, SpareRoomIsJudgedByPlacingVmsRatherThanBySums) {
  Cluster cluster = of({"a", "b", "c", "d"});
  cluster.host("d").state = HostState::kOff;
  for (const char* name : {"a", "b", "c"}) cluster.vm(name + std::string("0"), name, 40);
  cluster.settings.spare_hosts = 1;
  EXPECT_THAT(cluster.steps(), ElementsAre("+d"));

  cluster.host("d").state = HostState::kMaintenance;
  const ExplainedPlan plan = cluster.plan();
  EXPECT_THAT(plan.plan.actions, IsEmpty());
  EXPECT_THAT(plan.blockers, IsEmpty());
  EXPECT_THAT(plan.warnings, Contains(HasSubstr("room for 1 host failure cannot be had")));
}

TEST_P(Planning, GapsAreJoinedToMakeSpareRoom) {
  Cluster cluster = of({"a", "b", "c"});
  cluster.vm("big", "a", 48);
  cluster.vms(1, "b", 20);
  cluster.vms(1, "c", 20);
  cluster.settings.spare_hosts = 1;
  const ExplainedPlan plan = cluster.plan();
  EXPECT_EQ(moves_in(plan), 1);
  EXPECT_EQ(plan.failover.survivable, 1);
  EXPECT_EQ(plan.plan.actions.at(0).reason, "keeps room for 1 host failure");
}

TEST_P(Planning, EveningMakesNoMoveThatDoesNotHelp) {
  Cluster cluster = of({"a", "b", "c", "d", "e"});
  for (const char* name : {"a", "b"}) cluster.vms(1, name, 16);
  cluster.settings.goal = Goal::kEven;
  EXPECT_THAT(cluster.steps(), IsEmpty());
}

TEST(Packing, ALargeClusterKeepsTheRoomThatPinnedVmsWouldRestartInto) {
  Names hosts;
  while (hosts.size() < 600) hosts.push_back("h" + std::to_string(hosts.size()) + "-");
  Cluster cluster(hosts);
  for (const std::string& host : hosts) cluster.vms(9, host, 3);
  cluster.vm("pinned", "h0-", 30);
  cluster.rule(RuleType::kOnHosts, {"pinned"}, {"h0-", "h1-"});
  cluster.settings = {.goal = Goal::kPack};
  const ExplainedPlan plan = cluster.plan();
  EXPECT_EQ(plan.failover.survivable, 1);
  EXPECT_EQ(plan.after[HostId(1)].state, HostState::kOn);
  EXPECT_LT(std::ranges::count(plan.after, HostState::kOn, &HostFigures::state), 320);
}

TEST(Evening, ReachesATightToleranceInFewMoves) {
  Cluster cluster({"a", "b", "c", "d", "e", "f", "g", "h"});
  for (SnapshotHost& host : cluster.snapshot.hosts) host.spec.size = size_of(256, 512);
  Random random(1, "test");
  for (int index = 0; index < 200; ++index) {
    const auto host = std::min(random.below(8), random.below(8));
    cluster.vm("v" + std::to_string(index), cluster.snapshot.hosts.at(host).spec.name, 1 << random.below(6))
        .cpu_used.reset();
  }
  cluster.settings = {.goal = Goal::kEven, .tolerance = 0.02, .spare_hosts = 0};
  const ExplainedPlan plan = cluster.plan();
  const auto [least, most] = std::ranges::minmax(plan.after, {}, &HostFigures::memory_allocated);
  EXPECT_LE(most.memory_allocated - least.memory_allocated, 0.02);

  // No VM is over 32 GiB, so the excess alone takes this many moves.
  double bound = 0;
  for (const HostFigures& host : plan.before)
    bound += std::ceil(std::max(host.memory_allocated - most.memory_allocated, 0.0) * 512 / 32);
  EXPECT_LE(moves_in(plan), 1.5 * bound);
}

}  // namespace
}  // namespace berth
