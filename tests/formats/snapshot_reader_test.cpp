#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>

#include "formats/files/output_file.h"
#include "formats/snapshot_rig.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using testing::Pair;

using SnapshotReader = SnapshotRig;

TEST_F(SnapshotReader, TakesWhatIsAbsentOrNullAsUnknown) {
  const Snapshot snapshot = read(cluster({.top = R"("created": null, "rules": null)",
                                          .host = R"("devices": null, "memory_used_gib": null)",
                                          .vm = R"("cpu_used": null)"}));
  EXPECT_FALSE(snapshot.created);
  for (const SnapshotHost& host : snapshot.hosts) {
    const HostTopology& topology = host.spec.topology;
    EXPECT_FALSE(host.memory_used);
    EXPECT_FALSE(topology.numa_cells || topology.hugepages || topology.dedicated_cpus || topology.devices);
  }
  for (const SnapshotVm& vm : snapshot.vms) EXPECT_FALSE(vm.cpu_used || vm.memory_used || vm.spec.needs);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(SnapshotReader, ReadsTheTopLevelKeys) {
  const Snapshot snapshot = read(cluster(
      {.top =
           R"("version": 1, "cluster": "lab", "created": "1970-01-02T01:00:00+01:00", "memory_margin": "10%")"}));
  EXPECT_EQ(snapshot.cluster, "lab");
  EXPECT_EQ(snapshot.created, kDay);
  EXPECT_DOUBLE_EQ(snapshot.memory_margin, 0.1);
  EXPECT_DOUBLE_EQ(read(cluster({.top = R"("memory_margin": 0.02)"})).memory_margin, 0.02);
}

TEST_F(SnapshotReader, ReadsEveryKeyOfAHost) {
  const SnapshotHost host = read(cluster({.host = R"(
      "reserved_memory_gib": 4, "cpu_overcommit": 4, "memory_overcommit": 1.5, "memory_used_gib": 10.5,
      "state": "Maintenance", "rack": "7 ", "tags": ["ssd", "avx", "ssd"], "keep_on": true, "boot_s": 90,
      "link_gbps": 25, "watts": [100, 300])"}))
                                .hosts.front();
  EXPECT_EQ(host.spec.allocatable(), (Resources{64 * kCpu, 90 * kGib}));
  EXPECT_EQ(host.memory_used, 10752);
  EXPECT_EQ(host.state, HostState::kMaintenance);
  EXPECT_EQ(host.spec.rack, "7");
  EXPECT_THAT(host.spec.tags, ElementsAre("avx", "ssd"));
  EXPECT_TRUE(host.spec.keep_on);
  EXPECT_EQ(host.spec.boot_ms, 90 * kSecond);
  EXPECT_EQ(host.spec.link_gbps, 25);
  EXPECT_THAT(host.spec.watts, ElementsAre(100, 300));
  EXPECT_THAT(read(cluster({.host = R"("watts": " 90  200.5 310")"})).hosts.front().spec.watts,
              ElementsAre(90, 200.5, 310));
}

TEST_F(SnapshotReader, ReadsEveryKeyOfAVm) {
  const SnapshotVm vm = read(cluster({.vm = R"(
      "name": "db", "tenant": "shop", "cpu_used": 0, "memory_used_gib": 6, "state": "STOPPED",
      "reserved": true, "migratable": false, "automation": "never", "last_moved": 60,
      "requires": ["ssd", "avx"])"}))
                            .vms.front();
  EXPECT_EQ(vm.spec.display_name, "db");
  EXPECT_EQ(vm.tenant, "shop");
  EXPECT_EQ(vm.cpu_used, 0);
  EXPECT_EQ(vm.memory_used, 6 * kGib);
  EXPECT_EQ(vm.spec.state, VmState::kStopped);
  EXPECT_EQ(vm.spec.held(), (Resources{4 * kCpu, 8 * kGib}));
  EXPECT_FALSE(vm.spec.migratable);
  EXPECT_EQ(vm.spec.automation, Automation::kForbidden);
  EXPECT_EQ(vm.spec.last_moved, kMinute);
  EXPECT_THAT(vm.spec.needs->tags, ElementsAre("avx", "ssd"));
}

TEST_F(SnapshotReader, ReadsCellsPoolsAndDevices) {
  const Snapshot snapshot = read(cluster(
      {.host = R"("numa_cells": [{"cpus": 8, "memory_gib": 32}, {"cpus": 8, "memory_gib": 30}],
                  "hugepages_gib": {"64kB": 1, "2M": 4, "1GiB": 16}, "dedicated_cpus": 6, "devices": {"gpu": 2})",
       .vm = R"("pinned_cells": [1], "hugepages": "2048K", "dedicated_cpus": true, "devices": {"gpu": 1})"}));
  const HostTopology& host = snapshot.hosts.front().spec.topology;
  EXPECT_THAT(host.numa_cells,
              Optional(ElementsAre(Resources{8 * kCpu, 32 * kGib}, Resources{8 * kCpu, 30 * kGib})));
  EXPECT_THAT(host.hugepages,
              Optional(ElementsAre(Pair(64, kGib), Pair(2048, 4 * kGib), Pair(1 << 20, 16 * kGib))));
  EXPECT_EQ(host.dedicated_cpus, 6 * kCpu);
  EXPECT_THAT(host.devices, Optional(ElementsAre(Pair("gpu", 2))));

  const VmTopology& vm = snapshot.vms.front().spec.needs->topology;
  EXPECT_EQ(vm.numa_cells, 1U);
  EXPECT_THAT(vm.pinned_cells, ElementsAre(1U));
  EXPECT_EQ(vm.pinned_host, HostId(0));
  EXPECT_EQ(vm.hugepage_kib, 2048);
  EXPECT_TRUE(vm.dedicated_cpus);
  EXPECT_THAT(vm.devices, ElementsAre(Pair("gpu", 1)));
}

TEST_F(SnapshotReader, TakesEmptyTopologyAsNone) {
  const Snapshot snapshot = read(cluster(
      {.host = R"("numa_cells": [], "hugepages_gib": {"2M": 0}, "dedicated_cpus": 0, "devices": {})",
       .vm =
           R"("requires": [], "numa_cells": 0, "pinned_cells": [], "dedicated_cpus": false, "devices": {"gpu": 0})"}));
  const HostTopology& host = snapshot.hosts.front().spec.topology;
  EXPECT_THAT(host.numa_cells, Optional(IsEmpty()));
  EXPECT_THAT(host.hugepages, Optional(IsEmpty()));
  EXPECT_THAT(host.devices, Optional(IsEmpty()));
  EXPECT_EQ(host.dedicated_cpus, 0);
  EXPECT_FALSE(snapshot.vms.front().spec.needs);
}

TEST_F(SnapshotReader, KeepsOnlyTheCountOfPinnedCellsWhenTheHostsAreUnknown) {
  const VmTopology vm = read(cluster({.vm = R"("pinned_cells": [0, 3])"})).vms.front().spec.needs->topology;
  EXPECT_EQ(vm.numa_cells, 2U);
  EXPECT_THAT(vm.pinned_cells, IsEmpty());
  EXPECT_FALSE(vm.pinned_host);
}

TEST_F(SnapshotReader, NamesRulesByPositionAndSortsTheirMembers) {
  const std::vector<Rule> rules = read(with_rules(R"(
      {"id": "pin", "type": "on_hosts", "vms": ["y"], "hosts": ["b", "a"]},
      {"type": "Apart", "vms": ["y", "x", "y"], "level": "rack", "max": 2, "soft": true})"))
                                      .rules;
  ASSERT_EQ(rules.size(), 2U);
  EXPECT_EQ(rules[0].name, "pin");
  EXPECT_THAT(rules[0].hosts, ElementsAre(HostId(0), HostId(1)));
  EXPECT_FALSE(rules[0].soft);
  EXPECT_EQ(rules[1].name, "rule-2");
  EXPECT_EQ(rules[1].type, RuleType::kApart);
  EXPECT_THAT(rules[1].vms, ElementsAre(VmId(0), VmId(1)));
  EXPECT_EQ(rules[1].level, RuleLevel::kRack);
  EXPECT_EQ(rules[1].max, 2);
  EXPECT_TRUE(rules[1].soft);
}

TEST_F(SnapshotReader, TakesKeysInAnyOrderAndNumbersAsIds) {
  const Snapshot snapshot = read(R"({"rules": [{"vms": ["100"], "type": "together"}],
      "vms": [{"memory_gib": 1, "cpus": 1, "host": 2, "id": 100}],
      "hosts": [{"id": 1, "cpus": 4, "memory_gib": 8}, {"id": "2", "cpus": 4, "memory_gib": 8}]})");
  EXPECT_EQ(snapshot.vms.front().spec.name, "100");
  EXPECT_EQ(snapshot.vms.front().host, HostId(1));
  EXPECT_THAT(snapshot.rules.front().vms, ElementsAre(VmId(0)));
}

TEST_F(SnapshotReader, ReadsGzipWithAByteOrderMarkFromStandardInput) {
  OutputFile file(dir / "cluster.json.gz");
  file.write("\ufeff" + cluster({}));
  file.commit();
  const int saved = dup(STDIN_FILENO);
  const int input = open((dir / "cluster.json.gz").c_str(), O_RDONLY);
  dup2(input, STDIN_FILENO);
  close(input);
  EXPECT_EQ(read_snapshot("-", warnings).vms.size(), 2U);
  dup2(saved, STDIN_FILENO);
  close(saved);
}

TEST_F(SnapshotReader, WarnsOnceOfEachKindOfOddity) {
  read(cluster({.top = R"("rules": [{"type": "apart", "level": "rack", "vms": ["x", "y"]}])",
                .host = R"("state": "failed", "rack": "r1", "tags": ["ssd"])",
                .vm = R"("cpu_used": 60, "requires": ["ssd", "t1", "t2", "t3", "t4", "t5"])"}));
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr(R"(count as one rack: "b")"), HasSubstr(R"(off or failed: "x", "y")"),
                          HasSubstr(R"(no host has: "t1", "t2", "t3" and 2 more)"),
                          AllOf(HasSubstr("not percent"), HasSubstr(R"("x")"))));
}

TEST_F(SnapshotReader, WarnsWhenTheVmsAreLeftOut) {
  EXPECT_THAT(read(R"({"hosts": [{"id": "a", "cpus": 1, "memory_gib": 1}]})").vms, IsEmpty());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("has no key vms")));
}

