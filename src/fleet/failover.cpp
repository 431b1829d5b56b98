#include "fleet/failover.h"

#include <algorithm>
#include <functional>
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

}  // namespace

Failover::Failover(Fleet& fleet) : fleet_(fleet) {
  Resources total{1, 1};
  for (const HostId host : fleet.hosts()) {
    if (is_up(fleet.state(host))) at_risk_.push_back(host);
    if (fleet.state(host) == HostState::kOn) roomiest_.push_back(host);
    total += fleet.capacity(host);
  }
  sort_falling(at_risk_, [&](HostId host) { return (fleet.capacity(host) - fleet.free(host)).memory; });
  sort_falling(roomiest_, [&](HostId host) {
    return std::min(ratio(fleet.free(host).cpus, total.cpus), ratio(fleet.free(host).memory, total.memory));
  });
}

bool Failover::takes(VmId vm, HostId host, bool allow_unverified) {
  ++work_;
  if (!fleet_.free(host).covers(fleet_.spec(vm).held())) return false;
  const Misfit reason = misfit(fleet_, vm, host);
  return (reason == Misfit::kNone || (allow_unverified && reason == Misfit::kTopologyUnknown)) &&
         !group_elsewhere(fleet_, vm, host);
}

bool Failover::restart_on_roomiest(VmId vm, Trial& trial) {
  for (const bool allow_unverified : {false, true}) {
    const auto host =
        std::ranges::find_if(roomiest_, [&](HostId other) { return takes(vm, other, allow_unverified); });
    if (host != roomiest_.end()) {
      trial.move(vm, *host);
      verified_ = verified_ && !allow_unverified;
      return true;
    }
    if (!fleet_.spec(vm).needs) break;
  }
  return false;
}

// Backtracks, trying the tightest hosts first.
bool Failover::restart_all(std::span<const VmId> vms, Trial& trial, std::size_t work_limit) {
  if (vms.empty()) return true;
  const std::size_t mark = trial.changes().size();
  for (const HostId host : std::views::reverse(roomiest_)) {
    if (work_ > work_limit) return false;
    if (!takes(vms.front(), host, true)) continue;
    const bool verified = fits(fleet_, vms.front(), host);
    trial.move(vms.front(), host);
    if (restart_all(vms.subspan(1), trial, work_limit)) {
      verified_ = verified_ && verified;
      return true;
    }
    trial.undo_to(mark);
  }
  return false;
}

// A sleeping host counts, since waking it would give the VM a place. So does having no other host at all.
bool Failover::is_tied(VmId vm) const {
  bool any_host = false;
  for (const HostId host : fleet_.hosts()) {
    if (fleet_.state(host) != HostState::kOn && fleet_.state(host) != HostState::kOff) continue;
    any_host = true;
    const Misfit reason = lasting_misfit(fleet_, vm, host);
    if (reason == Misfit::kNone || reason == Misfit::kTopologyUnknown) return false;
  }
  return any_host;
}

FailureOutcome Failover::outcome_of(std::span<const HostId> failed) {
  FailureOutcome outcome{.hosts = {failed.begin(), failed.end()}};
  Trial trial(fleet_);
  std::vector<VmId> displaced;
  for (const HostId host : failed) {
    trial.set_state(host, HostState::kFailed);
    while (!fleet_.vms_on(host).empty()) {
      const VmId vm = fleet_.vms_on(host).back();
      if (fleet_.spec(vm).holds_room()) displaced.push_back(vm);
      trial.move(vm, {});
    }
  }
  std::ranges::sort(displaced, std::greater(), [this](VmId vm) {
    return std::tuple(fleet_.spec(vm).size.memory, fleet_.spec(vm).size.cpus, vm);
  });

  const std::size_t mark = trial.changes().size();
  for (const VmId vm : displaced) {
    if (!restart_on_roomiest(vm, trial)) (is_tied(vm) ? outcome.tied : outcome.without_room).push_back(vm);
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
  verdict.summary.verified = verified_;
  verdict.summary.exhaustive = exhaustive_;
  verdict.tied = std::exchange(tied_, {});
  return verdict;
}

}  // namespace berth
