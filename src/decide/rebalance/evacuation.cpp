#include "decide/rebalance/evacuation.h"

#include <algorithm>

#include "fleet/fit.h"
#include "predict/migration_time.h"

namespace berth {

Evacuation::Evacuation(Fleet& fleet, std::size_t max_moves)
    : fleet_(fleet), max_moves_(max_moves), trial_(fleet), roles_(fleet.host_count()) {}

bool Evacuation::try_clear(HostId host, std::span<const VmId> vms, const TargetChooser& choose,
                           const std::function<std::string()>& reason) {
  if (roles_[host] != Role::kNone || !fleet_.vms_bound_for(host).empty() || vms.size() > moves_left())
    return false;
  if (!std::ranges::all_of(vms, [this](VmId vm) { return free_to_move(fleet_, vm); })) return false;

  const HostFilter allowed = [this](HostId target) {
    return fleet_.occupied(target) && roles_[target] != Role::kGives;
  };
  const std::size_t earlier = trial_.changes().size();
  for (const VmId vm : vms) {
    const HostId target = choose(vm, allowed);
    if (!target) {
      trial_.undo_to(earlier);
      return false;
    }
    trial_.move(vm, target);
  }

  roles_[host] = Role::kGives;
  const std::string why = reason();
  for (const Change& move : trial_.changes().subspan(earlier)) {
    roles_[move.to] = Role::kReceives;
    plan_.actions.push_back(
        {.type = ActionType::kMigrate,
         .vm = move.vm,
         .from = host,
         .host = move.to,
         .reason = why,
         .estimate_ms = migration_ms(fleet_.spec(move.vm), fleet_.spec(host), fleet_.spec(move.to))});
  }
  return true;
}

}  // namespace berth
