// Finds what is usable in a snapshot, but probably not meant.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "formats/name_index.h"
#include "formats/near_names.h"
#include "formats/snapshot/parts.h"
#include "formats/text.h"

namespace berth {
namespace {

using Names = std::vector<std::string_view>;

Names rackless_hosts_under_rack_rules(const Snapshot& snapshot) {
  Names hosts;
  if (std::ranges::count(snapshot.rules, RuleLevel::kRack, &Rule::level) == 0) return hosts;
  for (const SnapshotHost& host : snapshot.hosts) {
    if (host.spec.rack.empty()) hosts.emplace_back(host.spec.name);
  }
  return hosts;
}

template <typename Test>
Names vms_where(const Snapshot& snapshot, Test test) {
  Names vms;
  for (const SnapshotVm& vm : snapshot.vms) {
    if (test(vm)) vms.emplace_back(vm.spec.name);
  }
  return vms;
}

Names tags_of_no_host(const Snapshot& snapshot) {
  NameIndex seen;
  for (const SnapshotHost& host : snapshot.hosts) {
    for (const std::string& tag : host.spec.tags) seen.add(tag);
  }
  Names tags;
  for (const SnapshotVm& vm : snapshot.vms) {
    if (!vm.spec.needs) continue;
    for (const std::string& tag : vm.spec.needs->tags) {
      if (seen.add(tag).is_new) tags.emplace_back(tag);
    }
  }
  return tags;
}

std::string first_few(const Names& names) {
  constexpr std::size_t kFew = 3;
  std::vector<std::string> shown;
  for (const std::string_view name : std::span(names).first(std::min(names.size(), kFew)))
    shown.push_back(in_quotes(name));
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     names.size() > kFew ? fmt::format(" and {} more", names.size() - kFew) : "");
}

}  // namespace

std::vector<std::string> snapshot_oddities(const Snapshot& snapshot) {
  std::vector<std::string> oddities;
  const auto note = [&](std::string_view oddity, const Names& names) {
    if (!names.empty()) oddities.push_back(fmt::format("{}: {}", oddity, first_few(names)));
  };
  const auto on_dead_host = [&](const SnapshotVm& vm) {
    return vm.spec.active() && !is_up(snapshot.hosts[vm.host].state);
  };
  // A hypervisor's own threads take a VM a little above its size.
  const auto uses_too_much = [](const SnapshotVm& vm) { return vm.cpu_used > 2 * vm.spec.size.cpus + kCpu; };

  note("a rule is at rack level, and the hosts without a rack count as one rack",
       rackless_hosts_under_rack_rules(snapshot));
  note("VMs are listed as running on hosts that are off or failed", vms_where(snapshot, on_dead_host));
  note("VMs require tags that no host has", tags_of_no_host(snapshot));
  note("cpu_used is in cpus, not percent, yet is far above the size of these VMs",
       vms_where(snapshot, uses_too_much));
  NameIndex racks;
  for (const SnapshotHost& host : snapshot.hosts) racks.add(host.spec.rack);
  if (const auto twins = spelt_alike(racks, "racks")) oddities.push_back(*twins);
  return oddities;
}

}  // namespace berth
