#include "decide/plan/pack.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "decide/plan/costs.h"
#include "decide/rebalance/empty_hosts.h"

namespace berth {
namespace {

class Packer {
 public:
  Packer(Mover& mover, const Then& keep) : draft_(mover.draft()), keep_(keep), evacuation_(mover) {
    mover.set_effort({.caution = Caution::kWorstUse, .targets = 1});
  }

  bool try_power_off(HostId host, const HostFilter& targets) {
    if (!draft_.may_sleep(host)) return false;
    const Cost before = quick_cost(draft_);
    return evacuation_.try_clear(host, largest_first(draft_.fleet(), host), targets, [&] {
      return quick_cost(draft_) <= before && draft_.try_step({.to = host, .becomes = HostState::kOff}) &&
             keep_();
    });
  }

 private:
  Draft& draft_;
  const Then& keep_;
  Evacuation evacuation_;
};

}  // namespace

void pack_cheapest_first(Mover& mover, const Then& keep) {
  Packer packer(mover, keep);
  for (const HostId host : cheapest_to_empty(mover.draft())) packer.try_power_off(host, {});
}

void pack_onto_largest(Mover& mover, const Then& keep) {
  const Draft& draft = mover.draft();
  const Fleet& fleet = draft.fleet();
  std::vector<HostId> leavers = cheapest_to_empty(draft);
  std::erase_if(leavers, [&](HostId host) { return !draft.may_sleep(host); });
  std::ranges::stable_sort(leavers, {}, [&](HostId host) {
    return std::tuple(fleet.capacity(host).memory, fleet.capacity(host).cpus);
  });

  // The hosts that would be left if VMs could be cut to fit.
  Resources free;
  Resources largest;
  IdVector<HostId, bool> stays(fleet.host_count());
  for (const HostId host : fleet.hosts()) {
    if (fleet.state(host) != HostState::kOn) continue;
    stays[host] = true;
    free += fleet.free(host);
    if (fleet.capacity(host).memory > largest.memory) largest = fleet.capacity(host);
  }
  for (std::size_t spare = 0; spare < std::min(draft.settings().spare_hosts, fleet.host_count()); ++spare)
    free -= largest;
  for (const HostId host : leavers) {
    if (!free.covers(fleet.capacity(host))) continue;
    free -= fleet.capacity(host);
    stays[host] = false;
  }

  Packer packer(mover, keep);
  for (const HostId host : leavers) {
    if (!packer.try_power_off(host, [&](HostId target) -> bool { return stays[target]; })) stays[host] = true;
  }
}

}  // namespace berth
