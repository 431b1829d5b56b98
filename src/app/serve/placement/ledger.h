// A cluster's reservations, and the fleet that counts them. Any thread may use it. No lock is held for longer
// than one placement takes, whatever the size of the fleet or the number of reservations.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "app/serve/cluster_view.h"
#include "app/serve/placement/reservation.h"
#include "fleet/named_action.h"

namespace berth::serve {

class Ledger {
 public:
  using Entry = std::shared_ptr<const Reservation>;

  static constexpr std::size_t kMostReservations = 500'000;

  Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  // As in PlacementDesk.
  void refresh(std::shared_ptr<const ClusterView> view, Millis began);
  void expect(std::span<const NamedAction> actions);
  Placement advise(const PlacementQuestion& question);
  Entry reserve(const ReservationRequest& request, Millis now);
  bool release(const std::string& id);

  // When the look that placements go by began. Absent before the first.
  std::optional<Millis> look_began() const;
  bool is_empty() const;
  // Every one that stays throughout, and perhaps those that come or go meanwhile.
  void for_each(const std::function<void(const Entry&)>& visit) const;

 private:
  struct Model;
  using Step = std::tuple<ActionType, std::string, std::string>;  // With its VM and host.
  struct Look {
    std::shared_ptr<const ClusterView> view;
    Millis began = 0;
  };
  struct Change {
    Entry entry;
    bool is_release = false;
  };

  std::unique_lock<std::mutex> lock_with_model();
  void rebuild(const Look& look);
  void carry_over(Model& model, Millis look_began);
  void drop(const Entry& entry);

  std::mutex building_;  // Taken before the other.
  mutable std::mutex mutex_;
  Look look_;
  std::unique_ptr<Model> model_;  // Only while it is in use.
  bool asked_ = false;            // Since the last refresh.
  int idle_looks_ = 0;
  std::map<std::string, Entry, std::less<>> by_id_;
  std::int64_t last_number_ = 0;
  std::optional<std::vector<Change>> meanwhile_;  // While the next model is being built.
  // Both under `building_`. What has finished since the look is not in it, so the second still has that.
  std::set<Step> expected_;
  std::set<Step> expected_since_look_;
};

}  // namespace berth::serve
