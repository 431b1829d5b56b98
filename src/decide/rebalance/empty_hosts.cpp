#include "decide/rebalance/empty_hosts.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

namespace berth {

std::vector<HostId> cheapest_to_empty(const Draft& draft) {
  const Fleet& fleet = draft.fleet();
  std::vector<std::pair<std::size_t, HostId>> ranked;
  for (const HostId host : fleet.hosts()) {
    std::size_t moves = 0;
    const auto can_go = [&](VmId vm) {
      return !fleet.spec(vm).holds_room() || (++moves <= draft.moves_left() && draft.movable(vm));
    };
    if (std::ranges::all_of(fleet.vms_on(host), can_go)) ranked.emplace_back(moves, host);
  }
  std::ranges::sort(ranked);
  std::vector<HostId> hosts;
  hosts.reserve(ranked.size());
  for (const auto& [moves, host] : ranked) hosts.push_back(host);
  return hosts;
}

std::vector<VmId> largest_first(const Fleet& fleet, HostId host) {
  std::vector<VmId> vms;
  std::ranges::copy_if(fleet.vms_on(host), std::back_inserter(vms),
                       [&](VmId vm) { return fleet.spec(vm).holds_room(); });
  std::ranges::stable_sort(vms, std::greater(), [&](VmId vm) {
    return std::pair(fleet.spec(vm).size.cpus, fleet.spec(vm).size.memory);
  });
  return vms;
}

Plan empty_cheapest_hosts(Fleet& fleet, std::size_t max_moves, const TargetChooser& choose) {
  if (max_moves == 0) return {};
  PolicyEvacuation evacuation(fleet, max_moves, choose);
  for (const HostId host : cheapest_to_empty(evacuation.draft())) {
    if (fleet.vms_on(host).empty() || fleet.vms_on(host).size() > evacuation.draft().moves_left()) continue;
    const std::vector<VmId> vms = largest_first(fleet, host);
    evacuation.try_clear(host, vms, [&] {
      return fmt::format("empties {} in {}", fleet.spec(host).name, count_text(vms.size(), "move"));
    });
  }
  return evacuation.plan();
}

}  // namespace berth
