// Reads the NUMA cells, hugepages, dedicated cpus and devices of a snapshot's hosts and VMs.
#include <fmt/core.h>

#include <array>
#include <utility>

#include "formats/limits.h"
#include "formats/snapshot/parts.h"
#include "formats/text.h"
#include "formats/values.h"

namespace berth {
namespace {

constexpr auto kCellKeys = std::to_array<std::string_view>({"cpus", "memory_gib"});

void refuse_excess_cpus(const JsonValue& place, MilliCpus cpus, const HostSpec& host) {
  if (cpus > host.size.cpus)
    place.fail(fmt::format("{} cpus is more than the host's {}", to_cpus(cpus), to_cpus(host.size.cpus)));
}

std::vector<Resources> read_cells(const JsonValue& list, const HostSpec& host) {
  std::vector<Resources> cells;
  Resources total;
  for (const JsonValue& entry : list.items(limits::kNumaCells)) {
    const JsonObject cell(entry, kCellKeys);
    cells.push_back({.cpus = cell.at("cpus").cpus(), .memory = cell.at("memory_gib").gib()});
    total += cells.back();
  }
  refuse_excess_cpus(list, total.cpus, host);
  if (total.memory > host.size.memory) {
    list.fail(
        fmt::format("{} GiB is more than the host's {}", to_gib(total.memory), to_gib(host.size.memory)));
  }
  return cells;
}

std::map<std::int64_t, Mebibytes> read_pools(const JsonValue& object, const HostSpec& host) {
  std::map<std::int64_t, Mebibytes> pools;
  Mebibytes total = 0;
  for (const JsonValue& pool : object.members()) {
    const std::int64_t page_kib = pool.in_place([&] { return parse_page_size(pool.key()); });
    if (!pools.emplace(page_kib, pool.gib()).second) pool.fail("this page size is given twice");
    total += pool.gib();
  }
  if (const Mebibytes room = host.size.memory - host.reserved_memory; total > room) {
    object.fail(fmt::format("{} GiB is more than the {} that the host has beyond its reserve", to_gib(total),
                            to_gib(room)));
  }
  std::erase_if(pools, [](const auto& pool) { return pool.second == 0; });
  return pools;
}

// A null count is refused, since a host's devices are known either all or not at all.
std::map<std::string, std::int64_t> read_devices(const JsonValue& object) {
  std::map<std::string, std::int64_t> devices;
  for (const JsonValue& device : object.members(limits::kTags)) {
    if (trimmed(device.key()).empty() || device.key().size() > limits::kJsonTextBytes)
      device.fail(fmt::format("a device needs a name of 1 to {} bytes", limits::kJsonTextBytes));
    if (const std::int64_t count = device.whole_number(0, limits::kDevices); count > 0)
      devices.emplace(device.key(), count);
  }
  return devices;
}

std::vector<std::size_t> read_pinned_cells(const JsonValue& list, const HostTopology& host) {
  std::vector<std::size_t> cells = read_set(list, limits::kNumaCells, [&](const JsonValue& item) {
    const auto cell = static_cast<std::size_t>(item.whole_number(0, limits::kNumaCells - 1));
    if (host.numa_cells && cell >= host.numa_cells->size()) {
      item.fail(fmt::format("there is no cell {}: its host has {}, counted from 0", cell,
                            count_text(host.numa_cells->size(), "cell")));
    }
    return cell;
  });
  if (cells.size() != list.items().size()) list.fail("names a cell twice");
  return cells;
}

}  // namespace

HostTopology read_host_topology(const JsonObject& host, const HostSpec& spec) {
  HostTopology topology;
  if (const auto cells = host.find("numa_cells")) topology.numa_cells = read_cells(*cells, spec);
  if (const auto pools = host.find("hugepages_gib")) topology.hugepages = read_pools(*pools, spec);
  if (const auto dedicated = host.find("dedicated_cpus")) {
    topology.dedicated_cpus = dedicated->cpus();
    refuse_excess_cpus(*dedicated, dedicated->cpus(), spec);
  }
  if (const auto devices = host.find("devices")) topology.devices = read_devices(*devices);
  return topology;
}

VmTopology read_vm_topology(const JsonObject& vm, HostId host, const HostTopology& host_topology) {
  VmTopology topology;
  std::vector<std::size_t> pinned;
  if (const auto cells = vm.find("pinned_cells")) pinned = read_pinned_cells(*cells, host_topology);
  topology.numa_cells = pinned.size();
  if (const auto count = vm.find("numa_cells")) {
    topology.numa_cells = count->whole_number(0, limits::kNumaCells);
    if (!pinned.empty() && pinned.size() != topology.numa_cells)
      count->fail(fmt::format("is {}, but pinned_cells lists {}", topology.numa_cells, pinned.size()));
  }
  if (!pinned.empty() && host_topology.numa_cells) {
    topology.pinned_cells = std::move(pinned);
    topology.pinned_host = host;
  }
  if (const auto page = vm.find("hugepages"))
    topology.hugepage_kib = page->in_place([size = page->label()] { return parse_page_size(size); });
  if (const auto dedicated = vm.find("dedicated_cpus")) topology.dedicated_cpus = dedicated->boolean();
  if (const auto devices = vm.find("devices")) topology.devices = read_devices(*devices);
  return topology;
}

}  // namespace berth