TEST_F(SnapshotReader, ReadsEveryExampleWithoutAWarning) {
  int examples = 0;
  for (const auto& file : std::filesystem::directory_iterator(BERTH_EXAMPLES)) {
    if (file.path().extension() != ".json") continue;
    EXPECT_FALSE(read_snapshot(file.path(), warnings).vms.empty()) << file.path();
    ++examples;
  }
  EXPECT_GE(examples, 5);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(SnapshotReader, TakeDelaysReliabilityAndMemoryWrites) {
  const Snapshot snapshot =
      read(cluster({.host = R"("rack": "r", "boot_s": "2m", "shutdown_s": 5, "create_s": 20,
      "migration_overhead_s": 30, "uplink_gbps": 40, "availability": "75%", "mtbf_s": "30d", "cost_per_hour": 2)",
                    .vm = R"("dirty_mib_per_s": 80, "working_set_gib": 2)"}));
  const HostSpec& host = snapshot.hosts.front().spec;
  EXPECT_EQ(host.boot_ms, 2 * kMinute);
  EXPECT_EQ(host.shutdown_ms(), 5 * kSecond);
  EXPECT_EQ(host.create_ms, 20 * kSecond);
  EXPECT_EQ(host.migration_overhead_ms, 30 * kSecond);
  EXPECT_EQ(host.uplink_gbps, 40);
  EXPECT_EQ(host.availability, 0.75);
  EXPECT_EQ(host.mtbf_ms, 30 * kDay);
  EXPECT_EQ(host.cost_per_hour, 2);
  EXPECT_EQ(snapshot.vms.front().spec.profile(), (VmProfile{.dirty_mib_per_s = 80, .working_set = 2 * kGib}));
  EXPECT_EQ(snapshot.vms.back().spec.given_profile, nullptr);
}

}  // namespace
}  // namespace berth
