// One review by the `berth` policy. Power, the risk of overload and moves are all priced in energy,
// and a change is made only if it gains more than its moves cost.
#pragma once

#include <span>
#include <utility>

#include "decide/power/power_draft.h"
#include "decide/risk/host_risks.h"

namespace berth {

// What the slight risk of any move is worth, for a VM of middling importance.
inline constexpr double kMoveWattHours = 6;

// The order in which to wake hosts and to fill empty ones, and the reverse of that in which to switch them
// off.
double wake_rank(const HostSpec& host);

struct RiskReview {
  PowerDraft& draft;
  HostRisks& risks;          // It follows the draft.
  double payback_hours = 0;  // For how long a gain is counted on.

  const Fleet& fleet() const { return draft.fleet(); }

  // The host, among `hosts`, on which the VM adds least risk, and the watts that this is worth.
  std::pair<double, HostId> safest_target(VmId vm, std::span<const HostId> hosts) const;
  // In watt-hours.
  double move_price(VmId vm, HostId from, HostId to) const;
  double price_of_moves(Draft::Mark since) const;
  double wake_rank(HostId host) const { return berth::wake_rank(fleet().spec(host)); }
};

// Moves VMs off hosts that are failing, short of memory, or at a risk that is worth moves.
void relieve_hosts(const RiskReview& review);

// Wakes a host and moves VMs to it, if that lowers the risk by more than the host and the moves cost.
void wake_for_risk(const RiskReview& review);

}  // namespace berth
