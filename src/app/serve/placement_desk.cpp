#include "app/serve/placement_desk.h"

#include <fmt/core.h>

#include "app/serve/placement/ledger.h"
#include "app/serve/placement/promise_note.h"
#include "app/serve/placement/vm_names.h"
#include "formats/values.h"

namespace berth::serve {
namespace {

constexpr const char* kNotOwned = "this replica does not own the cluster";

SnapshotVm stand_in_for(const Reservation& reservation, HostId host) {
  VmNeeds needs = reservation.vm.needs ? *reservation.vm.needs : VmNeeds();
  needs.obstacle = "is only reserved, for an outside scheduler";
  return {.spec = {.name = "reserved:" + reservation.id,
                   .size = reservation.vm.size,
                   .migratable = false,
                   .needs = std::make_shared<const VmNeeds>(std::move(needs))},
          .host = host,
          .tenant = reservation.vm.tenant};
}

}  // namespace

struct PlacementDesk::Parts {
  std::string reason_to_wait() const {
    const Millis until = note.inherited();
    if (until == 0 || ledger.look_began() > until) return {};
    return fmt::format(
        "reservations from before a restart or takeover may be live until the first look after {}",
        iso_second_text(until + kSecond));
  }

  void refuse_unless_open(SharedRecords& records, const std::string& cluster) {
    if (!owned) throw DeskClosed(kNotOwned);
    if (!ledger.look_began()) throw DeskClosed("the cluster has not been seen yet");
    if (!note.is_claimed()) records.use([&](Database& database) { note.claim(database, cluster); });
    if (const std::string reason = reason_to_wait(); !reason.empty()) throw DeskClosed(reason);
  }

  Ledger ledger;
  PromiseNote note;
  std::atomic<bool> owned = false;
};

PlacementDesk::PlacementDesk() : parts_(std::make_unique<Parts>()) {}
PlacementDesk::~PlacementDesk() = default;

void PlacementDesk::refresh(std::shared_ptr<const ClusterView> view, Millis began) {
  parts_->ledger.refresh(std::move(view), began);
}

void PlacementDesk::set_owned(bool owned) {
  if (!owned) parts_->owned = false;
  parts_->note.disclaim();
  parts_->owned = owned;
}

bool PlacementDesk::is_owned() const { return parts_->owned; }

void PlacementDesk::expect(std::span<const NamedAction> actions) { parts_->ledger.expect(actions); }

void PlacementDesk::add_reservations(Snapshot& snapshot) const {
  if (parts_->ledger.is_empty()) return;
  const VmNames shown(snapshot);
  std::map<std::string_view, HostId> hosts;
  for (const HostId host : snapshot.hosts.ids()) hosts.emplace(snapshot.hosts[host].spec.name, host);
  std::map<std::string_view, Rule*> rules;
  for (Rule& rule : snapshot.rules) rules.emplace(rule.name, &rule);
  parts_->ledger.for_each([&](const Ledger::Entry& reservation) {
    const auto host = hosts.find(reservation->placement.host);
    if (reservation->fulfilled || shown.find(reservation->id) || host == hosts.end()) return;
    // No VM can be made on a host that is down.
    if (!is_up(snapshot.hosts[host->second].state)) return;
    const VmId vm = snapshot.vms.add(stand_in_for(*reservation, host->second));
    for (const std::string& name : reservation->vm.rules) {
      if (const auto rule = rules.find(name); rule != rules.end()) rule->second->vms.push_back(vm);
    }
  });
}

std::string PlacementDesk::reason_to_wait(Database& records, const std::string& cluster) {
  if (!parts_->owned) return kNotOwned;
  if (!parts_->note.is_claimed()) parts_->note.claim(records, cluster);
  return parts_->reason_to_wait();
}

Placement PlacementDesk::advise(const PlacementQuestion& question, SharedRecords& records,
                                const std::string& cluster) {
  parts_->refuse_unless_open(records, cluster);
  return parts_->ledger.advise(question);
}

std::shared_ptr<const Reservation> PlacementDesk::reserve(const ReservationRequest& request, Millis now,
                                                          SharedRecords& records,
                                                          const std::string& cluster) {
  parts_->refuse_unless_open(records, cluster);
  if (!parts_->note.cover(now + request.hold_ms, records, cluster)) {
    parts_->owned = false;
    throw DeskClosed("another replica has taken the cluster over");
  }
  return parts_->ledger.reserve(request, now);
}

bool PlacementDesk::release(const std::string& id) { return parts_->ledger.release(id); }

}  // namespace berth::serve
