// An exported trace's VMs, where they were, and their rules.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "app/export/parts.h"
#include "formats/text.h"
#include "formats/trace/trait_builder.h"

namespace berth {
namespace {

using HostsByName = std::map<std::string_view, HostId>;

// A VM's later stints are "db1#2", "db1#3" and so on.
class RowNames {
 public:
  explicit RowNames(std::span<const Stint> stints) {
    for (const Stint& stint : stints) ids_.insert(stint.spec.name);
  }

  std::string next_for(const std::string& id) {
    int& count = counts_[id];
    // cpu.csv has a column of that name already.
    if (++count == 1 && column_key(id) != "time") return id;
    while (ids_.contains(fmt::format("{}#{}", id, count))) ++count;
    return fmt::format("{}#{}", id, count);
  }

 private:
  std::set<std::string> ids_;
  std::map<std::string, int> counts_;
};

std::vector<Placement> placements_of(const Stint& stint, std::uint32_t row, const Period& life,
                                     const HostsByName& hosts) {
  std::vector<Placement> placements;
  for (auto fix = stint.fixes.begin(); fix != stint.fixes.end(); ++fix) {
    const Millis next = fix + 1 == stint.fixes.end() ? kNever : (fix + 1)->time;
    const auto host = hosts.find(fix->host);
    if (host == hosts.end() || next < life.begin || (next == life.begin && fix->time < next)) continue;
    if (fix->time > life.finish && !placements.empty()) break;
    const Period known = Period{fix->time, std::min(fix->known_until, next)}.within(life);
    if (!placements.empty() && placements.back().host == host->second &&
        placements.back().end == known.begin) {
      placements.back().end = known.finish;
    } else {
      placements.push_back({row, known.begin, known.finish, host->second});
    }
  }
  return placements;
}

void export_rules(const Snapshot& snapshot, std::span<const Stint> stints, Trace& trace) {
  IdVector<VmId, std::vector<VmId>> rows(snapshot.vms.size());
  for (std::size_t row = 0; row < stints.size(); ++row) {
    if (stints[row].present) rows[stints[row].present].emplace_back(row);
  }
  for (Rule rule : snapshot.rules) {
    for (const VmId member : std::exchange(rule.vms, {}))
      rule.vms.insert(rule.vms.end(), rows[member].begin(), rows[member].end());
    std::ranges::sort(rule.vms);
    if (!rule.vms.empty()) trace.rules.push_back(std::move(rule));
  }
  if (!trace.rules.empty() && std::ranges::any_of(stints, [](const Stint& stint) { return !stint.present; }))
    trace.caveats.emplace_back("The rules are today's, so VMs that are no longer listed belong to none.");
}

// A row that begins within the trace is a request, which a policy may put anywhere. An unmovable VM
// would thus change hosts at each restart or resize. One that was moved by hand may use each host it had.
void pin_unmovable_rows(std::span<const Stint> stints, Trace& trace) {
  std::map<std::uint32_t, std::set<HostId>> hosts_of_row;
  for (const Placement& placement : trace.placements) {
    const TraceVm& vm = trace.vms[placement.vm];
    const bool movable = vm.spec.migratable && vm.spec.automation == Automation::kAuto;
    if (!movable && vm.start && !stints[placement.vm].whole_life)
      hosts_of_row[placement.vm].insert(placement.host);
  }
  std::map<std::set<HostId>, std::vector<VmId>> rows_on;
  for (const auto& [row, hosts] : hosts_of_row) rows_on[hosts].emplace_back(row);
  std::set<std::string> taken;
  for (const Rule& rule : trace.rules) taken.insert(rule.name);
  for (auto& [hosts, rows] : rows_on) {
    const std::string wanted = "unmovable-on-" + trace.hosts[*hosts.begin()].name;
    std::string name = wanted;
    for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", wanted, number);
    trace.rules.push_back({.name = std::move(name),
                           .type = RuleType::kOnHosts,
                           .vms = std::move(rows),
                           .hosts = {hosts.begin(), hosts.end()}});
  }
}

void add_obscured_caveat(const Snapshot& snapshot, std::span<const Stint> stints, Trace& trace) {
  const auto count = std::ranges::count_if(stints, [&snapshot](const Stint& stint) {
    return stint.present && stint.life.finish == kNever && !stint.spec.migratable &&
           stint.spec.automation == Automation::kAuto &&
           is_in_passing_state(snapshot.vms[stint.present], snapshot);
  });
  if (count == 0) return;
  trace.caveats.push_back(fmt::format(
      "A lock, a task or a silent host hides whether {} can move. Such a VM was unmovable before, or was "
      "never seen otherwise, so no policy moves it.",
      count_text(count, "VM")));
}

bool needs_topology(const Stint& stint) {
  if (!stint.spec.needs) return false;
  const VmTopology& needs = stint.spec.needs->topology;
  return needs.numa_cells > 0 || needs.hugepage_kib > 0 || needs.dedicated_cpus || !needs.devices.empty();
}

}  // namespace

void export_vms(const Snapshot& snapshot, std::span<const Stint> stints, Trace& trace) {
  HostsByName hosts;
  for (const HostId host : trace.hosts.ids()) hosts[trace.hosts[host].name] = host;
  RowNames names(stints);
  TraitBuilder tenants("tenant");
  for (const Stint& stint : stints) {
    const auto row = static_cast<std::uint32_t>(trace.vms.size());
    const std::vector<Placement> placements =
        placements_of(stint, row, stint.life.within(period_of(trace)), hosts);
    trace.placements.insert(trace.placements.end(), placements.begin(), placements.end());
    TraceVm& vm = trace.vms.emplace_back(TraceVm{.spec = stint.spec});
    vm.spec.name = names.next_for(stint.spec.name);
    if (stint.life.begin > trace.begin) {
      vm.start = stint.life.begin;
    } else if (!placements.empty()) {
      vm.host = placements.front().host;
    }
    if (stint.life.finish <= trace.finish) vm.end = stint.life.finish;
    tenants.add(stint.tenant);
  }
  if (TraitColumn column = std::move(tenants).finish(); !column.values.empty())
    trace.traits.push_back(std::move(column));
  export_rules(snapshot, stints, trace);
  pin_unmovable_rows(stints, trace);
  add_obscured_caveat(snapshot, stints, trace);
  if (const auto count = std::ranges::count_if(stints, needs_topology); count > 0) {
    trace.caveats.push_back(
        fmt::format("Traces have no NUMA cells, hugepages, dedicated cpus or devices, so policies ignore "
                    "those needs of {}.",
                    count_text(count, "VM")));
  }
}

}  // namespace berth
