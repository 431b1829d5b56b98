#include "app/export/stints.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "formats/tag_list.h"

namespace berth {
namespace {

// All that is known under one id, which a platform may give to one VM after another.
struct Dossier {
  std::vector<const VmSighting*> sightings;
  std::vector<const PastMove*> moves;
  std::vector<const DeletedVm*> deletions;
  VmId present;
};

bool created_at_once(const VmSighting& earlier, const VmSighting& later) {
  return earlier.created && earlier.created == later.created;
}

bool is_same_vm(const VmSighting& earlier, const VmSighting& later) {
  // Where both are known, a creation between the two sightings shows that the id was used again.
  const bool replaced =
      earlier.created && later.created > earlier.seen.last && later.created != earlier.created;
  return (earlier.seen.until == later.seen.first && !replaced) || created_at_once(earlier, later);
}

// From the first snapshot that lacked the VM to the next that had its id.
std::pair<Millis, Millis> absence_between(const VmSighting& earlier, const VmSighting& later) {
  return {earlier.seen.until, later.seen.first};
}

// The id may instead have gone to a like VM, as in a pool of build machines. That is the likelier when
// one VM alone stays away for several snapshots.
bool is_lapse(const VmSighting& earlier, const VmSighting& later, std::size_t absent_alike) {
  const bool missed_once = later.previous_look == earlier.seen.until;
  if (!missed_once && later.seen.first - earlier.seen.until > kLongestGap) return false;
  if (earlier.created && later.created) return created_at_once(earlier, later);
  return earlier.size == later.size && earlier.tenant == later.tenant && (missed_once || absent_alike > 1);
}

// For a VM that the snapshot before did not show.
Millis arrival_of(const VmSighting& first) {
  const Millis unseen_at = first.previous_look.value_or(-kNever);
  if (first.created > unseen_at) return std::min(first.created.value_or(0), first.seen.first);
  return first.previous_look ? first.seen.first : -kNever;
}

// The latest sighting says what a VM needs, unless the snapshot has more.
void describe(Stint& stint, const VmSighting& sighting) {
  stint.spec = {.name = sighting.vm, .size = sighting.size, .migratable = sighting.movable};
  if (!sighting.required_tags.empty())
    stint.spec.needs =
        std::make_shared<const VmNeeds>(VmNeeds{.tags = parse_tag_list(sighting.required_tags)});
  stint.tenant = sighting.tenant;
}

void extend(Stint& stint, const VmSighting& sighting) {
  const Seen& seen = sighting.seen;
  const bool just_arrived = stint.fixes.empty() && seen.first - stint.life.begin <= kLongestGap;
  if (sighting.presence == Presence::kReserved)
    stint.rests.push_back({stint.fixes.empty() ? stint.life.begin : seen.first, seen.until});
  stint.fixes.push_back({just_arrived ? stint.life.begin : seen.first, seen.known_until(), sighting.host});
  stint.fixes.push_back({seen.last, seen.known_until(), sighting.host});
  stint.life.finish = seen.until;
  describe(stint, sighting);
}

bool continues_stint(const VmSighting& earlier, const VmSighting& later) {
  return earlier.seen.until == later.seen.first && earlier.presence != Presence::kStopped &&
         earlier.size == later.size;
}

std::vector<Stint> sighted_stints(const Dossier& dossier) {
  std::vector<Stint> stints;
  std::size_t first_of_latest_vm = 0;
  const VmSighting* earlier = nullptr;
  for (const VmSighting* sighting : dossier.sightings) {
    const bool same_vm = earlier != nullptr && is_same_vm(*earlier, *sighting);
    if (!same_vm) first_of_latest_vm = stints.size();
    if (sighting->presence != Presence::kStopped) {
      if (!same_vm || !continues_stint(*earlier, *sighting)) {
        const Millis start = same_vm ? sighting->seen.first : arrival_of(*sighting);
        // A new VM may be older than the snapshot that showed its forerunner gone.
        if (!stints.empty()) stints.back().life.finish = std::min(stints.back().life.finish, start);
        if (stints.size() > first_of_latest_vm) stints.back().whole_life = false;
        stints.push_back({.life = {.begin = start}, .whole_life = !same_vm});
      }
      extend(stints.back(), *sighting);
    }
    earlier = sighting;
  }
  for (std::size_t index = first_of_latest_vm; index < stints.size(); ++index)
    stints[index].present = dossier.present;
  return stints;
}

// The platform's own times are exact, whereas sightings are only as close as the snapshots.
void add_deletion(const DeletedVm& deleted, const Dossier& dossier, std::vector<Stint>& stints) {
  const auto saw_it = [&](const VmSighting* sighting) {
    return sighting->seen.last >= deleted.created && sighting->seen.first <= deleted.deleted;
  };
  if (std::ranges::none_of(dossier.sightings, saw_it)) {
    VmSpec spec = deleted.spec;
    spec.state = VmState::kRunning;
    stints.push_back({.spec = spec, .tenant = deleted.tenant, .life = {deleted.created, deleted.deleted}});
  }
  for (Stint& stint : stints) {
    if (stint.life.begin > deleted.deleted || stint.life.finish < deleted.deleted) continue;
    stint.life = {std::max(stint.life.begin, deleted.created), deleted.deleted};
    if (!deleted.host.empty()) stint.fixes.push_back({deleted.deleted, deleted.deleted, deleted.host});
  }
}

void add_move(const PastMove& move, Stint& stint) {
  std::vector<HostFix>& fixes = stint.fixes;
  const auto later = std::ranges::upper_bound(fixes, move.time, {}, &HostFix::time);
  if (later == fixes.begin()) {
    fixes.insert(later, {{move.time, move.time, move.from}, {move.time, move.time, move.to}});
    return;
  }
  // Someone may have moved it back before the next snapshot, so this is known for one gap at most.
  const Millis known_until = std::clamp(std::prev(later)->known_until, move.time, move.time + kLongestGap);
  if (std::prev(later)->host != move.to) fixes.insert(later, {move.time, known_until, move.to});
}

void add_present(const SnapshotVm& vm, const Snapshot& snapshot, VmSpec& spec) {
  const VmSpec& now = vm.spec;
  if (!now.holds_room()) return;
  spec.automation = now.automation;
  if (spec.size == now.size) spec.given_profile = now.given_profile;
  if (is_in_passing_state(vm, snapshot)) return;
  spec.migratable = now.migratable;
  spec.needs = now.needs;
}

std::vector<Stint> stints_of(const Dossier& dossier, const Snapshot& snapshot) {
  std::vector<Stint> stints = sighted_stints(dossier);
  for (const DeletedVm* deleted : dossier.deletions) add_deletion(*deleted, dossier, stints);
  std::ranges::stable_sort(stints, {}, [](const Stint& stint) { return stint.life.begin; });
  for (Stint& stint : stints) {
    std::ranges::stable_sort(stint.fixes, {}, &HostFix::time);
    for (const PastMove* move : dossier.moves) {
      if (move->time > stint.life.begin && move->time < stint.life.finish) add_move(*move, stint);
    }
    if (stint.present) add_present(snapshot.vms[stint.present], snapshot, stint.spec);
  }
  return stints;
}

}  // namespace

std::vector<Period> bridge_lapses(Sightings& sightings) {
  std::vector<VmSighting>& vms = sightings.vms;
  std::vector<std::size_t> returns;
  std::map<std::pair<Millis, Millis>, std::size_t> absent;
  for (std::size_t index = 1; index < vms.size(); ++index) {
    if (vms[index - 1].vm != vms[index].vm || vms[index - 1].seen.until == vms[index].seen.first) continue;
    returns.push_back(index);
    ++absent[absence_between(vms[index - 1], vms[index])];
  }
  std::vector<Period> lapses;
  for (const std::size_t index : returns) {
    const auto absence = absence_between(vms[index - 1], vms[index]);
    if (!is_lapse(vms[index - 1], vms[index], absent[absence])) continue;
    lapses.push_back({absence.first, absence.second});
    vms[index - 1].seen.until = absence.second;
  }
  return lapses;
}

std::vector<Stint> join_stints(const Snapshot& snapshot, const Sightings& sightings,
                               const Deletions& deletions) {
  std::map<std::string_view, Dossier> dossiers;
  for (const VmSighting& sighting : sightings.vms) dossiers[sighting.vm].sightings.push_back(&sighting);
  for (const PastMove& move : sightings.moves) dossiers[move.vm].moves.push_back(&move);
  for (const DeletedVm& vm : deletions.vms) {
    if (vm.created <= vm.deleted) dossiers[vm.spec.name].deletions.push_back(&vm);
  }
  for (const VmId vm : snapshot.vms.ids()) dossiers[snapshot.vms[vm].spec.name].present = vm;

  std::vector<Stint> stints;
  for (const auto& [id, dossier] : dossiers)
    std::ranges::move(stints_of(dossier, snapshot), std::back_inserter(stints));
  return stints;
}

}  // namespace berth
