#include "decide/rebalance/evacuation.h"

#include <algorithm>
#include <utility>

#include "decide/plan/sequence.h"

namespace berth {

bool Evacuation::try_clear(HostId host, std::span<const VmId> vms, const HostFilter& allowed,
                           const Then& keep) {
  Draft& draft = mover_.draft();
  const Fleet& fleet = draft.fleet();
  if (roles_[host] != Role::kNone || !fleet.vms_bound_for(host).empty() || vms.size() > draft.moves_left())
    return false;
  if (!std::ranges::all_of(vms, [&](VmId vm) { return draft.movable(vm); })) return false;

  const Draft::Mark mark = draft.mark();
  const HostFilter open = [&](HostId target) {
    return roles_[target] != Role::kGives && (!allowed || allowed(target));
  };
  const Then at_once = [] { return true; };
  const bool cleared = std::ranges::all_of(vms, [&](VmId vm) {
    // It may have followed a member of its group already.
    return fleet.host_of(vm) != host || mover_.relocate(vm, open, at_once);
  });
  if (!cleared || !draft.harmless_since(mark, Caution::kWorstUse) || (keep && !keep())) {
    draft.undo_to(mark);
    return false;
  }
  for (const Change& change : draft.changes(mark)) roles_[change.to] = Role::kReceives;
  roles_[host] = Role::kGives;
  return true;
}

PolicyEvacuation::PolicyEvacuation(Fleet& fleet, std::size_t max_moves, TargetChooser choose)
    : draft_(fleet, {.max_moves = max_moves, .cooldown_ms = 0}),
      mover_(draft_, std::move(choose)),
      evacuation_(mover_) {}

bool PolicyEvacuation::try_clear(HostId host, std::span<const VmId> vms,
                                 const std::function<std::string()>& reason, const Then& keep,
                                 int evictions) {
  mover_.set_effort(
      {.evictions = evictions, .caution = Caution::kWorstUse, .targets = 1, .amid_changes = true});
  const HostFilter occupied = [this](HostId target) { return draft_.fleet().occupied(target); };
  if (!evacuation_.try_clear(host, vms, occupied, keep)) return false;
  reasons_.resize(draft_.mark(), reason());
  return true;
}

Plan PolicyEvacuation::plan() const {
  Plan plan = sequence_actions(draft_.fleet(), draft_.changes(), draft_.settings().migration);
  for (std::size_t index = 0; index < reasons_.size(); ++index) plan.actions[index].reason = reasons_[index];
  return plan;
}

}  // namespace berth
