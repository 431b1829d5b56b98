#include <gmock/gmock.h>

#include "decide/cluster.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

// Why host b would refuse a VM of 4 cpus and 16 GiB, where a like one already runs.
Misfit refusal_of(const HostTopology& host, const VmTopology& needs, const VmTopology& resident) {
  Cluster cluster({"b"});
  cluster.host("b").spec.topology = host;
  cluster.vm("resident", "b", 16, 4).spec.needs = needing({.topology = resident});
  const NewVm vm{.spec = {.size = size_of(4, 16), .needs = needing({.topology = needs})}};
  const HostRanking ranking = place_vm(cluster.snapshot, vm, cluster.settings, 1);
  return ranking.ruled_out.empty() ? Misfit::kNone : ranking.ruled_out.front().constraint;
}

TEST(Topology, DevicesHugepagesAndDedicatedCpusAreCounted) {
  const VmTopology gpu{.devices = {{"gpu", 1}}};
  EXPECT_EQ(refusal_of({.devices = {{{"gpu", 2}}}}, gpu, gpu), Misfit::kNone);
  EXPECT_EQ(refusal_of({.devices = {{{"gpu", 1}}}}, gpu, gpu), Misfit::kDevices);
  EXPECT_EQ(refusal_of({}, gpu, {}), Misfit::kTopologyUnknown);

  const VmTopology huge{.hugepage_kib = 2048};
  EXPECT_EQ(refusal_of({.hugepages = {{{2048, 24 * kGib}}}}, huge, {}), Misfit::kNone);
  EXPECT_EQ(refusal_of({.hugepages = {{{2048, 24 * kGib}}}}, huge, huge), Misfit::kHugepages);
  EXPECT_EQ(refusal_of({.hugepages = {{{2048, 40 * kGib}}}}, {}, {}), Misfit::kMemory);

  const VmTopology pinned{.dedicated_cpus = true};
  EXPECT_EQ(refusal_of({.dedicated_cpus = 8 * kCpu}, pinned, pinned), Misfit::kNone);
  EXPECT_EQ(refusal_of({.dedicated_cpus = 6 * kCpu}, pinned, pinned), Misfit::kDedicatedCpus);
}

TEST(Topology, AConfinedVmNeedsRoomInsideCells) {
  const HostTopology uneven{.numa_cells = std::vector{size_of(8, 30), size_of(8, 12)}};
  const VmTopology in_first{.numa_cells = 1, .pinned_cells = {0}, .pinned_host = HostId(0)};
  EXPECT_EQ(refusal_of(uneven, {.numa_cells = 1}, {}), Misfit::kNone);
  EXPECT_EQ(refusal_of(uneven, {.numa_cells = 1}, in_first), Misfit::kNuma);
  EXPECT_EQ(refusal_of(uneven, {.numa_cells = 2}, in_first), Misfit::kNone);
  EXPECT_EQ(refusal_of(uneven, {.numa_cells = 3}, {}), Misfit::kNuma);
}

TEST(Topology, WhereItIsUnknownOnlyADrainMovesTheVmAndThePlatformChooses) {
  Cluster cluster({"a", "b"});
  cluster.vm("x", "a", 8).spec.needs = needing({.topology = {.numa_cells = 1}});
  cluster.rule(RuleType::kOnHosts, {"x"}, {"b"});
  cluster.settings.spare_hosts = 1;
  EXPECT_THAT(cluster.steps(), IsEmpty());
  EXPECT_FALSE(cluster.plan().failover.verified);

  cluster.drain("a");
  EXPECT_THAT(cluster.steps(), ElementsAre("!a", "x>b"));
  EXPECT_TRUE(cluster.plan().plan.actions.at(1).platform_chooses);
}

TEST(Place, RanksByTheSumOfItsTermsAndSpreadsATenant) {
  Cluster cluster({"a", "b", "c"});
  cluster.vm("ours", "a", 4).tenant = "acme";
  cluster.vms(1, "b", 8);
  cluster.vms(1, "c", 60);
  NewVm vm{.spec = {.size = size_of(2, 8)}};
  const HostRanking plain = place_vm(cluster.snapshot, vm, cluster.settings, 5);
  EXPECT_THAT(plain.best,
              ElementsAre(Field(&RankedHost::host, HostId(0)), Field(&RankedHost::host, HostId(1))));
  EXPECT_THAT(plain.ruled_out, ElementsAre(Field(&RuledOut::constraint, Misfit::kMemory)));
  EXPECT_LT(plain.best[0].score, plain.best[1].score);

  vm.tenant = "acme";
  EXPECT_EQ(place_vm(cluster.snapshot, vm, cluster.settings, 5).best.at(0).host, HostId(1));
}

