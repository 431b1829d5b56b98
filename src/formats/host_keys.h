// What a host may have both as a column of hosts.csv and as a key in a snapshot.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace berth {

inline constexpr auto kHostKeys = std::to_array<std::string_view>({"id",
                                                                   "cpus",
                                                                   "memory_gib",
                                                                   "rack",
                                                                   "cpu_overcommit",
                                                                   "memory_overcommit",
                                                                   "reserved_memory_gib",
                                                                   "link_gbps",
                                                                   "watts",
                                                                   "boot_s",
                                                                   "shutdown_s",
                                                                   "create_s",
                                                                   "migration_overhead_s",
                                                                   "uplink_gbps",
                                                                   "availability",
                                                                   "mtbf_s",
                                                                   "cost_per_hour",
                                                                   "tags",
                                                                   "keep_on",
                                                                   "watts_estimated"});

template <typename... Keys>
constexpr auto host_keys_and(Keys... more) {
  std::array<std::string_view, kHostKeys.size() + sizeof...(more)> keys{};
  std::ranges::copy(std::array{std::string_view(more)...}, std::ranges::copy(kHostKeys, keys.begin()).out);
  return keys;
}

}  // namespace berth
