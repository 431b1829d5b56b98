#include "decide/plan/spare.h"

#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "decide/plan/targets.h"
#include "fleet/failover.h"

namespace berth {
namespace {

// In the units of Failover::work.
constexpr std::int64_t kCheckingWork = 2'000'000;
constexpr std::int64_t kSearchWork = 300'000;
constexpr int kMaxRearrangements = 12;
constexpr std::size_t kVmsPerFew = 100;
// How many VMs may be restarted in all, in checking sequences one by one.
constexpr std::size_t kCarefulRestarts = 200'000;
constexpr std::size_t kUsefulCarefulChecks = 40;

// Failover checks, of which only so many are affordable.
class Checks {
 public:
  explicit Checks(Fleet& fleet) : fleet_(fleet) {}

  bool affordable() const { return work_left_ > 0; }

  std::optional<FailureOutcome> first_fatal(std::size_t count) {
    return charged([count](Failover& failover) { return failover.first_fatal(count); });
  }
  std::size_t without_room(const std::vector<HostId>& failed) {
    return charged([&](Failover& failover) { return failover.outcome_of(failed).without_room.size(); });
  }

 private:
  template <typename Question>
  std::invoke_result_t<Question, Failover&> charged(const Question& question) {
    Failover failover(fleet_);
    auto answer = question(failover);
    work_left_ -= static_cast<std::int64_t>(failover.work() + 10 * fleet_.host_count());
    return answer;
  }

