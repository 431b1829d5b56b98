#include "decide/dvla/rectification.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "decide/rebalance/drain_order.h"

namespace berth {

Plan rectify(Fleet& fleet, const IdVector<VmId, Millis>& expected_exits, Millis horizon,
             std::size_t max_moves, const TargetChooser& choose) {
  if (max_moves == 0) return {};
  IdVector<HostId, MilliCpus> long_lived_cpus(fleet.host_count());
  std::vector<std::tuple<std::size_t, double, HostId>> stranded;
  for (const HostId host : fleet.hosts()) {
    std::size_t count = 0;
    for (const VmId vm : fleet.vms_on(host)) {
      if (expected_exits[vm] <= horizon) continue;
      long_lived_cpus[host] += fleet.spec(vm).size.cpus;
      ++count;
    }
    if (is_stranded(long_lived_cpus[host], fleet.capacity(host).cpus)) {
      stranded.emplace_back(count, ratio(long_lived_cpus[host], fleet.capacity(host).cpus), host);
    }
  }
  std::ranges::sort(stranded);

  const TargetChooser among_long_lived = [&](VmId vm, const HostFilter& allowed) {
    return choose(vm, [&](HostId target) { return long_lived_cpus[target] > 0 && allowed(target); });
  };
  PolicyEvacuation evacuation(fleet, max_moves, among_long_lived);
  for (const auto& [count, share, host] : stranded) {
    if (count > evacuation.draft().moves_left()) break;
    const std::vector<VmId> vms = drain_order(fleet.vms_on(host), expected_exits, horizon);
    evacuation.try_clear(host, vms, [&, source = host] {
      return fmt::format("frees {}, which is stranded by {}", fleet.spec(source).name,
                         count_text(vms.size(), "long-lived VM"));
    });
  }
  return evacuation.plan();
}

}  // namespace berth
