#include "decide/rebalance/empty_hosts.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "fleet/fit.h"

namespace berth {

Plan empty_cheapest_hosts(Fleet& fleet, std::size_t max_moves, const TargetChooser& choose) {
  if (max_moves == 0) return {};
  std::vector<std::pair<std::size_t, HostId>> sources;
  for (const HostId host : fleet.hosts()) {
    const auto vms = fleet.vms_on(host);
    if (vms.empty() || vms.size() > max_moves) continue;
    if (std::ranges::all_of(vms, [&](VmId vm) { return free_to_move(fleet, vm); }))
      sources.emplace_back(vms.size(), host);
  }
  std::ranges::sort(sources);

  Evacuation evacuation(fleet, max_moves);
  for (const auto& [count, host] : sources) {
    if (count > evacuation.moves_left()) break;
    // The largest are the hardest to place, so they choose first.
    std::vector<VmId> vms(fleet.vms_on(host).begin(), fleet.vms_on(host).end());
    std::ranges::stable_sort(vms, std::greater(), [&](VmId vm) {
      return std::pair(fleet.spec(vm).size.cpus, fleet.spec(vm).size.memory);
    });
    evacuation.try_clear(host, vms, choose, [&, source = host] {
      return fmt::format("empties {} in {}", fleet.spec(source).name, count_text(vms.size(), "move"));
    });
  }
  return evacuation.plan();
}

}  // namespace berth
