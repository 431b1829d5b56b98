#include "fleet/topology_fit.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

namespace berth {
namespace {

using Vms = std::span<const VmSpec* const>;

const VmTopology& topology_of(const VmSpec& vm) {
  static const VmTopology ordinary;
  return vm.needs ? vm.needs->topology : ordinary;
}

template <typename Map>
std::int64_t amount_in(const Map& amounts, const typename Map::key_type& key) {
  const auto found = amounts.find(key);
  return found == amounts.end() ? 0 : found->second;
}

// Whether a pool of `size` covers what the VM and the others draw from it.
template <typename Draw>
bool pool_covers(std::int64_t size, const VmSpec& vm, Vms others, const Draw& draw) {
  for (const VmSpec* other : others) size -= draw(*other);
  return draw(vm) <= size;
}

bool devices_fit(const VmSpec& vm, const HostSpec& host, Vms others) {
  return !host.topology.devices || std::ranges::all_of(topology_of(vm).devices, [&](const auto& device) {
    return pool_covers(amount_in(*host.topology.devices, device.first), vm, others, [&](const VmSpec& user) {
      return amount_in(topology_of(user).devices, device.first);
    });
  });
}

// Each page size is a pool of its own, and what they leave is the pool of ordinary memory.
bool pages_fit(const VmSpec& vm, const HostSpec& host, Vms others) {
  if (!host.topology.hugepages) return true;
  const std::int64_t page = topology_of(vm).hugepage_kib;
  const Mebibytes pool = page > 0 ? amount_in(*host.topology.hugepages, page)
                                  : host.allocatable().memory - host.topology.exclusive().memory;
  return pool_covers(pool, vm, others, [page](const VmSpec& user) {
    return topology_of(user).hugepage_kib == page ? user.size.memory : 0;
  });
}

bool cpus_fit(const VmSpec& vm, const HostSpec& host, Vms others) {
  if (!host.topology.dedicated_cpus) return true;
  const bool dedicated = topology_of(vm).dedicated_cpus;
  const MilliCpus set_aside = *host.topology.dedicated_cpus;
  if (!dedicated && vm.size.cpus > host.size.cpus - set_aside) return false;
  return pool_covers(dedicated ? set_aside : host.allocatable().cpus - set_aside, vm, others,
                     [dedicated](const VmSpec& user) {
                       return topology_of(user).dedicated_cpus == dedicated ? user.size.cpus : 0;
                     });
}

// What a confined VM takes from each of its cells, in physical units.
Resources per_cell(const VmSpec& vm, const HostSpec& host) {
  const auto cells = static_cast<double>(topology_of(vm).numa_cells);
  const double overcommit = topology_of(vm).dedicated_cpus ? 1 : host.cpu_overcommit;
  return {std::llround(ratio(vm.size.cpus, cells) / overcommit), std::llround(ratio(vm.size.memory, cells))};
}

// Takes room in the emptiest cells that have enough.
bool take_cells(const VmSpec& vm, const HostSpec& host, std::vector<Resources>& free) {
  const Resources need = per_cell(vm, host);
  const std::size_t count = topology_of(vm).numa_cells;
  std::ranges::sort(free, std::greater(), [&](const Resources& cell) {
    return std::tuple(cell.covers(need), cell.memory, cell.cpus);
  });
  const bool enough = count <= free.size() && free[count - 1].covers(need);
  for (Resources& cell : std::span(free).first(std::min(count, free.size()))) cell -= need;
  return enough;
}

// Those already there keep their cells. Where these are unknown, the emptiest is the cautious
// guess, since it leaves the least room in any one cell.
bool cells_fit(const VmSpec& vm, HostId id, const HostSpec& host, Vms others) {
  if (topology_of(vm).numa_cells == 0 || !host.topology.numa_cells) return true;
  std::vector<Resources> free = *host.topology.numa_cells;
  const auto wide_enough = [&](const Resources& cell) {
    return ratio(vm.size.cpus, topology_of(vm).numa_cells) <= static_cast<double>(cell.cpus);
  };
  if (std::cmp_less(std::ranges::count_if(free, wide_enough), topology_of(vm).numa_cells)) return false;

  std::vector<const VmSpec*> unpinned;
  for (const VmSpec* other : others) {
    const VmTopology& topology = topology_of(*other);
    if (topology.pinned_host == id) {
      for (const std::size_t cell : topology.pinned_cells) free.at(cell) -= per_cell(*other, host);
    } else if (topology.numa_cells > 0) {
      unpinned.push_back(other);
    }
  }
  std::ranges::stable_sort(unpinned, std::greater(),
                           [&](const VmSpec* other) { return per_cell(*other, host).memory; });
  for (const VmSpec* other : unpinned) take_cells(*other, host, free);
  return take_cells(vm, host, free);
}

bool needs_what_is_unknown(const VmTopology& vm, const HostTopology& host) {
  return (vm.numa_cells > 0 && !host.numa_cells) || (vm.hugepage_kib > 0 && !host.hugepages) ||
         (vm.dedicated_cpus && !host.dedicated_cpus) || (!vm.devices.empty() && !host.devices);
}

}  // namespace

Misfit topology_misfit(const VmSpec& vm, HostId id, const HostSpec& host, Vms others) {
  const VmTopology& needs = topology_of(vm);
  if (!devices_fit(vm, host, others)) return Misfit::kDevices;
  if (!pages_fit(vm, host, others)) return needs.hugepage_kib > 0 ? Misfit::kHugepages : Misfit::kMemory;
  if (!cpus_fit(vm, host, others)) return needs.dedicated_cpus ? Misfit::kDedicatedCpus : Misfit::kCpus;
  if (!cells_fit(vm, id, host, others)) return Misfit::kNuma;
  return needs_what_is_unknown(needs, host.topology) ? Misfit::kTopologyUnknown : Misfit::kNone;
}

}  // namespace berth
