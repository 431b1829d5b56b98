#include "formats/snapshot/snapshot_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "formats/json/document.h"
#include "formats/snapshot/words.h"
#include "formats/values.h"

namespace berth {
namespace {

template <typename Items, typename Write>
std::string joined(const Items& items, Write write, std::string_view between = ", ") {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : between).append(write(item));
  return text;
}

template <typename Items, typename Write>
std::string list_of(const Items& items, Write write) {
  return '[' + joined(items, write) + ']';
}

template <typename Items, typename Write>
std::string lines_of(const Items& items, Write write) {
  return items.empty() ? "[]" : "[\n    " + joined(items, write, ",\n    ") + "\n  ]";
}

std::string number_json(double number) { return fmt::to_string(number); }
std::string gib_json(Mebibytes memory) { return number_json(to_gib(memory)); }
std::string cpus_json(MilliCpus cpus) { return number_json(to_cpus(cpus)); }
std::string time_json(Millis time) { return json_quoted(iso_time_text(time)); }
std::string page_json(std::int64_t kib) { return fmt::format("\"{}KiB\"", kib); }

template <typename Value, std::size_t Count>
std::string word_json(Value value, const std::array<Value, Count>& values,
                      const std::array<std::string_view, Count>& words) {
  return json_quoted(words.at(std::ranges::find(values, value) - values.begin()));
}

// The members of an object, each given as JSON.
class Members {
 public:
  void add(std::string_view key, const std::string& json) {
    members_.push_back(fmt::format("\"{}\": {}", key, json));
  }
  template <typename Value, typename Write>
  void add_known(std::string_view key, const std::optional<Value>& value, Write write) {
    if (value) add(key, write(*value));
  }
  template <typename Value, typename Write>
  void add_unusual(std::string_view key, const Value& value, const Value& usual, Write write) {
    if (value != usual) add(key, write(value));
  }
  void add_flag(std::string_view key, bool set) {
    if (set) add(key, "true");
  }
  void add_text(std::string_view key, const std::string& text) {
    if (!text.empty()) add(key, json_quoted(text));
  }
  void add_texts(std::string_view key, const std::vector<std::string>& texts) {
    if (!texts.empty()) add(key, list_of(texts, json_quoted));
  }

  std::string on_one_line() const { return '{' + joined(members_, std::identity()) + '}'; }
  std::string on_lines() const { return "{\n  " + joined(members_, std::identity(), ",\n  ") + "\n}\n"; }

