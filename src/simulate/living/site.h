#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "fleet/snapshot.h"

namespace berth {

inline constexpr std::uint64_t kFirstVmNumber = 1001;

struct SiteSettings {
  std::string host_prefix = "host";
  std::size_t hosts = 24;  // At least 6.
  Millis start = 0;
  std::uint64_t seed = 1;
  std::vector<std::string> lasting_vms;  // The names of more VMs that stay for good.
};

// Two generations of hosts in racks, and the VMs that stay for good, with rules that all hold. VMs' ids are
// numbers from kFirstVmNumber.
Snapshot lay_out_site(const SiteSettings& settings);

}  // namespace berth
