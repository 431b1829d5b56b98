// Places VMs for outside schedulers, and holds their room for a while. Any thread may use it. Its times are
// real ones, not the service clock's.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "app/serve/cluster_view.h"
#include "fleet/named_action.h"

namespace berth {
class Database;
}

namespace berth::serve {

class SharedRecords;
struct Placement;
struct PlacementQuestion;
struct Reservation;
struct ReservationRequest;

// The desk cannot answer now, though it may soon.
class DeskClosed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class PlacementDesk {
 public:
  PlacementDesk();
  PlacementDesk(const PlacementDesk&) = delete;
  PlacementDesk& operator=(const PlacementDesk&) = delete;
  ~PlacementDesk();

  // After each look, whose snapshot has no reservations added.
  void refresh(std::shared_ptr<const ClusterView> view, Millis began);
  void set_owned(bool owned);
  bool is_owned() const;
  // The unfinished actions of the plan being carried out. Those that are left out keep their room until the
  // next refresh. Call it before an action is checked against add_reservations, so that none slips between.
  void expect(std::span<const NamedAction> actions);
  // Each live one as an unmovable VM, after those that the snapshot has.
  void add_reservations(Snapshot& snapshot) const;
  // Why no VM may be placed or moved yet: an earlier owner's reservations may be live. Otherwise empty.
  // It uses the records once after each set_owned(true).
  std::string reason_to_wait(Database& records, const std::string& cluster);

  // Both throw DeskClosed, and an InputError for an unknown host or rule.
  Placement advise(const PlacementQuestion& question, SharedRecords& records, const std::string& cluster);
  // Nothing is held if its placement has no host. Throws Blocked if the id is taken.
  std::shared_ptr<const Reservation> reserve(const ReservationRequest& request, Millis now,
                                             SharedRecords& records, const std::string& cluster);
  // For a VM that will not be made. False if there is no such reservation.
  bool release(const std::string& id);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace berth::serve
