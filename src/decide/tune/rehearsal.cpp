#include "decide/tune/rehearsal.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "decide/move_budget.h"
#include "decide/pack/rectifier.h"

namespace berth {
namespace {

// A smaller fleet would call for other weights than the real one.
constexpr double kSampledHosts = 150;
constexpr double kSampledRequests = 20'000;
// Even a small fleet's samples must differ, or their spread would not show how much of a gain is luck.
constexpr double kMostRequestShare = 0.8;

bool is_running(const IdVector<VmId, Stay>& stays, VmId vm) {
  return vm.index() < stays.size() && stays[vm].host;
}

}  // namespace

Window::Window(const Past& past) : opening(past.diary.opening()), entries(past.diary.entries()) {
  double occupied = 0;
  for (const HostId host : past.fleet.hosts()) occupied += past.fleet.occupied(host) ? 1 : 0;
  fleet_share = kSampledHosts / std::max(occupied, kSampledHosts);

  IdVector<VmId, Stay> stays = opening;
  std::vector<std::size_t> arrivals;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const DiaryEntry& entry = entries[index];
    if (entry.stay.host && !is_running(stays, entry.vm)) arrivals.push_back(index);
    stays.grow_to(entry.vm) = entry.stay;
  }
  requests = std::min(arrivals.size(), static_cast<std::size_t>(kSampledRequests / fleet_share));
  const std::size_t first = requests == 0 ? entries.size() : arrivals[arrivals.size() - requests];
  for (const DiaryEntry& entry : entries.first(first)) opening.grow_to(entry.vm) = entry.stay;
  entries = entries.subspan(first);
}

Rehearsal::Rehearsal(const Past& past, const Window& window, const Random& random)
    : past_(past), begin_(window.entries.empty() ? past.now : window.entries.front().time) {
  const Fleet& fleet = past.fleet;
  // Evenly spaced, since full and empty hosts are not evenly mixed.
  IdVector<HostId, HostId> host_ids(fleet.host_count());
  double owed = random.for_item(0).uniform();
  for (const HostId host : fleet.hosts()) {
    if ((owed += window.fleet_share) < 1) continue;
    owed -= 1;
    host_ids[host] = hosts_.add({.size = fleet.capacity(host)});
  }

  IdVector<VmId, VmId> vm_ids(fleet.vm_count());
  for (const VmId vm : window.opening.ids()) {
    const auto& [host, lasting] = window.opening[vm];
    if (!host || !host_ids[host]) continue;
    vm_ids[vm] = originals_.add(vm);
    standing_.add({host_ids[host], lasting});
  }
  const double share = std::min(window.fleet_share, kMostRequestShare);
  const Random lots = random.for_item(1);
  for (const DiaryEntry& entry : window.entries) {
    if (!vm_ids[entry.vm] && !is_running(window.opening, entry.vm) &&
        lots.for_item(entry.vm.index()).chance(share))
      vm_ids[entry.vm] = originals_.add(entry.vm);
    if (vm_ids[entry.vm]) entries_.push_back({entry.time, vm_ids[entry.vm], entry.stay});
  }
}

// One replay under way.
class Rehearsal::Stage {
 public:
  Stage(const Rehearsal& script, const PackWeights& weights)
      : script_(script),
        past_(script.past_),
        fleet_(script.hosts_),
        scorer_(fleet_, weights, HostSearch::kIndex),
        budget_(past_.move_budget, script.begin_),
        now_(script.begin_) {
    fleet_.expect_vms(script.originals_.size());
    scorer_.set_room(past_.room);
    scorer_.set_slack(past_.slack.share());
  }

  Performance run() {
    for (const VmId vm : script_.standing_.ids()) {
      meet(vm, script_.standing_[vm].lasting);
      arrive(vm, script_.standing_[vm].host);
    }
    Millis next_review = now_ + kReviewEveryMs;
    for (const DiaryEntry& entry : script_.entries_) {
      for (; next_review <= entry.time; next_review += kReviewEveryMs) review(next_review);
      advance(entry.time);
      play(entry);
    }
    advance(past_.now);
    return {.density = host_cpu_ms_ > 0 ? vm_cpu_ms_ / host_cpu_ms_ : 0, .rejected = rejected_};
  }

 private:
  // Reviews would otherwise be most of a replay's cost.
  static constexpr Millis kReviewEveryMs = 4 * kHour;

  void meet(VmId vm, const Lasting& lasting) {
    const VmSpec& spec = past_.fleet.spec(script_.originals_[vm]);
    fleet_.add_vm({.size = spec.held(), .migratable = spec.migratable, .automation = spec.automation});
    scorer_.set_lasting(vm, lasting);
  }

  void arrive(VmId vm, HostId host) {
    if (!fleet_.occupied(host)) host_cpus_ += fleet_.capacity(host).cpus;
    vm_cpus_ += scorer_.size(vm).cpus;
    fleet_.apply({now_, EventType::kPlace, vm, host});
  }

  void leave(VmId vm) {
    const HostId host = fleet_.host_of(vm);
    fleet_.apply({now_, EventType::kExit, vm, host});
    vm_cpus_ -= scorer_.size(vm).cpus;
    if (!fleet_.occupied(host)) host_cpus_ -= fleet_.capacity(host).cpus;
  }

  void play(const DiaryEntry& entry) {
    const auto& [time, vm, stay] = entry;
    if (vm.index() == fleet_.vm_count()) {
      meet(vm, stay.lasting);
      const HostId host = scorer_.best_host(vm);
      host ? arrive(vm, host) : static_cast<void>(++rejected_);
    } else if (fleet_.host_of(vm)) {
      stay.host ? scorer_.set_lasting(vm, stay.lasting) : leave(vm);
    }
  }

  void advance(Millis time) {
    const auto elapsed = static_cast<double>(time - std::exchange(now_, time));
    vm_cpu_ms_ += elapsed * static_cast<double>(vm_cpus_);
    host_cpu_ms_ += elapsed * static_cast<double>(host_cpus_);
    budget_.advance(time, fleet_.running_vms());
  }

  void review(Millis time) {
    advance(time);
    const Plan plan = rectify_packing(fleet_, scorer_, budget_.left_after(moves_), past_.rectify);
    for (const Action& move : plan.actions) {
      leave(move.vm);
      arrive(move.vm, move.host);
    }
    moves_ += plan.actions.size();
  }

  const Rehearsal& script_;
  const Past& past_;
  Fleet fleet_;
  PackScorer scorer_;
  MoveBudget budget_;
  Millis now_;
  MilliCpus vm_cpus_ = 0;
  MilliCpus host_cpus_ = 0;
  double vm_cpu_ms_ = 0;
  double host_cpu_ms_ = 0;
  std::size_t moves_ = 0;
  std::size_t rejected_ = 0;
};

Performance Rehearsal::replay(const PackWeights& weights) const { return Stage(*this, weights).run(); }

}  // namespace berth
