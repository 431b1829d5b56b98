#include "decide/plan/evictions.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "decide/plan/move_price.h"

namespace berth {
namespace {

constexpr std::size_t kMaxHosts = 12;
constexpr std::size_t kMaxSufficientVms = 8;
constexpr std::size_t kMaxHelpfulVms = 5;

template <typename Item>
void append_least(std::vector<std::pair<double, Item>>& keyed, std::size_t count, std::vector<Item>& items) {
  const auto end = keyed.begin() + static_cast<std::ptrdiff_t>(std::min(count, keyed.size()));
  std::partial_sort(keyed.begin(), end, keyed.end());
  for (auto entry = keyed.begin(); entry != end; ++entry) items.push_back(entry->second);
}

double lacking(std::int64_t need, std::int64_t room) {
  return need > room ? ratio(need - room, std::max<std::int64_t>(need, 1)) : 0;
}

// The VMs whose leaving might lift the obstacle. For a rack-level rule they may be on other hosts.
std::vector<VmId> suspects(const Fleet& fleet, VmId vm, HostId host) {
  const RuleBook& rules = fleet.rules();
  const RuleId rule = rule_against(fleet, vm, host);
  if (!rule) return {fleet.vms_on(host).begin(), fleet.vms_on(host).end()};
  std::vector<VmId> rivals;
  std::ranges::copy_if(rules[rule].vms, std::back_inserter(rivals), [&](VmId member) {
    return fleet.host_of(member) && rules.domain(rule, fleet.host_of(member)) == rules.domain(rule, host);
  });
  return rivals;
}

}  // namespace

double shortfall(const Draft& draft, VmId vm, HostId host) {
  const Fleet& fleet = draft.fleet();
  const Resources need = fleet.spec(vm).held();
  const MilliCpus use = fleet.use().cpu(vm).value_or(0);
  return lacking(need.cpus, fleet.free(host).cpus) + lacking(need.memory, fleet.free(host).memory) +
         (use > 0 ? lacking(use, draft.hot_limit(host) - fleet.use().least_cpu(host)) : 0);
}

std::vector<HostId> hosts_worth_clearing(const Draft& draft, VmId vm, const HostFilter& allowed,
                                         Caution caution) {
  const Fleet& fleet = draft.fleet();
  std::vector<std::pair<double, HostId>> near_misses;
  for (const HostId host : fleet.hosts()) {
    if (fleet.state(host) != HostState::kOn || host == fleet.host_of(vm) || (allowed && !allowed(host)))
      continue;
    const Misfit lasting = lasting_misfit(fleet, vm, host);
    if (lasting != Misfit::kNone &&
        !(lasting == Misfit::kTopologyUnknown && draft.draining(fleet.host_of(vm))))
      continue;
    if (fleet.use().cpu(vm).value_or(0) > draft.hot_limit(host) || draft.refused(vm, host)) continue;
    if (draft.obstacle(vm, host, caution) != Misfit::kNone)
      near_misses.emplace_back(shortfall(draft, vm, host), host);
  }
  std::vector<HostId> hosts;
  append_least(near_misses, kMaxHosts, hosts);
  return hosts;
}

std::vector<VmId> vms_in_the_way(Draft& draft, VmId vm, HostId host, Caution caution, bool several,
                                 const std::function<bool(VmId)>& available) {
  Fleet& fleet = draft.fleet();
  std::vector<std::pair<double, VmId>> sufficient;
  std::vector<std::pair<double, VmId>> helpful;
  for (const VmId other : suspects(fleet, vm, host)) {
    if (!available(other)) continue;
    const auto memory = static_cast<double>(fleet.spec(other).size.memory);
    const auto price = static_cast<double>(move_price(draft, other));
    Trial without(fleet);
    without.move(other, {});
    if (draft.obstacle(vm, host, caution) == Misfit::kNone) {
      sufficient.emplace_back(price, other);
    } else if (several) {
      // The larger goes first where the shortfall cannot tell them apart, as for hugepages.
      helpful.emplace_back(shortfall(draft, vm, host) - memory * 1e-12, other);
    }
  }
  std::vector<VmId> vms;
  append_least(sufficient, kMaxSufficientVms, vms);
  append_least(helpful, kMaxHelpfulVms, vms);
  return vms;
}

}  // namespace berth
