#include "formats/snapshot/snapshot_writer.h"

#include <gtest/gtest.h>

#include <random>
#include <tuple>

#include "formats/snapshot/snapshot_reader.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

// Each member is, at random, left at its default or set.
class SnapshotMaker {
 public:
  explicit SnapshotMaker(unsigned seed) : random_(seed) {}

  Snapshot make() {
    Snapshot snapshot;
    maybe(snapshot.cluster, text());
    maybe(snapshot.created, time());
    maybe(snapshot.memory_margin, ratio(upto(90), 100));
    for (int count = 0; count < 3; ++count) snapshot.hosts.add(host(count));
    for (int count = 0; count < 4; ++count) snapshot.vms.add(vm(count, snapshot));
    snapshot.rules = {{.name = "r1" + text(), .vms = {VmId(0), VmId(2)}, .max = upto(3)},
                      {.name = "r2", .type = RuleType::kTogether, .level = RuleLevel::kRack},
                      {.name = "r3", .type = RuleType::kOnHosts, .vms = {VmId(1)}, .hosts = {HostId(2)}}};
    for (Rule& rule : snapshot.rules) maybe(rule.soft, true);
    return snapshot;
  }

 private:
  std::int64_t upto(std::int64_t most) { return 1 + static_cast<std::int64_t>(random_() % most); }
  double real() { return ratio(upto(1000) + 7, 7); }
  Millis time() { return 1'700'000'000'000 + upto(kDay); }
  std::string text() { return "\"\\\n\u00e9" + std::to_string(upto(99)); }

  template <typename Member, typename Value>
  void maybe(Member& member, const Value& value) {
    if (upto(2) == 1) member = value;
  }

  SnapshotHost host(int number) {
    SnapshotHost host{.spec = {.name = std::to_string(number) + text(),
                               .size = {.cpus = 8000 + upto(99'999), .memory = 9000 + upto(999'999)}}};
    HostSpec& spec = host.spec;
    for (const HostState state : {HostState::kOff, HostState::kMaintenance, HostState::kFailed})
      maybe(host.state, state);
    maybe(host.memory_used, upto(9000));
    maybe(host.degraded, text());
    maybe(spec.rack, spec.name);
    if (!spec.rack.empty()) maybe(spec.uplink_gbps, real());
    maybe(spec.reserved_memory, upto(4000));
    for (double* member :
         {&spec.cpu_overcommit, &spec.memory_overcommit, &spec.link_gbps, &spec.cost_per_hour})
      maybe(*member, real());
    for (Millis* member : {&spec.boot_ms, &spec.create_ms, &spec.migration_overhead_ms})
      maybe(*member, upto(kHour));
    maybe(spec.given_shutdown_ms, upto(kHour));
    maybe(spec.mtbf_ms, upto(kDay));
    maybe(spec.availability, 1 / real());
    maybe(spec.watts, std::vector{real(), real()});
    maybe(spec.tags, std::vector{text()});
    maybe(spec.watts_estimated, true);
    maybe(spec.keep_on, true);
    maybe(spec.topology.numa_cells, std::vector<Resources>(2, {.cpus = upto(4000), .memory = upto(4000)}));
    maybe(spec.topology.hugepages, std::map<std::int64_t, Mebibytes>{{2048, upto(4000)}});
    maybe(spec.topology.dedicated_cpus, upto(4000));
    maybe(spec.topology.devices, std::map<std::string, std::int64_t>());
    return host;
  }

