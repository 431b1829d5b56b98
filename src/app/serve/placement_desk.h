// Places VMs for outside schedulers, and holds their room for a while. Any thread may use it.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "app/serve/cluster_view.h"
#include "fleet/named_action.h"

namespace berth {
class Database;
}

namespace berth::serve {

class PlacementDesk {
 public:
  PlacementDesk();
  PlacementDesk(const PlacementDesk&) = delete;
  PlacementDesk& operator=(const PlacementDesk&) = delete;
  ~PlacementDesk();

  // After each look, as soon as it is made.
  void refresh(std::shared_ptr<const ClusterView> view);
  void set_owned(bool owned);
  // The unfinished actions of the plan being carried out. Those that are left out keep their room until the
  // next refresh. Call it before an action is checked against add_reservations, so that none slips between.
  void expect(std::span<const NamedAction> actions);
  // Each live one as an unmovable VM, after those that the snapshot has.
  void add_reservations(Snapshot& snapshot) const;
  // Why no VM may be placed or moved yet: an earlier owner's reservations may be live. Otherwise empty.
  // It reads the records once after each set_owned(true).
  std::string reason_to_wait(Database& records, const std::string& cluster);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace berth::serve
