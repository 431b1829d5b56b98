#include "platforms/libvirt/assemble.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/phrases.h"
#include "platforms/libvirt/cpu_need.h"
#include "platforms/libvirt/storage.h"

namespace berth::libvirt {
namespace {

// A snapshot needs a size for every host. Nothing fits this one, which stands in for an unknown size.
constexpr Resources kUnknownSize{.cpus = kCpu, .memory = 1};

// One host's copy of a VM.
struct Copy {
  HostId host;
  const Survey* survey;
  const SeenDomain* seen;
};

// The lowest is where the VM counts as being. A migrating one is on its source until it runs elsewhere.
auto precedence(const Copy& copy) {
  const Phase phase = copy.seen->phase;
  return std::tuple(!is_active(phase), copy.survey->failure.has_value(), !copy.seen->leaving,
                    phase == Phase::kMigrating, copy.seen->cpu_used.value_or(0) == 0, copy.host);
}

HostTopology topology_of(const Capabilities& host) {
  if (host.cells.empty()) return {};
  HostTopology topology{.numa_cells = std::vector<Resources>(), .hugepages = host.hugepages};
  std::erase_if(*topology.hugepages, [](const auto& pool) { return pool.second == 0; });
  // Cells with only memory or only cpus cannot hold a VM, and leaving them out would renumber the rest.
  for (const auto& [number, cell] : host.cells) {
    if (cell.cpus == 0 || cell.memory == 0) return {.hugepages = topology.hugepages};
    topology.numa_cells->push_back(cell);
  }
  return topology;
}

SnapshotHost host_of(const Survey& survey, const Names& tags) {
  Resources cells;
  for (const auto& [number, cell] : survey.capabilities.cells) cells += cell;
  // The kernel's two accounts of memory can differ by a little.
  const Resources size{.cpus = std::max({survey.size.cpus, cells.cpus, kUnknownSize.cpus}),
                       .memory = std::max({survey.size.memory, cells.memory, kUnknownSize.memory})};
  return {.spec = {.name = survey.id,
                   .size = size,
                   .tags = {tags.begin(), tags.end()},
                   .topology = topology_of(survey.capabilities)},
          .state = survey.failure ? HostState::kFailed : HostState::kOn,
          .memory_used = survey.failure ? std::nullopt : survey.memory_used};
}

VmTopology topology_of(const Copy& copy) {
  constexpr std::int64_t kUsualHugepageKib = 2048;
  const Domain& domain = copy.seen->domain;
  VmTopology topology{.numa_cells = domain.memory_cells.size()};
  if (domain.hugepage_kib)
    topology.hugepage_kib = *domain.hugepage_kib > 0 ? *domain.hugepage_kib : kUsualHugepageKib;
  const auto& cells = copy.survey->capabilities.cells;
  const auto is_known = [&cells](std::int64_t cell) { return cells.contains(cell); };
  if (domain.memory_cells.empty() || !topology_of(copy.survey->capabilities).numa_cells ||
      !std::ranges::all_of(domain.memory_cells, is_known)) {
    return topology;
  }
  topology.pinned_host = copy.host;
  for (const std::int64_t cell : domain.memory_cells)
    topology.pinned_cells.push_back(std::distance(cells.begin(), cells.find(cell)));
  return topology;
}

std::string obstacle_of(const SeenDomain& seen, const StorageNeed& storage) {
  if (!seen.domain.tie.empty()) return seen.domain.tie;
  if (!storage.obstacle.empty()) return storage.obstacle;
  if (seen.has_snapshots) return "has snapshots, which libvirt does not migrate";
  return seen.has_saved_memory ? "has its memory saved on its host" : "";
}

class Assembly {
 public:
  Assembly(std::span<const Survey> surveys, const Settings& settings, std::vector<std::string>& warnings)
      : surveys_(surveys), settings_(settings), warnings_(warnings) {}

  Snapshot finish() {
    std::map<std::string, std::vector<Copy>> copies;  // By UUID.
    std::map<std::string, Names> owners;              // Of each name.
    for (std::size_t index = 0; index < surveys_.size(); ++index) {
      for (const SeenDomain& seen : surveys_[index].domains) {
        copies[seen.domain.uuid].push_back({HostId(index), &surveys_[index], &seen});
        owners[seen.domain.name].insert(seen.domain.uuid);
      }
    }
    Snapshot snapshot;
    for (auto& [uuid, found] : copies) {
      std::ranges::sort(found, {}, precedence);
      const std::string& name = found.front().seen->domain.name;
      SnapshotVm vm = vm_of(found, owners[name].size() == 1 ? name : uuid);
      if (vm.spec.name != name) vm.spec.display_name = name;
      snapshot.vms.add(std::move(vm));
    }
    std::ranges::sort(snapshot.vms, {}, [](const SnapshotVm& vm) { return vm.spec.name; });
    for (const Survey& survey : surveys_) snapshot.hosts.add(host_of(survey, tags_of(survey)));
    return snapshot;
  }