TEST(Place, KeepsTheRulesThatTheVmJoinsAndTheSpareRoom) {
  Cluster cluster({"a", "b", "c"});
  cluster.vm("big", "a", 50);
  cluster.vm("friend", "b", 20);
  cluster.rule(RuleType::kTogether, {"friend"});
  EXPECT_EQ(place_vm(cluster.snapshot, {.spec = {.size = size_of(2, 16)}, .rules = {0}}, cluster.settings, 1)
                .best.at(0)
                .host,
            HostId(1));
  EXPECT_EQ(
      place_vm(cluster.snapshot, {.spec = {.size = size_of(2, 16)}}, {.spare_hosts = 0, .spread = true}, 1)
          .best.at(0)
          .host,
      HostId(2));
  EXPECT_EQ(
      place_vm(cluster.snapshot, {.spec = {.size = size_of(2, 16)}}, {.spare_hosts = 1, .spread = true}, 1)
          .best.at(0)
          .host,
      HostId(1));
}

TEST(Place, FillsAHostUnlessItIsWarmOrToldToSpread) {
  Cluster cluster({"a", "b", "c"});
  SnapshotVm& busy = cluster.vm("busy", "b", 20);
  const auto best = [&](bool spread) {
    const NewVm vm{.spec = {.size = size_of(2, 8)}};
    return place_vm(cluster.snapshot, vm, {.spare_hosts = 0, .spread = spread}, 1).best.at(0).host;
  };
  EXPECT_EQ(best(false), HostId(1));
  EXPECT_EQ(best(true), HostId(0));
  busy.cpu_used = cluster.host("b").spec.size.cpus * 7 / 10;
  EXPECT_EQ(best(false), HostId(0));
}

TEST(Place, FillsNoHostThatIsOvercommittedDegradedOrHasTheTenant) {
  const auto best = [](const std::function<void(SnapshotHost&, SnapshotVm&)>& change) {
    Cluster cluster({"a", "b"});
    change(cluster.host("b"), cluster.vm("old", "b", 20));
    const NewVm vm{.spec = {.size = size_of(2, 8)}, .tenant = "shop"};
    return place_vm(cluster.snapshot, vm, {.spare_hosts = 0}, 1).best.at(0).host;
  };
  EXPECT_EQ(best([](SnapshotHost&, SnapshotVm&) {}), HostId(1));
  EXPECT_EQ(best([](SnapshotHost&, SnapshotVm& old) { old.tenant = "shop"; }), HostId(0));
  EXPECT_EQ(best([](SnapshotHost& host, SnapshotVm&) { host.degraded = "PSU failed"; }), HostId(0));
  EXPECT_EQ(best([](SnapshotHost& host, SnapshotVm& old) {
              host.spec.cpu_overcommit = 4;
              old.spec.size.cpus = host.spec.size.cpus * 3 / 2;
            }),
            HostId(0));
}

TEST(Explain, SaysWhatHoldsAVmAndWhatThePlanDoes) {
  Cluster cluster({"a", "b", "c"});
  cluster.vm("x", "a", 4);
  cluster.vm("y", "b", 4);
  cluster.rule(RuleType::kApart, {"x", "y"});
  cluster.settings.spread = true;
  const VmExplanation staying = explain_vm(cluster.snapshot, VmId(0), cluster.settings, 5);
  EXPECT_THAT(staying.summary, HasSubstr("x stays on a"));
  EXPECT_THAT(staying.facts, Contains("rule-1 (keep x and y on different hosts) holds"));
  EXPECT_THAT(staying.alternatives.ruled_out, ElementsAre(Field(&RuledOut::detail, "rule-1")));
  EXPECT_EQ(staying.current.score, staying.alternatives.best.at(0).score);

  cluster.drain("a");
  EXPECT_THAT(explain_vm(cluster.snapshot, VmId(0), cluster.settings, 5).summary, HasSubstr("moves it to c"));
}

TEST(Capacity, CountsMoreVmsWithAndWithoutTheSpare) {
  Cluster cluster({"a", "b", "c", "d"});
  cluster.host("d").state = HostState::kOff;
  cluster.vms(2, "a", 16);
  const CapacityReport report = cluster_capacity(cluster.snapshot, {.size = size_of(2, 16)}, {});
  EXPECT_EQ(report.more_vms, 10);
  EXPECT_EQ(report.more_vms_keeping_spare, 6);
  EXPECT_EQ(report.more_vms_on_sleeping_hosts, 4);
  EXPECT_EQ(report.hosts.at(0).limit, Misfit::kMemory);
}

TEST(Capacity, NamesTheFailuresThatAreNotSurvivable) {
  Cluster cluster({"a", "b", "c"});
  for (const char* name : {"a", "b", "c"}) cluster.vms(1, name, 30);
  cluster.host("a").spec.tags = {"gpu"};
  cluster.vm("trainer", "a", 2).spec.needs = needing({.tags = {"gpu"}});
  const CapacityReport report =
      cluster_capacity(cluster.snapshot, {.size = size_of(1, 1)}, {.spare_hosts = 2});
  EXPECT_EQ(report.failover.survivable, 1);
  EXPECT_EQ(report.fatal_combination.value().hosts.size(), 2);
  EXPECT_THAT(report.failures.at(0).tied, ElementsAre(cluster.vm_id("trainer")));
}

}  // namespace
}  // namespace berth
