#include "decide/plan/sequence.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "predict/migration.h"

namespace berth {
namespace {

Action action_for(const Fleet& fleet, const Change& change, const MigrationSettings& migration) {
  if (change.vm) {
    const VmSpec& vm = fleet.spec(change.vm);
    const MigrationEstimate estimate =
        estimate_migration(vm, fleet.spec(change.from), fleet.spec(change.to), migration);
    return {.vm = change.vm,
            .from = change.from,
            .host = change.to,
            .estimate_ms = estimate.total_ms,
            .downtime_ms = estimate.downtime_ms,
            .needs_approval = vm.automation == Automation::kAdvise};
  }
  if (change.becomes == HostState::kMaintenance) return {.type = ActionType::kClose, .host = change.to};
  if (change.becomes == HostState::kOff)
    return {
        .type = ActionType::kPowerOff, .host = change.to, .estimate_ms = fleet.spec(change.to).shutdown_ms()};
  return {.type = ActionType::kPowerOn, .host = change.to, .estimate_ms = fleet.spec(change.to).boot_ms};
}

// What earlier actions did that a later one may rely on.
class Precedents {
 public:
  explicit Precedents(const Fleet& fleet)
      : rules_(fleet.rules()), state_changes_(fleet.host_count()), departures_(fleet.host_count()) {}

  std::vector<std::size_t> needed_by(const Action& action) const {
    Indexes needed = departures_[action.host];
    const auto add_state_change = [&](HostId host) {
      if (const std::optional<std::size_t> index = state_changes_[host]) needed.push_back(*index);
    };
    const auto add = [&needed](const auto& map, auto key) {
      if (const auto found = map.find(key); found != map.end()) needed.push_back(found->second);
    };
    add_state_change(action.host);
    if (action.type == ActionType::kPowerOff) needed.insert(needed.end(), wakings_.begin(), wakings_.end());
    if (action.type == ActionType::kMigrate) {
      add_state_change(action.from);
      add(last_move_, action.vm);
      for (const RuleId rule : rules_.of(action.vm)) add(last_in_rule_, rule);
    }
    std::ranges::sort(needed);
    needed.erase(std::ranges::unique(needed).begin(), needed.end());
    return needed;
  }

  void add(const Action& action, std::size_t index) {
    if (action.type == ActionType::kPowerOn) wakings_.push_back(index);
    if (action.type != ActionType::kMigrate) {
      state_changes_[action.host] = index;
      return;
    }
    departures_[action.from].push_back(index);
    last_move_[action.vm] = index;
    // Whether a move keeps an apart rule depends on where the other members are at that moment.
    for (const RuleId rule : rules_.of(action.vm)) {
      if (rules_[rule].is_hard(RuleType::kApart)) last_in_rule_[rule] = index;
    }
  }

 private:
  using Indexes = std::vector<std::size_t>;

  const RuleBook& rules_;
  IdVector<HostId, std::optional<std::size_t>> state_changes_;
  IdVector<HostId, Indexes> departures_;
  std::map<VmId, std::size_t> last_move_;
  std::map<RuleId, std::size_t> last_in_rule_;
  Indexes wakings_;
};

}  // namespace

Plan sequence_actions(const Fleet& fleet, std::span<const Change> changes,
                      const MigrationSettings& migration) {
  Plan plan;
  if (changes.empty()) return plan;
  plan.actions.reserve(changes.size());
  Precedents precedents(fleet);
  for (const Change& change : changes) {
    Action action = action_for(fleet, change, migration);
    action.after = precedents.needed_by(action);
    precedents.add(action, plan.actions.size());
    plan.actions.push_back(std::move(action));
  }
  return plan;
}

Millis estimate_ms(const Fleet& fleet, const Plan& plan) {
  IdVector<HostId, Millis> busy_until(fleet.host_count());
  std::vector<Millis> ends;
  for (const Action& action : plan.actions) {
    Millis start = std::max(busy_until[action.host], action.from ? busy_until[action.from] : 0);
    for (const std::size_t earlier : action.after) start = std::max(start, ends[earlier]);
    ends.push_back(start + action.estimate_ms);
    busy_until[action.host] = ends.back();
    if (action.from) busy_until[action.from] = ends.back();
  }
  return ends.empty() ? 0 : std::ranges::max(ends);
}

}  // namespace berth
