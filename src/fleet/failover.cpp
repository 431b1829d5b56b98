#include "fleet/failover.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

#include "fleet/fit.h"

namespace berth {
namespace {

// The effort allowed for a second try at one failure, and for all combinations of several.
constexpr std::size_t kSearchWork = 20'000;
constexpr double kMaxRestarts = 200'000;

template <typename Key>
void sort_falling(std::vector<HostId>& hosts, const Key& key) {
  std::vector<std::pair<double, HostId>> keyed;
  keyed.reserve(hosts.size());
  for (const HostId host : hosts) keyed.emplace_back(-static_cast<double>(key(host)), host);
  std::ranges::sort(keyed);
  std::ranges::copy(std::views::values(keyed), hosts.begin());
}

double combinations(std::size_t from, std::size_t count) {
  double ways = 1;
  for (std::size_t picked = 0; picked < count; ++picked) ways *= ratio(from - picked, picked + 1);
  return ways;
}

bool has_restarted(const Fleet& fleet, VmId vm) {
  return fleet.host_of(vm) && fleet.state(fleet.host_of(vm)) != HostState::kFailed;
}

}  // namespace

Failover::Failover(Fleet& fleet) : fleet_(fleet) {
  Resources total{1, 1};
  for (const HostId host : fleet.hosts()) {
    if (is_up(fleet.state(host))) at_risk_.push_back(host);
    if (fleet.state(host) == HostState::kOn) roomiest_.push_back(host);
    total += fleet.capacity(host);
  }
  for (const RuleId rule : fleet.rules().ids()) parted_.add(fleet.rules().breach(rule) > 0);
  sort_falling(at_risk_, [&](HostId host) { return fleet.allocated(host).memory; });
  sort_falling(roomiest_, [&](HostId host) {
    return std::min(ratio(fleet.free(host).cpus, total.cpus), ratio(fleet.free(host).memory, total.memory));
  });
}

// A group restarts as one.
Failover::Restart Failover::restart_of(VmId vm) {
  Restart restart{.vm = vm, .need = fleet_.spec(vm).held(), .hosts = hosts_for(vm)};
  if (fleet_.rules().of(vm).empty()) return restart;
  for (const VmId other : with_companions(fleet_, vm)) {
    if (other == vm || !fleet_.spec(other).holds_room()) continue;
    restart.companions.push_back(other);
    restart.need += fleet_.spec(other).held();
  }
  return restart;
}

// Narrowed beforehand, since most of a large cluster may be of no use to the VM.
std::span<const HostId> Failover::hosts_for(VmId vm) {
  if (const RuleId rule = fleet_.rules().first_hard(vm, RuleType::kOnHosts))
    return fleet_.rules()[rule].hosts;
  const VmSpec& spec = fleet_.spec(vm);
  if (!spec.needs) return roomiest_;
  const auto [list, added] = tagged_.try_emplace(spec.needs->tags);
  const auto has_tags = [&](HostId host) { return missing_tag(spec, fleet_.spec(host)) == nullptr; };
  if (added) std::ranges::copy_if(roomiest_, std::back_inserter(list->second), has_tags);
  return list->second;
}

// A group that was already parted need not be joined by a restart.
bool Failover::takes(VmId vm, HostId host, bool allow_unverified) {
  const RuleId group = group_elsewhere(fleet_, vm, host);
  if (group && !parted_[group]) return false;
  const Misfit reason = misfit(fleet_, vm, host);
  unverified_ = unverified_ || (allow_unverified && reason == Misfit::kTopologyUnknown);
  return reason == Misfit::kNone || (allow_unverified && reason == Misfit::kTopologyUnknown);
}

bool Failover::restart_on(const Restart& restart, HostId host, bool allow_unverified, Trial& trial) {
  ++work_;
  if (!fleet_.free(host).covers(restart.need)) return false;
  const std::size_t mark = trial.changes().size();
  const bool was_unverified = unverified_;
  const auto restarts = [&](VmId vm) {
    if (!takes(vm, host, allow_unverified)) return false;
    trial.move(vm, host);
    return true;
  };
  if (restarts(restart.vm) && std::ranges::all_of(restart.companions, restarts)) return true;
  trial.undo_to(mark);
  unverified_ = was_unverified;
  return false;
}

bool Failover::restart_on_roomiest(VmId vm, Trial& trial) {
  if (has_restarted(fleet_, vm)) return true;
  const Restart restart = restart_of(vm);
  const auto anywhere = [&](bool allow_unverified) {
    return std::ranges::any_of(
        restart.hosts, [&](HostId host) { return restart_on(restart, host, allow_unverified, trial); });
  };
  return anywhere(false) || anywhere(true);
}

// Backtracks, trying the tightest hosts first.
bool Failover::restart_all(std::span<const VmId> vms, Trial& trial, std::size_t work_limit) {
  if (vms.empty()) return true;
  if (has_restarted(fleet_, vms.front())) return restart_all(vms.subspan(1), trial, work_limit);
  const Restart restart = restart_of(vms.front());
  const std::size_t mark = trial.changes().size();
  for (const HostId host : std::views::reverse(restart.hosts)) {
    if (work_ > work_limit) return false;
    if (restart_on(restart, host, true, trial) && restart_all(vms.subspan(1), trial, work_limit)) return true;
    trial.undo_to(mark);
  }
  return false;
}

// A sleeping host counts, since waking it would give the VM a place, and so does another that failed too.
bool Failover::is_tied(VmId vm, HostId home, std::span<const HostId> failed) const {
  const std::vector<VmId> party = with_companions(fleet_, vm);
  bool any_host = false;
  for (const HostId host : fleet_.hosts()) {
    const HostState state = fleet_.state(host);
    if (host == home ||
        (state != HostState::kOn && state != HostState::kOff && std::ranges::count(failed, host) == 0))
      continue;
    if (might_run_all(fleet_, party, host)) return false;
    any_host = true;
  }
  // In a cluster of one host, what is lacking is room.
  return any_host;
}

// Fails the hosts, and returns their VMs, the hardest to place first. Only a rule asks where a VM has been,
// so one without stays on its host until it restarts, which halves its moves.
std::vector<VmId> Failover::displace(std::span<const HostId> failed, Trial& trial) {
  std::vector<std::tuple<bool, Mebibytes, MilliCpus, VmId>> ranked;
  for (const HostId host : failed) {
    std::vector<VmId> ruled;
    // A host's VMs lie scattered in memory, and waiting for each in turn took much of a check's time.
    for (const VmId vm : fleet_.vms_on(host)) {
      __builtin_prefetch(&fleet_.spec(vm).size);
      __builtin_prefetch(&fleet_.spec(vm).needs);
      __builtin_prefetch(fleet_.rules().of(vm).data());
    }
    for (const VmId vm : fleet_.vms_on(host)) {
      const VmSpec& spec = fleet_.spec(vm);
      if (spec.holds_room()) ranked.emplace_back(is_pinned(fleet_, vm), spec.size.memory, spec.size.cpus, vm);
      if (!fleet_.rules().of(vm).empty()) ruled.push_back(vm);
    }
    trial.set_state(host, HostState::kFailed);
    for (const VmId vm : std::views::reverse(ruled)) trial.move(vm, {});
  }
  std::ranges::sort(ranked, std::greater());
  std::vector<VmId> displaced;
  displaced.reserve(ranked.size());
  for (const auto& entry : ranked) displaced.push_back(std::get<VmId>(entry));
  return displaced;
}

IdVector<HostId, Resources> Failover::room_for_pinned_vms() {
  IdVector<HostId, Resources> room(fleet_.host_count());
  for (const HostId host : at_risk_) {
    const auto pinned = std::ranges::count_if(fleet_.vms_on(host), [this](VmId vm) {
      return fleet_.spec(vm).holds_room() && is_pinned(fleet_, vm);
    });
    if (pinned == 0) continue;
    Trial trial(fleet_);
    const std::vector<VmId> displaced = displace(std::span(&host, 1), trial);
    std::map<HostId, Resources> taken;
    for (const VmId vm : std::span(displaced).first(pinned)) {
      if (restart_on_roomiest(vm, trial)) taken[fleet_.host_of(vm)] += fleet_.spec(vm).size;
    }
    for (const auto& [target, need] : taken) room[target] = most_of(room[target], need);
  }
  return room;
}

FailureOutcome Failover::outcome_of(std::span<const HostId> failed) {
  FailureOutcome outcome{.hosts = {failed.begin(), failed.end()}};
  Trial trial(fleet_);
  std::vector<VmId> displaced = displace(failed, trial);
  const std::size_t mark = trial.changes().size();
  for (const VmId vm : displaced) {
    if (restart_on_roomiest(vm, trial)) continue;
    const HostId home =
        fleet_.host_of(vm) ? fleet_.host_of(vm) : std::ranges::find(trial.changes(), vm, &Change::vm)->from;
    (is_tied(vm, home, failed) ? outcome.tied : outcome.without_room).push_back(vm);
  }
  if (outcome.without_room.empty()) return outcome;

  // Those that found no room choose first this time.
  trial.undo_to(mark);
  std::erase_if(displaced, [&](VmId vm) { return std::ranges::count(outcome.tied, vm) > 0; });
  std::ranges::stable_partition(displaced,
                                [&](VmId vm) { return std::ranges::count(outcome.without_room, vm) > 0; });
  if (restart_all(displaced, trial, work_ + kSearchWork + displaced.size() * roomiest_.size())) {
    outcome.without_room.clear();
  }
  return outcome;
}

std::optional<FailureOutcome> Failover::first_fatal_of_all(std::size_t count) {
  std::vector<std::size_t> picks(count);
  std::iota(picks.begin(), picks.end(), 0);
  std::vector<HostId> failed(count);
  while (true) {
    std::ranges::transform(picks, failed.begin(), [this](std::size_t pick) { return at_risk_[pick]; });
    FailureOutcome outcome = outcome_of(failed);
    if (!outcome.without_room.empty()) return outcome;
    if (count == 1) tied_.insert(tied_.end(), outcome.tied.begin(), outcome.tied.end());

    std::size_t place = count;
    while (place > 0 && picks[place - 1] == at_risk_.size() - count + place - 1) --place;
    if (place == 0) return std::nullopt;
    std::iota(picks.begin() + static_cast<std::ptrdiff_t>(place - 1), picks.end(), picks[place - 1] + 1);
  }
}

// Each host in turn, along with the most loaded others, and then with the roomiest others.
std::optional<FailureOutcome> Failover::first_fatal_of_worst(std::size_t count) {
  exhaustive_ = false;
  const double restarts_each = ratio(count * fleet_.running_vms(), at_risk_.size());
  const auto turns = static_cast<std::size_t>(std::max(kMaxRestarts / std::max(restarts_each, 1.0), 1.0));
  for (const std::vector<HostId>* others : {&at_risk_, &roomiest_}) {
    for (const HostId host : at_risk_ | std::views::take(turns)) {
      std::vector<HostId> failed{host};
      for (auto other = others->begin(); other != others->end() && failed.size() < count; ++other) {
        if (*other != host) failed.push_back(*other);
      }
      if (FailureOutcome outcome = outcome_of(failed); !outcome.without_room.empty()) return outcome;
    }
  }
  return std::nullopt;
}

std::optional<FailureOutcome> Failover::first_fatal(std::size_t count) {
  count = std::min(count, at_risk_.size());
  if (count == 0) return std::nullopt;
  const double restarts_each = std::max(ratio(count * fleet_.running_vms(), at_risk_.size()), 1.0);
  const bool affordable = count == 1 || combinations(at_risk_.size(), count) * restarts_each <= kMaxRestarts;
  return affordable ? first_fatal_of_all(count) : first_fatal_of_worst(count);
}

std::size_t Failover::shortage(std::size_t limit) {
  std::size_t total = 0;
  for (auto host = at_risk_.begin(); host != at_risk_.end() && total <= limit; ++host) {
    total += outcome_of(std::span(host, 1)).without_room.size();
  }
  return total;
}

FailoverVerdict Failover::judge(std::size_t wanted) {
  FailoverVerdict verdict{.summary = {.wanted = wanted}};
  std::size_t& survivable = verdict.summary.survivable;
  // One failure first, as that is the cheapest to refute; then by halves.
  std::size_t most = std::min(wanted, at_risk_.size());
  while (survivable < most) {
    const std::size_t count = survivable == 0 ? 1 : (survivable + most + 1) / 2;
    if (auto fatal = first_fatal(count)) {
      verdict.fatal = std::move(fatal);
      most = count - 1;
    } else {
      survivable = count;
    }
  }
  if (!verdict.fatal) survivable = wanted;
  verdict.summary.verified = !unverified_;
  verdict.summary.exhaustive = exhaustive_;
  verdict.summary.tied_vms = tied_.size();
  verdict.tied = std::exchange(tied_, {});
  return verdict;
}

}  // namespace berth
