#include "app/serve/learning/relived_past.h"

#include <algorithm>
#include <map>

#include "decide/policies/each_policy.h"

namespace berth::serve {
namespace {

IdVector<HostId, HostSpec> specs_of(const Snapshot& snapshot) {
  IdVector<HostId, HostSpec> specs;
  for (const SnapshotHost& host : snapshot.hosts) specs.add(host.spec);
  return specs;
}

// None for a host that has left the cluster.
HostId host_at(const Stint& stint, Millis time, const std::map<std::string_view, HostId>& hosts) {
  if (stint.fixes.empty()) return {};
  const auto later = std::ranges::upper_bound(stint.fixes, time, {}, &HostFix::time);
  const auto found = hosts.find((later == stint.fixes.begin() ? later : std::prev(later))->host);
  return found == hosts.end() ? HostId() : found->second;
}

Lasting lasting_at(const Stint& stint, Millis time, const LifetimeGuide* guide) {
  if (guide != nullptr) return Lasting::of(guide->remaining_life(VmFacts::of(stint), time));
  return stint.life.begin == -kNever ? Lasting()
                                     : Lasting::at_age(std::max(time - stint.life.begin, kMinute));
}

// What a VM's age says of it changes as that doubles.
Millis next_question(const Stint& stint, Millis time) {
  return time + std::max(time - stint.life.begin, kHour);
}

}  // namespace

RelivedPast::RelivedPast(const Snapshot& snapshot, const Lives& lives, const Period& period,
                         const LifetimeGuide* guide)
    : fleet_(specs_of(snapshot)),
      past_{.fleet = fleet_, .diary = diary_, .now = period.finish, .move_budget = kUsualMoveBudget} {
  std::map<std::string_view, HostId> hosts;
  for (const HostId host : snapshot.hosts.ids()) hosts[snapshot.hosts[host].spec.name] = host;

  ShapeTally shapes;
  std::vector<DiaryEntry> entries;
  for (const Stint& stint : lives.stints) {
    const Period life = stint.life.within(period);
    const HostId host = host_at(stint, life.begin, hosts);
    if (life.length() <= 0 || !host) continue;
    const VmId vm = fleet_.add_vm({.size = stint.spec.size, .migratable = stint.spec.migratable});
    shapes.add(stint.spec.size);
    const Stay stay{host, lasting_at(stint, life.begin, guide)};
    stint.life.begin <= period.begin ? diary_.add_standing(vm, stay)
                                     : entries.push_back({life.begin, vm, stay});
    for (Millis time = next_question(stint, life.begin); time < life.finish;
         time = next_question(stint, time))
      entries.push_back({time, vm, {host, lasting_at(stint, time, guide)}});
    if (stint.life.finish <= period.finish) {
      entries.push_back({life.finish, vm, {}});
    } else if (const HostId last = host_at(stint, period.finish, hosts)) {
      fleet_.apply({period.finish, EventType::kPlace, vm, last});
    }
  }
  // Of those that one look found, the VMs that left made room for those that came.
  std::ranges::stable_sort(entries, {}, [](const DiaryEntry& entry) {
    return std::pair(entry.time, static_cast<bool>(entry.stay.host));
  });
  for (const DiaryEntry& entry : entries) diary_.add(entry);

  past_.room = std::make_shared<UsableRoom>(shapes.commonest(), fleet_);
  past_.slack.measure(fleet_, *past_.room);
  // As plans do.
  past_.slack.usable = std::min(past_.slack.usable, PackScorer::kUsualSlack * past_.slack.occupied);
}

}  // namespace berth::serve
