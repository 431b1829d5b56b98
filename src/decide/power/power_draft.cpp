#include "decide/power/power_draft.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <ranges>
#include <utility>

#include "decide/place/admission.h"
#include "decide/plan/sequence.h"
#include "decide/power/hosts.h"

namespace berth {
namespace {

// Each policy has its own limit. Beyond it, no move may overload a host by the latest sample.
PlanSettings without_hot_limit(PlanSettings settings) {
  settings.hot_cpu = 1;
  return settings;
}

}  // namespace

PowerDraft::PowerDraft(Fleet& fleet, PlanSettings settings, MoveListener on_move)
    : draft_(fleet, without_hot_limit(std::move(settings))),
      // A group that has to share a rack is left to the planner, which can search for its hosts.
      mover_(draft_, [](VmId, const HostFilter&) { return HostId(); }),
      on_move_(std::move(on_move)),
      switches_power_(!fleet.spec(HostId(0)).watts.empty()),
      settled_(fleet.waiting().empty()),
      flow_(fleet.host_count()) {
  mover_.set_effort({.caution = Caution::kWorstUse, .amid_changes = true});
  for (const HostId host : fleet.hosts()) {
    const HostState state = fleet.state(host);
    if (state == HostState::kOff) continue;
    booting_ = booting_ || state == HostState::kBooting;
    settled_ = settled_ && fleet.vms_bound_for(host).empty();
    if (fleet.failing(host) && is_up(state)) failing_.push_back(host);
    if (state == HostState::kOn && !is_emptying(fleet, host)) open_.push_back(host);
  }
}

bool PowerDraft::movable(VmId vm) const {
  return draft_.movable(vm) && fleet().spec(vm).automation == Automation::kAuto &&
         may_give(fleet().host_of(vm));
}

// Getting off a failing host matters more than any load.
bool PowerDraft::can_take(VmId vm, HostId host) const {
  const HostId from = fleet().host_of(vm);
  if (host == from || !may_receive(host)) return false;
  return (fleet().failing(from) ? draft_.step_misfit(vm, host)
                                : draft_.obstacle(vm, host, Caution::kWorstUse)) == Misfit::kNone;
}

std::vector<VmId> PowerDraft::movable_on(HostId host) const {
  std::vector<VmId> vms;
  std::ranges::copy_if(fleet().vms_on(host), std::back_inserter(vms),
                       [this](VmId vm) { return movable(vm); });
  return vms;
}

bool PowerDraft::may_empty(HostId host) const {
  const auto vms = fleet().vms_on(host);
  const auto can_go = [this](VmId vm) { return !fleet().spec(vm).holds_room() || movable(vm); };
  return fleet().occupied(host) && draft_.may_sleep(host) && fleet().vms_bound_for(host).empty() &&
         vms.size() <= draft_.moves_left() && std::ranges::all_of(vms, can_go);
}

bool PowerDraft::move(VmId vm, HostId to) {
  if (!movable(vm) || !can_take(vm, to)) return false;
  const Draft::Mark before = mark();
  const bool fleeing = fleet().failing(fleet().host_of(vm));
  if (!mover_.move_to(vm, to, [&] { return fleeing || draft_.harmless_since(before, Caution::kKnownUse); }))
    return false;
  for (const Change& change : draft_.changes(before)) count(change.vm, change.from, change.to);
  return true;
}

void PowerDraft::count(VmId vm, HostId from, HostId to) {
  --flow_[from];
  ++flow_[to];
  on_move_(vm, from, to);
}

bool PowerDraft::clear(HostId host, const std::function<bool()>& move_one) {
  const Draft::Mark before = mark();
  while (fleet().occupied(host) && move_one()) {
  }
  if (!fleet().occupied(host)) return true;
  undo_to(before);
  return false;
}

bool PowerDraft::wake(HostId host) {
  if (!host || !switches_power_ || flow_[host] != 0) return false;
  // One that this draft has put to sleep stays so.
  if (std::ranges::find(open_, host) != open_.end()) return false;
  if (!draft_.try_step({.to = host, .becomes = HostState::kOn})) return false;
  open_.push_back(host);
  return true;
}

// A waiting VM may need the host a moment later.
bool PowerDraft::sleep(HostId host) {
  return switches_power_ && fleet().waiting().empty() &&
         draft_.try_step({.to = host, .becomes = HostState::kOff});
}

HostId PowerDraft::best_sleeper(VmId vm, const std::function<double(HostId)>& rank) const {
  std::pair best(std::numeric_limits<double>::infinity(), HostId());
  for (const HostId host : fleet().hosts()) {
    if (!draft_.can_wake(host) || flow_[host] != 0) continue;
    const std::pair ranked(rank(host), host);
    if (ranked < best && (!vm || may_place_once_up(fleet(), vm, host))) best = ranked;
  }
  return best.second;
}

bool PowerDraft::move_to_sleeper(VmId vm, const std::function<double(HostId)>& rank) {
  const Draft::Mark before = mark();
  const HostId host = best_sleeper(vm, rank);
  if (wake(host) && move(vm, host)) return true;
  undo_to(before);
  return false;
}

void PowerDraft::undo_to(Draft::Mark mark) {
  for (const Change& change : std::views::reverse(draft_.changes(mark))) {
    if (change.vm) {
      count(change.vm, change.to, change.from);
    } else if (change.becomes == HostState::kOn) {
      open_.pop_back();
    }
  }
  draft_.undo_to(mark);
  reasons_.resize(std::min(reasons_.size(), mark));
}

Plan PowerDraft::plan() {
  Plan plan = sequence_actions(fleet(), draft_.changes(), draft_.settings().migration);
  for (std::size_t index = 0; index < reasons_.size(); ++index)
    plan.actions[index].reason = std::move(reasons_[index]);
  return plan;
}

}  // namespace berth
