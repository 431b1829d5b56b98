#include "config/overrides.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/snapshot/parts.h"
#include "formats/snapshot/restraints.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr auto kHostKeys = std::to_array<std::string_view>(
    {"reserved_memory_gib", "cpu_overcommit", "memory_overcommit", "rack", "tags", "keep_on", "watts",
     "link_gbps", "uplink_gbps", "boot_s", "shutdown_s", "create_s", "migration_overhead_s", "availability",
     "mtbf_s", "cost_per_hour"});
constexpr auto kVmKeys = std::to_array<std::string_view>(
    {"automation", "migratable", "requires", "tenant", "dirty_mib_per_s", "maintenance"});

std::vector<JsonValue> tables_in(const JsonValue& root, std::string_view key) {
  const auto tables = root.find(key);
  if (!tables) return {};
  for (const JsonValue& table : tables->members()) {
    for (const JsonValue& setting : table.members()) {
      if (setting.kind() == JsonKind::kObject)
        setting.fail(
            fmt::format(R"(is a table; quote a name that has dots, as in [{}."a.example.com"])", key));
    }
  }
  return tables->members();
}

void add_tags(std::vector<std::string>& tags, const std::vector<std::string>& more) {
  tags.insert(tags.end(), more.begin(), more.end());
  std::ranges::sort(tags);
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
}

void override_host(const JsonValue& value, HostSpec& spec, RackUplinks& uplinks) {
  const JsonObject table(value, kHostKeys);
  const std::vector<std::string> earlier_tags = spec.tags;
  if (const auto reserve = table.find("reserved_memory_gib")) spec.reserved_memory = reserve->gib();
  read_host_ratios(table, spec);
  read_host_traits(table, spec, uplinks);
  add_tags(spec.tags, earlier_tags);
}

// A host that is down may have a size that only stands in for its real one.
void check_room(SnapshotHost& host, Mebibytes earlier_reserve, const JsonValue& place) {
  HostSpec& spec = host.spec;
  const Resources room = spec.allocatable();
  if (spec.reserved_memory + spec.topology.exclusive().memory < spec.size.memory && room.cpus > 0 &&
      room.memory > 0)
    return;
  if (is_up(host.state)) {
    place.fail(fmt::format("leaves no room for VMs on {}, which has {:.4g} GiB and {} cpus",
                           in_quotes(spec.name), to_gib(spec.size.memory), to_cpus(spec.size.cpus)));
  }
  spec.reserved_memory = earlier_reserve;
}

void override_hosts(const JsonValue& root, const SnapshotNames& names, Snapshot& snapshot) {
  IdVector<HostId, std::optional<JsonValue>> own_tables(snapshot.hosts.size());
  for (const JsonValue& table : tables_in(root, "hosts")) {
    if (const auto host = names.host(std::string(table.key()), table)) own_tables[*host] = table;
  }
  const auto defaults = root.find("defaults");
  RackUplinks uplinks;
  for (const HostId id : snapshot.hosts.ids()) {
    SnapshotHost& host = snapshot.hosts[id];
    const std::optional<JsonValue>& own = own_tables[id];
    const HostSpec given = host.spec;
    if (defaults) override_host(*defaults, host.spec, uplinks);
    if (own) override_host(*own, host.spec, uplinks);
    if (own && own->find("keep_on") && given.keep_on && !host.spec.keep_on)
      names.warn(*own, "keep_on = false has no effect, since the platform needs this host");
    host.spec.keep_on = host.spec.keep_on || given.keep_on;
    if (const auto last = own ? own : defaults) check_room(host, given.reserved_memory, *last);
  }
  for (SnapshotHost& host : snapshot.hosts) uplinks.apply_to(host.spec);
}

// Returns whether it asks for more freedom than the VM has.
bool override_vm(const JsonValue& value, SnapshotVm& vm) {
  const JsonObject table(value, kVmKeys);
  VmSpec& spec = vm.spec;
  bool loosens = false;
  if (const auto word = table.find("automation")) {
    const Automation level = read_automation(*word);
    loosens = level < spec.automation;
    spec.automation = std::max(spec.automation, level);
  }
  if (const auto migratable = table.find("migratable")) {
    loosens = (migratable->boolean() && !spec.migratable) || loosens;
    if (!migratable->boolean()) hold_in_place(spec, "is marked so in berth.toml");
  }
  if (const auto tags = table.find("requires")) add_tags(own_needs(spec).tags, read_tags(*tags));
  if (const auto tenant = table.find("tenant")) vm.tenant = tenant->label();
  if (const auto rate = table.find("dirty_mib_per_s")) {
    VmProfile profile = spec.profile();
    profile.dirty_mib_per_s = rate->number(0, limits::kDirtyMibPerSecond);
    spec.given_profile = std::make_shared<const VmProfile>(std::move(profile));
  }
  return loosens;
}

}  // namespace

void check_overrides(const JsonValue& root) {
  std::vector<JsonValue> host_tables = tables_in(root, "hosts");
  if (const auto defaults = root.find("defaults")) {
    if (const auto uplink = defaults->find("uplink_gbps"))
      uplink->fail("belongs to a rack; give it for one of the rack's hosts");
    host_tables.push_back(*defaults);
  }
  for (const JsonValue& table : host_tables) {
    HostSpec host{.rack = "any"};
    RackUplinks uplinks;
    override_host(table, host, uplinks);
  }
  for (const JsonValue& table : tables_in(root, "vms")) {
    SnapshotVm vm;
    override_vm(table, vm);
  }
}

void apply_overrides(const JsonValue& root, const SnapshotNames& names, Snapshot& snapshot) {
  override_hosts(root, names, snapshot);
  for (const JsonValue& table : tables_in(root, "vms")) {
    for (const VmId vm : names.vms(std::string(table.key()), table)) {
      if (override_vm(table, snapshot.vms[vm]))
        names.warn(table, "cannot make the VM more movable than the platform, or its tags, allow");
    }
  }
}

}  // namespace berth
