#include "decide/risk/spare_room.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "decide/plan/spare.h"
#include "decide/power/hosts.h"

namespace berth {
namespace {

constexpr int kMaxWakesForFailover = 4;

double without_largest(std::vector<double> amounts, std::size_t count) {
  std::ranges::sort(amounts);
  return std::reduce(amounts.begin(),
                     amounts.end() - static_cast<std::ptrdiff_t>(std::min(count, amounts.size())));
}

VmId largest_vm(const Fleet& fleet, std::span<const HostId> hosts) {
  VmId largest;
  for (const HostId host : hosts) {
    for (const VmId vm : fleet.vms_on(host)) {
      if (!largest || fleet.spec(vm).held().memory > fleet.spec(largest).held().memory) largest = vm;
    }
  }
  return largest;
}

}  // namespace

SpareRoom::SpareRoom(const RiskReview& review, const Outlook& outlook, const Bursts& bursts)
    : review_(review),
      outlook_(outlook),
      bursts_(bursts),
      failures_(review.draft.draft().settings().spare_hosts) {}

// Arrivals and failures draw on the same room, since both at once are rare.
bool SpareRoom::enough_in_total(std::span<const HostId> leaving) const {
  const Fleet& fleet = review_.fleet();
  const Outlook::Need& need = leaving.empty() ? outlook_.likely_need() : outlook_.possible_need();
  IdVector<HostId, bool> leaves(fleet.host_count());
  for (const HostId host : leaving) leaves[host] = true;
  Resources taken;
  Resources room;
  std::vector<double> cpus;
  std::vector<double> cpu_rooms;
  std::vector<double> memory_rooms;
  for (const HostId host : fleet.hosts()) {
    taken += fleet.allocated(host);
    if (leaves[host] || !is_on_or_booting(fleet, host)) continue;
    room += fleet.capacity(host);
    cpus.push_back(to_cpus(fleet.spec(host).size.cpus));
    cpu_rooms.push_back(to_cpus(fleet.capacity(host).cpus));
    memory_rooms.push_back(to_gib(fleet.capacity(host).memory));
  }
  // Where use is not measured, overcommit is the operator's word that VMs do not all run flat out.
  const double load = fleet.use().knows_any_cpu() ? need.load : 0;
  return cpus.size() > failures_ && room.covers(taken + Resources{need.cpus, need.memory}) &&
         without_largest(cpus, failures_) >= load &&
         without_largest(cpu_rooms, failures_) >= to_cpus(taken.cpus) &&
         without_largest(memory_rooms, failures_) >= to_gib(taken.memory);
}

bool SpareRoom::survives_failures() const { return SpareGuard(review_.draft.draft()).allows_sleep(); }

void SpareRoom::keep_refuge(std::span<const HostId> staying, bool may_move) const {
  const Fleet& fleet = review_.fleet();
  PowerDraft& draft = review_.draft;
  draft.draft().keep_room({});
  const VmId giant = largest_vm(fleet, draft.open_hosts());
  if (failures_ == 0 || !giant) return;
  const Resources need = fleet.spec(giant).held();
  HostId refuge;
  for (const HostId host : staying) {
    if (host == fleet.host_of(giant) || lasting_misfit(fleet, giant, host) != Misfit::kNone) continue;
    if (!refuge || fleet.free(host).memory > fleet.free(refuge).memory) refuge = host;
  }
  if (!refuge) return;

  std::vector<VmId> vms = may_move ? draft.movable_on(refuge) : std::vector<VmId>();
  std::ranges::stable_sort(vms, std::greater(), [&](VmId vm) { return fleet.spec(vm).size.memory; });
  for (auto vm = vms.begin(); vm != vms.end() && !fleet.free(refuge).covers(need); ++vm) {
    if (const HostId target = review_.safest_target(*vm, staying).second) draft.move(*vm, target);
  }
  if (draft.has_unexplained())
    draft.explain("leaves room on " + fleet.spec(refuge).name + " to restart " + fleet.spec(giant).label() +
                  " after a failure");
  if (!fleet.free(refuge).covers(need)) return;
  IdVector<HostId, Resources> room(fleet.host_count());
  room[refuge] = need;
  draft.draft().keep_room(std::move(room));
}

void SpareRoom::restore() const {
  PowerDraft& draft = review_.draft;
  const auto wake_next = [&] {
    return draft.wake(draft.best_sleeper({}, [this](HostId host) { return review_.wake_rank(host); }));
  };
  while (!enough_in_total({}) && wake_next()) {
  }
  draft.explain("keeps room for the forecast demand, and for a failure");
  while (!bursts_.have_room() && wake_next()) {
  }
  draft.explain("keeps room for a burst of requests like those of the last days");
  if (!draft.settled() || draft.booting() || survives_failures()) return;

  const Draft::Mark mark = draft.mark();
  keep_refuge(draft.open_hosts(), true);
  if (draft.mark() > mark && survives_failures()) return;
  draft.undo_to(mark);
  for (int woken = 0; woken < kMaxWakesForFailover && wake_next(); ++woken) {
    if (!survives_failures()) continue;
    draft.explain("without it, a failure would leave VMs nowhere to restart");
    return;
  }
  draft.undo_to(mark);
}

}  // namespace berth
