#include "check/plan_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

#include "check/action_check.h"
#include "fleet/trial.h"

namespace berth {
namespace {

using Fault = std::optional<std::string>;

// Counted afresh, so that a slip in the fleet's running tallies cannot hide a broken rule.
std::int64_t vms_out_of_place(const Fleet& fleet, const Rule& rule) {
  std::map<std::string_view, std::int64_t> crowds;
  std::int64_t placed = 0;
  std::int64_t unlisted = 0;
  for (const VmId vm : rule.vms) {
    const HostId host = fleet.host_of(vm);
    if (!host) continue;
    ++placed;
    ++crowds[rule.level == RuleLevel::kRack ? fleet.spec(host).rack : fleet.spec(host).name];
    if (!std::ranges::binary_search(rule.hosts, host)) ++unlisted;
  }
  std::int64_t excess = 0;
  std::int64_t largest = 0;
  for (const auto& [domain, members] : crowds) {
    excess += std::max<std::int64_t>(members - rule.max, 0);
    largest = std::max(largest, members);
  }
  if (rule.type == RuleType::kOnHosts) return unlisted;
  return rule.type == RuleType::kApart ? excess : placed - largest;
}

// Summed afresh, for the same reason.
bool overfull(const Fleet& fleet, HostId host) {
  Resources held;
  for (const VmId vm : fleet.vms_on(host)) held += fleet.spec(vm).held();
  return !fleet.spec(host).allocatable().covers(held);
}

class Checker {
 public:
  explicit Checker(Fleet& fleet)
      : fleet_(fleet), trial_(fleet), loads_(fleet.host_count()), prerequisites_(fleet.host_count()) {}

  Fault take(const Action& action, std::size_t index) {
    if (action.reason.empty()) return "it has no reason";
    if (Fault fault = action_fault(fleet_, action)) return fault;
    if (Fault fault = order_fault(action, index)) return fault;
    if (action.type != ActionType::kMigrate) {
      const HostState on_or_off = action.type == ActionType::kPowerOn ? HostState::kOn : HostState::kOff;
      trial_.set_state(action.host, action.type == ActionType::kClose ? HostState::kMaintenance : on_or_off);
      prerequisites_[action.host] = {index};
      return std::nullopt;
    }
    for (const RuleId rule : fleet_.rules().of(action.vm)) {
      if (!fleet_.rules()[rule].soft && !breaches_.contains(rule))
        breaches_[rule] = vms_out_of_place(fleet_, fleet_.rules()[rule]);
    }
    for (const HostId host : {action.from, action.host})
      loads_[host] = loads_[host].value_or(fleet_.use().least_cpu(host));
    if (fleet_.failing(action.from)) loads_[action.host] = std::numeric_limits<MilliCpus>::max();
    trial_.move(action.vm, action.host);
    prerequisites_[action.from].push_back(index);
    last_moves_[action.vm] = index;
    for (const RuleId rule : fleet_.rules().of(action.vm)) {
      if (fleet_.rules()[rule].is_hard(RuleType::kApart)) last_in_rule_[rule] = index;
    }
    if (overfull(fleet_, action.host)) return fmt::format("it overfills {}", fleet_.spec(action.host).name);
    return std::nullopt;
  }

  Fault end_fault(double hot_cpu) const {
    for (const auto& [rule, before] : breaches_) {
      if (vms_out_of_place(fleet_, fleet_.rules()[rule]) > before)
        return fmt::format("it breaks {}", fleet_.rules()[rule].name);
    }
    for (const HostId host : fleet_.hosts()) {
      const std::optional<MilliCpus> before = loads_[host];
      if (!before) continue;
      const MilliCpus limit = std::llround(hot_cpu * static_cast<double>(fleet_.spec(host).size.cpus));
      if (fleet_.use().least_cpu(host) > std::max(*before, limit))
        return fmt::format("it makes {} hot", fleet_.spec(host).name);
    }
    return std::nullopt;
  }

 private:
  Fault order_fault(const Action& action, std::size_t index) {
    if (std::ranges::any_of(action.after, [index](std::size_t earlier) { return earlier >= index; })) {
      return "it waits for an action that is not before it";
    }
    std::vector<std::size_t> needed = prerequisites_[action.host];
    if (const auto last = last_moves_.find(action.vm); last != last_moves_.end())
      needed.push_back(last->second);
    for (const RuleId rule : fleet_.rules().of(action.vm)) {
      if (const auto last = last_in_rule_.find(rule); last != last_in_rule_.end())
        needed.push_back(last->second);
    }
    for (const std::size_t earlier : needed) {
      if (std::ranges::count(action.after, earlier) == 0)
        return fmt::format("it does not wait for action {}", earlier + 1);
    }
    return std::nullopt;
  }

  const Fleet& fleet_;
  Trial trial_;
  std::map<RuleId, std::int64_t> breaches_;  // Before the plan, as are the loads.
  IdVector<HostId, std::optional<MilliCpus>> loads_;
  // Its last change of state, and departures since.
  IdVector<HostId, std::vector<std::size_t>> prerequisites_;
  std::map<VmId, std::size_t> last_moves_;
  std::map<RuleId, std::size_t> last_in_rule_;
};

}  // namespace

std::optional<std::string> plan_fault(Fleet& fleet, const Plan& plan, double hot_cpu) {
  if (plan.actions.empty()) return std::nullopt;
  Checker checker(fleet);
  for (std::size_t index = 0; index < plan.actions.size(); ++index) {
    if (const Fault fault = checker.take(plan.actions[index], index))
      return fmt::format("action {}: {}", index + 1, *fault);
  }
  return checker.end_fault(hot_cpu);
}

}  // namespace berth