 private:
  std::vector<std::string> members_;
};

Members size_members(const Resources& size, Members members = {}) {
  members.add("cpus", cpus_json(size.cpus));
  members.add("memory_gib", gib_json(size.memory));
  return members;
}

std::string devices_json(const std::map<std::string, std::int64_t>& devices) {
  const auto member = [](const auto& kind) {
    return fmt::format("{}: {}", json_quoted(kind.first), kind.second);
  };
  return '{' + joined(devices, member) + '}';
}

void add_topology(Members& host, const HostTopology& topology) {
  host.add_known("numa_cells", topology.numa_cells, [](const std::vector<Resources>& cells) {
    return list_of(cells, [](const Resources& cell) { return size_members(cell).on_one_line(); });
  });
  host.add_known("hugepages_gib", topology.hugepages, [](const auto& pools) {
    const auto member = [](const auto& pool) { return page_json(pool.first) + ": " + gib_json(pool.second); };
    return '{' + joined(pools, member) + '}';
  });
  host.add_known("dedicated_cpus", topology.dedicated_cpus, cpus_json);
  host.add_known("devices", topology.devices, devices_json);
}

std::string host_json(const SnapshotHost& entry) {
  static const HostSpec usual;
  const HostSpec& spec = entry.spec;
  Members host;
  host.add("id", json_quoted(spec.name));
  // One that is on its way up or down can take no VM yet.
  const bool in_between = entry.state == HostState::kBooting || entry.state == HostState::kShuttingDown;
  host.add("state", word_json(in_between ? HostState::kOff : entry.state, kHostStates, kHostStateWords));
  host = size_members(spec.size, std::move(host));
  host.add_known("memory_used_gib", entry.memory_used, gib_json);
  host.add_unusual("reserved_memory_gib", spec.reserved_memory, usual.reserved_memory, gib_json);
  host.add_unusual("cpu_overcommit", spec.cpu_overcommit, usual.cpu_overcommit, number_json);
  host.add_unusual("memory_overcommit", spec.memory_overcommit, usual.memory_overcommit, number_json);
  host.add_text("rack", spec.rack);
  host.add_flag("keep_on", spec.keep_on);
  host.add_text("degraded", entry.degraded);
  host.add_unusual("boot_s", spec.boot_ms, usual.boot_ms, seconds_text);
  host.add_known("shutdown_s", spec.given_shutdown_ms, seconds_text);
  host.add_unusual("create_s", spec.create_ms, usual.create_ms, seconds_text);
  host.add_unusual("migration_overhead_s", spec.migration_overhead_ms, usual.migration_overhead_ms,
                   seconds_text);
  host.add_unusual("link_gbps", spec.link_gbps, usual.link_gbps, number_json);
  host.add_known("uplink_gbps", spec.uplink_gbps, number_json);
  host.add_unusual("availability", spec.availability, usual.availability, number_json);
  host.add_known("mtbf_s", spec.mtbf_ms, seconds_text);
  host.add_unusual("cost_per_hour", spec.cost_per_hour, usual.cost_per_hour, number_json);
  if (!spec.watts.empty()) host.add("watts", list_of(spec.watts, number_json));
  host.add_flag("watts_estimated", spec.watts_estimated);
  add_topology(host, spec.topology);
  host.add_texts("tags", spec.tags);
  return host.on_one_line();
}

void add_needs(Members& vm, const VmNeeds& needs, HostId host) {
  const VmTopology& topology = needs.topology;
  vm.add_text("obstacle", needs.obstacle);
  if (topology.numa_cells > 0) vm.add("numa_cells", std::to_string(topology.numa_cells));
  if (!topology.pinned_cells.empty() && topology.pinned_host == host)
    vm.add("pinned_cells", fmt::format("[{}]", fmt::join(topology.pinned_cells, ", ")));
  if (topology.hugepage_kib > 0) vm.add("hugepages", page_json(topology.hugepage_kib));
  vm.add_flag("dedicated_cpus", topology.dedicated_cpus);
  if (!topology.devices.empty()) vm.add("devices", devices_json(topology.devices));
  vm.add_texts("requires", needs.tags);
}

std::string vm_json(const SnapshotVm& entry, const Snapshot& snapshot) {
  const VmSpec& spec = entry.spec;
  Members vm;
  vm.add("id", json_quoted(spec.name));
  vm.add_text("name", spec.display_name);
  vm.add("host", json_quoted(snapshot.hosts[entry.host].spec.name));
  vm.add("state", word_json(spec.state, kVmStates, kVmStateWords));
  vm = size_members(spec.size, std::move(vm));
  vm.add_known("cpu_used", entry.cpu_used, cpus_json);
  vm.add_known("memory_used_gib", entry.memory_used, gib_json);
  vm.add_known("dirty_mib_per_s", spec.profile().dirty_mib_per_s, number_json);
  vm.add_known("working_set_gib", spec.profile().working_set, gib_json);
  vm.add_text("tenant", entry.tenant);
  vm.add_known("created", entry.created, time_json);
  vm.add_unusual("last_moved", spec.last_moved, -kNever, time_json);
  vm.add_texts("labels", entry.labels);
  vm.add_flag("reserved", spec.reserved);
  vm.add_flag("unconfirmed", entry.unconfirmed);
  vm.add_flag("moving", entry.moving);
  if (spec.automation != Automation::kAuto)
    vm.add("automation", word_json(spec.automation, kAutomations, kAutomationWords));
  if (!spec.migratable) vm.add("migratable", "false");
  if (spec.needs) add_needs(vm, *spec.needs, entry.host);
  return vm.on_one_line();
}

}  // namespace

std::string rule_json(const Rule& entry, const Snapshot& snapshot) {
  Members rule;
  rule.add("id", json_quoted(entry.name));
  rule.add("type", word_json(entry.type, kRuleTypes, kRuleTypeWords));
  rule.add("vms", list_of(entry.vms, [&](VmId vm) { return json_quoted(snapshot.vms[vm].spec.name); }));
  if (entry.type == RuleType::kOnHosts) {
    rule.add("hosts",
             list_of(entry.hosts, [&](HostId host) { return json_quoted(snapshot.hosts[host].spec.name); }));
  } else if (entry.level != RuleLevel::kHost) {
    rule.add("level", word_json(entry.level, kRuleLevels, kRuleLevelWords));
  }
  if (entry.type == RuleType::kApart && entry.max != 1) rule.add("max", std::to_string(entry.max));
  rule.add_flag("soft", entry.soft);
  return rule.on_one_line();
}

std::string snapshot_json(const Snapshot& snapshot) {
  Members top;
  top.add("version", "1");
  top.add_text("cluster", snapshot.cluster);
  top.add_known("created", snapshot.created, time_json);
  top.add_unusual("memory_margin", snapshot.memory_margin, kMemoryMargin, number_json);
  top.add("hosts", lines_of(snapshot.hosts, host_json));
  top.add("vms", lines_of(snapshot.vms, [&](const SnapshotVm& vm) { return vm_json(vm, snapshot); }));
  top.add("rules", lines_of(snapshot.rules, [&](const Rule& rule) { return rule_json(rule, snapshot); }));
  return top.on_lines();
}

}  // namespace berth
