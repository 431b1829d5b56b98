#include "decide/plan/draft.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/random.h"

namespace berth {
namespace {

constexpr std::size_t kRememberedVerdicts = 64;

// Whether the changes add to the host's known CPU use, or to the most that it might use.
bool got_load(const Fleet& fleet, std::span<const Change> changes, HostId host) {
  const UseBook& use = fleet.use();
  MilliCpus least = 0;
  MilliCpus most = 0;
  for (const Change& change : changes) {
    const int sign = change.vm ? (change.to == host ? 1 : 0) - (change.from == host ? 1 : 0) : 0;
    if (sign == 0) continue;
    least += sign * use.cpu(change.vm).value_or(0);
    most += sign * use.cpu(change.vm).value_or(fleet.spec(change.vm).size.cpus);
  }
  return least > 0 || most > 0;
}

}  // namespace

Draft::Draft(Fleet& fleet, const PlanSettings& settings)
    : fleet_(fleet), settings_(settings), trial_(fleet), draining_(fleet.host_count()) {
  for (const HostId host : fleet.hosts()) {
    hot_limits_.add(std::llround(settings.hot_cpu * static_cast<double>(fleet.spec(host).size.cpus)));
    count_excess(host, +1);
  }
  for (const HostId host : settings.drain) {
    if (draining_[host]) continue;
    draining_[host] = true;
    totals_.vms_to_drain +=
        std::ranges::count_if(fleet.vms_on(host), [this](VmId vm) { return must_leave(vm); });
    if (fleet.state(host) == HostState::kOn) set_state(host, HostState::kMaintenance);
  }
  start_ = mark();
}

bool Draft::movable(VmId vm) const {
  if (!kept_room_.empty() && is_pinned(fleet_, vm)) return false;
  return free_to_move(fleet_, vm) && must_leave(vm) && (!cooling(vm) || draining(fleet_.host_of(vm)));
}

std::vector<HostId> Draft::sleepers() const {
  std::vector<HostId> hosts;
  for (const HostId host : fleet_.hosts()) {
    if (can_wake(host)) hosts.push_back(host);
  }
  std::ranges::stable_sort(hosts, std::greater(),
                           [this](HostId host) { return fleet_.capacity(host).memory; });
  return hosts;
}

bool Draft::may_sleep(HostId host) const {
  if (!kept_room_.empty() && kept_room_[host] != Resources{}) return false;
  return fleet_.state(host) == HostState::kOn && !fleet_.spec(host).keep_on;
}

Misfit Draft::step_misfit(VmId vm, HostId host) const {
  const Misfit reason = misfit(fleet_, vm, host);
  const HostId from = fleet_.host_of(vm);
  const bool left_to_platform = reason == Misfit::kTopologyUnknown && from && draining(from);
  if (reason != Misfit::kNone && !left_to_platform) return reason;
  if (refused(vm, host)) return Misfit::kRule;
  if (!leaves_kept_room(host, fleet_.spec(vm).held())) return Misfit::kMemory;
  // A slow VM is better than a crashed one.
  if (from && fleet_.failing(from)) return Misfit::kNone;
  // A host may run hot while a VM is parked on it, but not out of CPU.
  const MilliCpus use = fleet_.use().cpu(vm).value_or(0);
  const MilliCpus limit = std::max(fleet_.spec(host).size.cpus, hot_limit(host));
  return use > 0 && fleet_.use().least_cpu(host) + use > limit ? Misfit::kHot : Misfit::kNone;
}

Misfit Draft::heat_misfit(VmId vm, HostId host, Caution caution) const {
  const UseBook& use = fleet_.use();
  const std::optional<MilliCpus> own = use.cpu(vm);
  if (!use.knows_any_cpu() || own == 0) return Misfit::kNone;
  if (use.least_cpu(host) + own.value_or(0) > hot_limit(host)) return Misfit::kHot;
  const bool might = use.most_cpu(host) + own.value_or(fleet_.spec(vm).size.cpus) > hot_limit(host);
  return might && caution == Caution::kWorstUse ? Misfit::kUseUnknown : Misfit::kNone;
}

Misfit Draft::obstacle(VmId vm, HostId host, Caution caution) const {
  const Misfit reason = step_misfit(vm, host);
  return reason != Misfit::kNone ? reason : heat_misfit(vm, host, caution);
}

void Draft::move(VmId vm, HostId to) {
  const HostId from = fleet_.host_of(vm);
  const RuleBook& rules = fleet_.rules();
  for (const RuleId rule : rules.of(vm)) {
    if (rules[rule].is_hard(RuleType::kTogether))
      group_changes_.push_back({mark(), rule, rules.breach(rule)});
  }
  earlier_totals_.push_back(totals_);
  if (draining(from) && must_leave(vm)) --totals_.vms_to_drain;
  for (const HostId host : {from, to}) count_excess(host, -1);
  totals_.fingerprint ^= mix(mix(1, vm.index()), from.index()) ^ mix(mix(1, vm.index()), to.index());
  trial_.move(vm, to);
  for (const HostId host : {from, to}) count_excess(host, +1);
  ++moves_;
}

void Draft::set_state(HostId host, HostState state) {
  earlier_totals_.push_back(totals_);
  count_excess(host, -1);
  for (const HostState either : {fleet_.state(host), state})
    totals_.fingerprint ^= mix(mix(2, host.index()), static_cast<std::uint64_t>(either));
  trial_.set_state(host, state);
  count_excess(host, +1);
}

bool Draft::try_step(const Change& change) {
  if (!change.vm) {
    if (!(change.becomes == HostState::kOn ? can_wake(change.to) : can_sleep(change.to))) return false;
    set_state(change.to, change.becomes);
    return true;
  }
  if (moves_left() == 0 || !movable(change.vm) || fleet_.host_of(change.vm) == change.to) return false;
  if (step_misfit(change.vm, change.to) != Misfit::kNone) return false;
  move(change.vm, change.to);
  return true;
}

void Draft::redo(std::span<const Change> changes) {
  for (const Change& change : changes)
    change.vm ? move(change.vm, change.to) : set_state(change.to, change.becomes);
}

void Draft::undo_to(Mark mark) {
  if (mark >= this->mark()) return;
  moves_ -= std::ranges::count_if(changes(mark), &Change::is_move);
  trial_.undo_to(mark);
  totals_ = earlier_totals_[mark];
  earlier_totals_.resize(mark);
  while (!group_changes_.empty() && group_changes_.back().mark >= mark) group_changes_.pop_back();
}

void Draft::replace_since(Mark mark, std::span<const Change> changes) {
  undo_to(mark);
  redo(changes);
}

bool Draft::harmless_since(Mark mark, Caution caution) const {
  std::map<RuleId, std::int64_t> breaches_before;
  for (auto change = group_changes_.rbegin(); change != group_changes_.rend() && change->mark >= mark;
       ++change) {
    breaches_before[change->rule] = change->breach_before;
  }
  for (const auto& [rule, before] : breaches_before) {
    if (fleet_.rules().breach(rule) > before) return false;
  }

  const UseBook& use = fleet_.use();
  const auto too_hot = [&](HostId host) {
    return (caution == Caution::kWorstUse ? use.most_cpu(host) : use.least_cpu(host)) > hot_limit(host);
  };
  return !use.knows_any_cpu() || std::ranges::none_of(changes(mark), [&](const Change& change) {
    return too_hot(change.to) && got_load(fleet_, changes(mark), change.to);
  });
}

const FailoverVerdict& Draft::failover() {
  if (const auto known = verdicts_.find(totals_.fingerprint); known != verdicts_.end()) return known->second;
  if (verdicts_.size() == kRememberedVerdicts) verdicts_.clear();
  const std::size_t wanted = settings_.spare_hosts;
  return verdicts_[totals_.fingerprint] = wanted == 0 ? FailoverVerdict() : Failover(fleet_).judge(wanted);
}

MilliCpus Draft::cpu_excess(HostId host) const {
  return is_up(fleet_.state(host)) ? std::max<MilliCpus>(fleet_.use().least_cpu(host) - hot_limit(host), 0)
                                   : 0;
}

Mebibytes Draft::memory_excess(HostId host) const {
  if (!is_up(fleet_.state(host))) return 0;
  return std::max<Mebibytes>(-fleet_.free(host).memory, 0) + fleet_.use().memory_excess(host);
}

void Draft::count_excess(HostId host, int sign) {
  totals_.cpu_excess += sign * cpu_excess(host);
  totals_.memory_excess += sign * memory_excess(host);
}

}  // namespace berth
