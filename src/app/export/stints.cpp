#include "app/export/stints.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <string_view>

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

bool is_same_vm(const VmSighting& earlier, const VmSighting& later) {
  // Where both are known, a creation between the two sightings shows that the id was used again.
  const bool replaced =
      earlier.created && later.created > earlier.seen.last && later.created != earlier.created;
  return earlier.seen.until == later.seen.first && !replaced;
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

std::vector<Stint> sighted_stints(const Dossier& dossier) {
  std::vector<Stint> stints;
  std::size_t first_of_latest_vm = 0;
  const VmSighting* earlier = nullptr;
  for (const VmSighting* sighting : dossier.sightings) {
    const bool same_vm = earlier != nullptr && is_same_vm(*earlier, *sighting);
    if (!same_vm) first_of_latest_vm = stints.size();
    if (sighting->presence != Presence::kStopped) {
      if (!same_vm || earlier->presence == Presence::kStopped || earlier->size != sighting->size) {
        const Millis start = same_vm ? sighting->seen.first : arrival_of(*sighting);
        // A new VM may be older than the snapshot that showed its forerunner gone.
        if (!stints.empty()) stints.back().life.finish = std::min(stints.back().life.finish, start);
        stints.push_back({.life = {.begin = start}});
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

std::vector<Stint> stints_of(const Dossier& dossier, const Snapshot& snapshot) {
  std::vector<Stint> stints = sighted_stints(dossier);
  for (const DeletedVm* deleted : dossier.deletions) add_deletion(*deleted, dossier, stints);
  std::ranges::stable_sort(stints, {}, [](const Stint& stint) { return stint.life.begin; });
  for (Stint& stint : stints) {
    std::ranges::stable_sort(stint.fixes, {}, &HostFix::time);
    for (const PastMove* move : dossier.moves) {
      if (move->time > stint.life.begin && move->time < stint.life.finish) add_move(*move, stint);
    }
    if (!stint.present || !snapshot.vms[stint.present].spec.holds_room()) continue;
    const VmSpec& now = snapshot.vms[stint.present].spec;
    // A snapshot holds a VM in place while it migrates, which says nothing of its past.
    if (!snapshot.vms[stint.present].moving) {
      stint.spec.migratable = now.migratable;
      stint.spec.automation = now.automation;
    }
    stint.spec.needs = now.needs;
    if (stint.spec.size == now.size) stint.spec.given_profile = now.given_profile;
  }
  return stints;
}

}  // namespace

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