 private:
  HostStorage storage_of(const Survey& survey) const { return {survey.pools, settings_.shared_paths}; }

  // Of networks, machine types and CPUs, only those that some VM asks for.
  Names tags_of(const Survey& survey) const {
    if (survey.size == Resources{}) return {};
    Names tags = storage_of(survey).tags();
    for (const std::string& network : survey.networks) {
      if (required_.contains(network) || network.starts_with("network:")) tags.insert(network);
    }
    for (const std::string& machine : survey.capabilities.machines) {
      if (required_.contains("machine:" + machine)) tags.insert("machine:" + machine);
    }
    for (const auto& [tag, need] : cpu_needs_) {
      if (need.met_by(survey)) tags.insert(tag);
    }
    return tags;
  }

  VmNeeds needs_of(const Copy& copy) {
    const SeenDomain& seen = *copy.seen;
    StorageNeed storage = storage_need(seen.domain, storage_of(*copy.survey), is_active(seen.phase));
    Names tags = seen.domain.networks;
    tags.merge(storage.tags);
    if (copy.survey->capabilities.machines.contains(seen.domain.machine))
      tags.insert("machine:" + seen.domain.machine);
    if (const auto need = cpu_need(seen, *copy.survey)) {
      tags.insert(need->tag());
      cpu_needs_.emplace(need->tag(), *need);
    }
    required_.insert(tags.begin(), tags.end());
    return {.tags = {tags.begin(), tags.end()},
            .topology = topology_of(copy),
            .obstacle = obstacle_of(seen, storage)};
  }

  // Empty unless it is unclear which copy is the VM.
  static std::string rivalry(const std::vector<Copy>& copies) {
    const bool active = is_active(copies.front().seen->phase);
    std::vector<std::string> hosts;
    for (const Copy& copy : copies) {
      if (!copy.survey->failure && is_active(copy.seen->phase) == active) hosts.push_back(copy.survey->id);
    }
    if (hosts.size() < 2) return {};
    std::ranges::sort(hosts);
    return fmt::format("is {} on {}", active ? "active at once" : "defined", list_text(hosts));
  }

  SnapshotVm vm_of(const std::vector<Copy>& copies, const std::string& id) {
    const Copy& copy = copies.front();
    const SeenDomain& seen = *copy.seen;
    SnapshotVm vm{
        .spec = {.name = id, .size = seen.domain.size}, .host = copy.host, .labels = seen.domain.labels};
    if (!is_active(seen.phase)) vm.spec.state = VmState::kStopped;
    if (seen.phase == Phase::kPaused) vm.spec.state = VmState::kPaused;
    vm.moving = std::ranges::any_of(copies, [](const Copy& one) {
      return !one.survey->failure && (one.seen->leaving || is_in_transit(one.seen->phase));
    });

    VmNeeds needs = needs_of(copy);
    if (const std::string rivals = rivalry(copies); !vm.moving && !rivals.empty()) {
      needs.obstacle = rivals;
      if (vm.spec.active()) warnings_.push_back(fmt::format("{} {}, which can ruin its disks", id, rivals));
    }
    vm.spec.migratable = needs.obstacle.empty();
    vm.spec.needs = std::make_shared<const VmNeeds>(std::move(needs));
    if (copy.survey->failure) return vm;

    // QEMU's own threads count too, but they are not the guest's demand.
    if (seen.cpu_used) vm.cpu_used = std::min(*seen.cpu_used, seen.domain.size.cpus);
    vm.memory_used = seen.resident;
    if (seen.dirty_mib_per_s)
      vm.spec.given_profile =
          std::make_shared<const VmProfile>(VmProfile{.dirty_mib_per_s = seen.dirty_mib_per_s});
    return vm;
  }

  std::span<const Survey> surveys_;
  const Settings& settings_;
  std::vector<std::string>& warnings_;
  Names required_;
  std::map<std::string, CpuNeed> cpu_needs_;  // By tag.
};

}  // namespace

Snapshot assemble(std::span<const Survey> surveys, const Settings& settings,
                  std::vector<std::string>& warnings) {
  for (const Survey& survey : surveys) {
    if (!survey.failure) {
      warnings.insert(warnings.end(), survey.warnings.begin(), survey.warnings.end());
      continue;
    }
    warnings.push_back(fmt::format("{}; {} counts as failed, and its VMs are {}", survey.failure->what(),
                                   survey.id,
                                   survey.size == Resources{} ? "unknown" : "shown as they last were"));
  }
  return Assembly(surveys, settings, warnings).finish();
}

}  // namespace berth::libvirt
