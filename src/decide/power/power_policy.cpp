#include "decide/power/power_policy.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "decide/place/admission.h"
#include "decide/power/hosts.h"

namespace berth {
namespace {

constexpr std::size_t kMaxWaitingToWakeFor = 512;

}  // namespace

bool PowerPolicy::queues(VmId vm) const {
  for (const HostId host : fleet_.hosts()) {
    const HostState state = fleet_.state(host);
    const bool could_come_up =
        state == HostState::kOff || state == HostState::kBooting || state == HostState::kShuttingDown;
    if (could_come_up && may_place_once_up(fleet_, vm, host)) return true;
  }
  return false;
}

PowerDraft PowerPolicy::begin_draft(Millis now, std::size_t max_moves, PowerDraft::MoveListener on_move) {
  return {fleet_,
          {.goal = Goal::kPack,
           .spare_hosts = settings_.power.spare_hosts,
           .max_moves = max_moves,
           .cooldown_ms = 0,
           .migration = settings_.migration,
           .now = now},
          std::move(on_move)};
}

HostId PowerPolicy::best_host(VmId vm, const HostRank& rank) const {
  const Resources need = fleet_.spec(vm).held();
  std::tuple best(true, std::numeric_limits<double>::infinity(), HostId());
  for (const HostId host : fleet_.hosts()) {
    if (fleet_.state(host) != HostState::kOn || !fleet_.free(host).covers(need)) continue;
    const std::tuple ranked(is_emptying(fleet_, host), rank(host), host);
    if (ranked < best && may_place(fleet_, vm, host)) best = ranked;
  }
  return std::get<HostId>(best);
}

void PowerPolicy::wake_for_waiting(PowerDraft& draft, const HostRank& rank) const {
  if (fleet_.waiting().empty()) return;
  std::vector<std::pair<HostId, Resources>> coming;
  for (const HostId host : fleet_.hosts()) {
    if (is_on_or_booting(fleet_, host)) coming.emplace_back(host, fleet_.free(host));
  }
  for (const VmId vm : fleet_.waiting().first(std::min(fleet_.waiting().size(), kMaxWaitingToWakeFor))) {
    const Resources need = fleet_.spec(vm).held();
    const auto room = std::ranges::find_if(coming, [&](const auto& entry) {
      const auto& [host, free] = entry;
      const bool booting = fleet_.state(host) == HostState::kBooting;
      return free.covers(need) && rules_admit(fleet_, vm, host) &&
             (booting ? lasting_misfit(fleet_, vm, host) : misfit(fleet_, vm, host)) == Misfit::kNone;
    });
    if (room != coming.end()) {
      room->second -= need;
    } else if (const HostId host = draft.best_sleeper(vm, rank); draft.wake(host)) {
      coming.emplace_back(host, fleet_.free(host) - need);
      draft.explain(fleet_.spec(vm).label() + " is waiting for room");
    }
  }
}

}  // namespace berth
