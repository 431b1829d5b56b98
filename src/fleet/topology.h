// NUMA cells, hugepage pools, dedicated cpus and counted devices.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "fleet/resources.h"

namespace berth {

// For each part, absent means unknown, and empty or zero means that the host has none.
struct HostTopology {
  std::optional<std::vector<Resources>> numa_cells;
  std::optional<std::map<std::int64_t, Mebibytes>> hugepages;  // The pool of each page size, in KiB.
  std::optional<MilliCpus> dedicated_cpus;
  std::optional<std::map<std::string, std::int64_t>> devices;

  // The part of the host's cpus and memory that ordinary VMs cannot use.
  Resources exclusive() const {
    Resources total{.cpus = dedicated_cpus.value_or(0)};
    if (!hugepages) return total;
    for (const auto& [page_kib, pool] : *hugepages) total.memory += pool;
    return total;
  }
};

struct VmTopology {
  std::size_t numa_cells = 0;  // It is split evenly over this many cells. 0 lets it span the host.
  // The cells that it has on `pinned_host`, if known. Elsewhere the platform picks them.
  std::vector<std::size_t> pinned_cells;
  HostId pinned_host;
  std::int64_t hugepage_kib = 0;  // 0 for ordinary memory.
  bool dedicated_cpus = false;
  std::map<std::string, std::int64_t> devices;
};

}  // namespace berth
