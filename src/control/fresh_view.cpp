#include "control/fresh_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "check/action_check.h"
#include "check/plan_check.h"
#include "decide/plan/sequence.h"
#include "fleet/failover.h"
#include "fleet/trial.h"

namespace berth {
namespace {

Change change_for(const Action& action) {
  if (action.type == ActionType::kMigrate) return {.vm = action.vm, .from = action.from, .to = action.host};
  const HostState on_or_off = action.type == ActionType::kPowerOn ? HostState::kOn : HostState::kOff;
  return {.to = action.host,
          .becomes = action.type == ActionType::kClose ? HostState::kMaintenance : on_or_off};
}

}  // namespace

FreshView::FreshView(Snapshot snapshot) : snapshot_(std::move(snapshot)), fleet_(snapshot_) {
  for (const HostId host : fleet_.hosts()) hosts_.emplace(fleet_.spec(host).name, host);
  for (const VmId vm : fleet_.vms()) vms_.emplace(fleet_.spec(vm).name, vm);
}

std::optional<HostState> FreshView::state_of(const std::string& host) const {
  const auto found = hosts_.find(host);
  return found == hosts_.end() ? std::nullopt : std::optional(snapshot_.hosts[found->second].state);
}

std::string FreshView::display_name(const std::string& vm) const {
  const auto found = vms_.find(vm);
  const std::string name = found == vms_.end() ? "" : fleet_.spec(found->second).display_name;
  return name == vm ? "" : name;
}

bool FreshView::needs_approval(const NamedAction& action) const {
  const auto vm = vms_.find(action.vm);
  return vm != vms_.end() && fleet_.spec(vm->second).automation == Automation::kAdvise;
}

bool FreshView::is_done(const NamedAction& action) const {
  if (action.type == ActionType::kClose) {
    const auto host = hosts_.find(action.host);
    return host != hosts_.end() && snapshot_.hosts[host->second].state == HostState::kMaintenance;
  }
  const auto vm = vms_.find(action.vm);
  return vm != vms_.end() && !snapshot_.vms[vm->second].moving &&
         fleet_.spec(fleet_.host_of(vm->second)).name == action.host;
}

std::set<std::string> FreshView::measured_hosts() const {
  std::set<std::string> measured;
  for (const auto& [name, host] : hosts_) {
    if (fleet_.use().knows_cpu(host)) measured.insert(name);
  }
  return measured;
}

bool FreshView::is_blind(const NamedAction& action, const std::set<std::string>& excused) const {
  Action move;
  if (action.type != ActionType::kMigrate || resolve(action, move)) return false;
  const UseBook& use = fleet_.use();
  bool any_known = false;
  MilliCpus unknown = 0;
  for (const VmId vm : fleet_.vms_on(move.host)) {
    const VmSpec& spec = fleet_.spec(vm);
    if (spec.state != VmState::kRunning || excused.contains(spec.name)) continue;
    any_known = any_known || use.cpu(vm);
    if (!use.cpu(vm)) unknown += spec.size.cpus;
  }
  const MilliCpus most = use.least_cpu(move.host) + unknown + use.cpu(move.vm).value_or(0);
  return unknown > 0 && (!any_known || most > fleet_.spec(move.host).size.cpus);
}

std::optional<std::string> FreshView::resolve(const NamedAction& named, Action& action) const {
  action = {.type = named.type,
            .reason = named.reason,
            .after = named.after,
            .platform_chooses = named.platform_chooses};
  if (!hosts_.contains(named.host)) return "the cluster has no host " + named.host;
  action.host = hosts_.at(named.host);
  if (named.type != ActionType::kMigrate) return std::nullopt;
  if (!hosts_.contains(named.from)) return "the cluster has no host " + named.from;
  if (!vms_.contains(named.vm)) return "the cluster has no VM " + named.vm;
  action.from = hosts_.at(named.from);
  action.vm = vms_.at(named.vm);
  return std::nullopt;
}

std::optional<std::string> FreshView::fault(const NamedAction& action, std::size_t spare_hosts) {
  Action resolved;
  if (auto fault = resolve(action, resolved)) return fault;
  if (resolved.vm && snapshot_.vms[resolved.vm].moving) return action.vm + " is already being moved";
  if (auto fault = action_fault(fleet_, resolved)) return fault;
  if (action.type == ActionType::kPowerOff) return spare_fault(resolved.host, spare_hosts);
  return resolved.vm ? heat_fault(resolved) : std::nullopt;
}

// A plan may warm a host on its way, so only running out of CPU refuses a step.
std::optional<std::string> FreshView::heat_fault(const Action& action) const {
  const MilliCpus use = fleet_.use().cpu(action.vm).value_or(0);
  if (use == 0 || fleet_.use().least_cpu(action.host) + use <= fleet_.spec(action.host).size.cpus)
    return std::nullopt;
  return fleet_.spec(action.host).name + " would run out of CPU";
}

std::optional<std::string> FreshView::spare_fault(HostId host, std::size_t spare_hosts) {
  for (const VmId vm : fleet_.vms()) {
    // Where somebody else's migration is bound, no snapshot says.
    if (snapshot_.vms[vm].moving && !fleet_.target_of(vm))
      return fmt::format("{} is being moved, perhaps to {}", fleet_.spec(vm).name, fleet_.spec(host).name);
  }
  const std::size_t before = Failover(fleet_).judge(spare_hosts).summary.survivable;
  Trial trial(fleet_);
  trial.set_state(host, HostState::kOff);
  if (Failover(fleet_).judge(spare_hosts).summary.survivable >= before) return std::nullopt;
  return fleet_.spec(host).name + " is now needed as room for a failure";
}

void FreshView::expect(const NamedAction& action) {
  Action resolved;
  if (resolve(action, resolved)) return;
  if (action.type == ActionType::kMigrate) {
    if (fleet_.host_of(resolved.vm) != resolved.host && !fleet_.target_of(resolved.vm))
      fleet_.apply({0, EventType::kReserve, resolved.vm, resolved.host});
  } else if (action.type != ActionType::kPowerOn && fleet_.state(resolved.host) == HostState::kOn) {
    fleet_.apply(
        {0, action.type == ActionType::kClose ? EventType::kClose : EventType::kShutdown, {}, resolved.host});
  }
}

std::optional<std::string> FreshView::check_plan(std::span<NamedAction> actions,
                                                 const MigrationSettings& copying) {
  Plan plan{.actions = std::vector<Action>(actions.size())};
  std::vector<Change> changes;
  for (std::size_t index = 0; index < actions.size(); ++index) {
    if (const auto fault = resolve(actions[index], plan.actions[index]))
      return fmt::format("action {}: {}", index + 1, *fault);
    changes.push_back(change_for(plan.actions[index]));
  }
  // The rules may have changed since, and a person may have edited the plan.
  const Plan sequenced = sequence_actions(fleet_, changes, copying);
  for (std::size_t index = 0; index < actions.size(); ++index) {
    std::vector<std::size_t>& after = actions[index].after;
    after.insert(after.end(), sequenced.actions[index].after.begin(), sequenced.actions[index].after.end());
    std::ranges::sort(after);
    after.erase(std::ranges::unique(after).begin(), after.end());
    plan.actions[index].after = after;
    if (actions[index].estimate_ms == 0) actions[index].estimate_ms = sequenced.actions[index].estimate_ms;
  }
  return plan_fault(fleet_, plan);
}

}  // namespace berth