  SnapshotVm vm(int number, const Snapshot& snapshot) {
    SnapshotVm vm{
        .spec = {.name = std::to_string(number), .size = {.cpus = upto(9999), .memory = 100 + upto(99'999)}},
        .host = HostId(upto(3) - 1)};
    VmSpec& spec = vm.spec;
    VmNeeds needs;
    VmProfile profile;
    for (const VmState state : {VmState::kPaused, VmState::kStopped, VmState::kTemplate})
      maybe(spec.state, state);
    for (const Automation level : {Automation::kAdvise, Automation::kForbidden})
      maybe(spec.automation, level);
    for (std::string* member : {&vm.tenant, &spec.display_name, &needs.obstacle}) maybe(*member, text());
    for (bool* member : {&vm.unconfirmed, &spec.reserved, &needs.topology.dedicated_cpus})
      maybe(*member, true);
    maybe(spec.migratable, false);
    maybe(vm.moving, !spec.migratable);
    maybe(vm.cpu_used, upto(999) - 1);
    maybe(vm.memory_used, upto(999));
    maybe(vm.created, time());
    maybe(spec.last_moved, time());
    maybe(vm.labels, std::vector{text(), text()});
    maybe(needs.tags, std::vector{text()});
    maybe(needs.topology.hugepage_kib, 1024 * 1024);
    maybe(needs.topology.devices, std::map<std::string, std::int64_t>{{text(), upto(4)}});
    maybe(needs.topology.numa_cells, 1U);
    if (needs.topology.numa_cells == 1 && snapshot.hosts[vm.host].spec.topology.numa_cells) {
      needs.topology.pinned_cells = {1};
      needs.topology.pinned_host = vm.host;
    }
    maybe(profile.dirty_mib_per_s, real());
    maybe(profile.working_set, upto(100));
    spec.needs = std::make_shared<VmNeeds>(needs);
    spec.given_profile = std::make_shared<VmProfile>(profile);
    return vm;
  }

  std::mt19937 random_;
};

auto members(const SnapshotHost& host) {
  const HostSpec& spec = host.spec;
  return std::tie(host.state, host.memory_used, host.degraded, spec.name, spec.rack, spec.size,
                  spec.reserved_memory, spec.cpu_overcommit, spec.memory_overcommit, spec.boot_ms,
                  spec.given_shutdown_ms, spec.create_ms, spec.migration_overhead_ms, spec.link_gbps,
                  spec.uplink_gbps, spec.availability, spec.mtbf_ms, spec.cost_per_hour, spec.watts,
                  spec.tags, spec.watts_estimated, spec.keep_on, spec.topology.numa_cells,
                  spec.topology.hugepages, spec.topology.dedicated_cpus, spec.topology.devices);
}

auto members(const SnapshotVm& vm) {
  static const VmNeeds none;
  const VmSpec& spec = vm.spec;
  const VmNeeds& needs = spec.needs ? *spec.needs : none;
  const VmTopology& topology = needs.topology;
  return std::tie(vm.host, vm.cpu_used, vm.memory_used, vm.tenant, vm.created, vm.labels, vm.unconfirmed,
                  vm.moving, spec.name, spec.size, spec.migratable, spec.state, spec.automation,
                  spec.reserved, spec.last_moved, spec.display_name, spec.profile(), needs.tags,
                  needs.obstacle, topology.numa_cells, topology.pinned_cells, topology.pinned_host,
                  topology.hugepage_kib, topology.dedicated_cpus, topology.devices);
}

auto members(const Rule& rule) {
  return std::tie(rule.name, rule.type, rule.vms, rule.hosts, rule.level, rule.max, rule.soft);
}

Snapshot read_text(const std::string& json) {
  const TempDir folder;
  std::vector<std::string> warnings;
  return read_snapshot(folder.write("s.json", json), warnings);
}

TEST(SnapshotWriter, EveryMemberSurvivesTheRoundTrip) {
  const auto same = [](const auto& left, const auto& right) { return members(left) == members(right); };
  for (unsigned seed = 0; seed < 300; ++seed) {
    const Snapshot made = SnapshotMaker(seed).make();
    const std::string json = snapshot_json(made);
    const Snapshot read = read_text(json);
    ASSERT_EQ(std::tie(read.cluster, read.created, read.memory_margin),
              std::tie(made.cluster, made.created, made.memory_margin));
    ASSERT_TRUE(std::ranges::equal(read.hosts, made.hosts, same)) << json << snapshot_json(read);
    ASSERT_TRUE(std::ranges::equal(read.vms, made.vms, same)) << json << snapshot_json(read);
    ASSERT_TRUE(std::ranges::equal(read.rules, made.rules, same)) << json << snapshot_json(read);
  }
}

TEST(SnapshotWriter, AMovingVmIsReadAsUnmovable) {
  const Snapshot read = read_text(R"({"hosts": [{"id": "a", "cpus": 1, "memory_gib": 1}],
      "vms": [{"id": "v", "host": "a", "cpus": 1, "memory_gib": 1, "moving": true}]})");
  EXPECT_FALSE(read.vms.front().spec.migratable);
}

}  // namespace
}  // namespace berth