  Fleet& fleet_;
  std::int64_t work_left_ = kCheckingWork;
};

// The least `count` in (failing, passing] for which `passes` holds, where it holds for all greater ones.
template <typename Test>
std::size_t least_passing(std::size_t failing, std::size_t passing, const Test& passes) {
  while (passing - failing > 1) {
    const std::size_t middle = (failing + passing) / 2;
    (passes(middle) ? passing : failing) = middle;
  }
  return passing;
}

bool wake_for(Draft& draft, std::size_t failures) {
  Fleet& fleet = draft.fleet();
  std::vector<HostId> sleepers = draft.sleepers();

  const Draft::Mark mark = draft.mark();
  const auto wake_only = [&](std::span<const HostId> hosts) {
    draft.undo_to(mark);
    for (const HostId host : hosts) draft.set_state(host, HostState::kOn);
  };
  const auto enough = [&](std::span<const HostId> hosts) {
    wake_only(hosts);
    return !Failover(fleet).first_fatal(failures);
  };
  if (sleepers.empty() || !enough(sleepers)) {
    draft.undo_to(mark);
    return false;
  }
  // The last of the shortest list that suffices is needed. Find the rest among those before it.
  std::vector<HostId> needed;
  const auto with_first = [&](std::size_t count) {
    std::vector<HostId> hosts = needed;
    hosts.insert(hosts.end(), sleepers.begin(), sleepers.begin() + static_cast<std::ptrdiff_t>(count));
    return enough(hosts);
  };
  while (!sleepers.empty() && (needed.empty() || !with_first(0))) {
    sleepers.resize(least_passing(0, sleepers.size(), with_first));
    needed.push_back(sleepers.back());
    sleepers.pop_back();
  }
  wake_only(needed);
  return true;
}

// No arrangement helps if the hosts that remain are too small in total.
bool enough_in_total(const Fleet& fleet, std::size_t failures) {
  for (const auto resource : {&Resources::cpus, &Resources::memory}) {
    std::vector<std::int64_t> capacities;
    std::int64_t free = 0;
    for (const HostId host : fleet.hosts()) {
      if (fleet.state(host) != HostState::kOn) continue;
      capacities.push_back(fleet.capacity(host).*resource);
      free += fleet.free(host).*resource;
    }
    std::ranges::sort(capacities, std::greater());
    for (const std::int64_t lost : std::span(capacities).first(std::min(failures, capacities.size())))
      free -= lost;
    if (free < 0) return false;
  }
  return true;
}

// Opens a gap for a VM that found none, or else moves it off the failing host.
bool ease(Mover& mover, const FailureOutcome& fatal, Checks& checks) {
  Draft& draft = mover.draft();
  const Draft::Mark mark = draft.mark();
  const Then eased = [&] {
    return checks.affordable() && draft.harmless_since(mark, Caution::kWorstUse) &&
           checks.without_room(fatal.hosts) < fatal.without_room.size();
  };
  const HostFilter surviving = [&](HostId host) { return std::ranges::count(fatal.hosts, host) == 0; };
  for (const int evictions : {1, 2, 4}) {
    mover.set_effort({.evictions = evictions, .caution = Caution::kWorstUse});
    for (const VmId vm : fatal.without_room) {
      if (mover.make_room(vm, surviving, [&](HostId) { return eased(); })) return true;
    }
  }
  mover.set_effort({.caution = Caution::kWorstUse});
  return std::ranges::any_of(fatal.without_room,
                             [&](VmId vm) { return mover.relocate(vm, surviving, eased); });
}

bool rearrange_for(Draft& draft, std::size_t failures) {
  if (!enough_in_total(draft.fleet(), failures)) return false;
  Placer placer = target_placer(draft, TargetStyle::kTight);
  Mover mover(draft, chooser_for(draft, placer));
  mover.set_work_left(kSearchWork);
  Checks checks(draft.fleet());
  const Draft::Mark mark = draft.mark();
  for (int round = 0; round <= kMaxRearrangements && checks.affordable(); ++round) {
    const std::optional<FailureOutcome> fatal = checks.first_fatal(failures);
    if (!fatal) return true;
    if (!ease(mover, *fatal, checks)) break;
  }
  draft.undo_to(mark);
  return false;
}

}  // namespace

SpareGuard::SpareGuard(Draft& draft) : draft_(draft), survivable_(draft.failover().summary.survivable) {
  if (draft.settings().goal != Goal::kPack || draft.settings().spare_hosts != 1 || survivable_ == 1) return;
  const std::size_t few = draft.fleet().running_vms() / kVmsPerFew;
  if (const std::size_t shortage = Failover(draft.fleet()).shortage(few); shortage <= few)
    shortage_ = shortage;
}

bool SpareGuard::holds() const {
  if (shortage_) return Failover(draft_.fleet()).shortage(*shortage_) <= *shortage_;
  return survivable_ == 0 || draft_.failover().summary.survivable >= survivable_;
}

const IdVector<HostId, Resources>& SpareGuard::room_for_pinned_vms() {
  if (pinned_room_.empty()) pinned_room_ = Failover(draft_.fleet()).room_for_pinned_vms();
  return pinned_room_;
}

void secure_spares(Draft& draft) {
  const std::size_t wanted = draft.settings().spare_hosts;
  std::size_t survivable = draft.failover().summary.survivable;
  while (survivable < wanted) {
    const Draft::Mark mark = draft.mark();
    const bool tried = wake_for(draft, survivable + 1) || rearrange_for(draft, survivable + 1);
    if (!tried || draft.failover().summary.survivable <= survivable) {
      draft.undo_to(mark);
      break;
    }
    survivable = draft.failover().summary.survivable;
  }
}

// Checking after every sequence would take too long in a large cluster. So run unchecked, and then
// take back as little as will do. Only if that is everything is each sequence checked.
void improve_keeping_spares(Draft& draft, SpareGuard& guard, const Improvement& improve) {
  const Draft::Mark mark = draft.mark();
  std::vector<std::size_t> lengths{0};
  // A pinned VM's room can vanish early in a long run, and all the rest would be taken back with it.
  const bool protect = draft.settings().spare_hosts > 0 &&
                       draft.fleet().running_vms() > kCarefulRestarts / kUsefulCarefulChecks;
  if (protect) draft.keep_room(guard.room_for_pinned_vms());
  improve([&] {
    lengths.push_back(draft.mark() - mark);
    return true;
  });
  draft.keep_room({});
  if (draft.mark() == mark) return;

  const std::vector<Change> changes = draft.copy_changes(mark);
  const std::size_t count = lengths.size() - 1;
  const auto take_back = [&](std::size_t sequences) {
    const std::size_t length = lengths[count - sequences];
    const std::size_t made = std::min(draft.mark() - mark, length);
    draft.replace_since(mark + made, std::span(changes).subspan(made, length - made));
  };
  const auto safe_without = [&](std::size_t sequences) {
    take_back(sequences);
    return sequences == count || guard.holds();
  };
  if (safe_without(0)) return;
  std::size_t failing = 0;
  std::size_t passing = 1;
  while (!safe_without(passing)) failing = std::exchange(passing, std::min(2 * passing, count));
  take_back(least_passing(failing, passing, safe_without));
  if (draft.mark() > mark || protect) return;

  std::size_t restarts = 0;
  improve([&] {
    restarts += draft.fleet().running_vms();
    return restarts <= kCarefulRestarts && guard.holds();
  });
}

}  // namespace berth
