// The room that `berth` keeps beyond what its VMs need now: for failures, and for new VMs.
#pragma once

#include "decide/risk/review.h"

namespace berth {

class SpareRoom {
 public:
  SpareRoom(const RiskReview& review, const Outlook& outlook);

  // Whether, without the hosts that are `leaving`, the totals suffice. It is quick, and not enough.
  bool enough_in_total(std::span<const HostId> leaving) const;
  // Whether every VM really has somewhere to restart.
  bool survives_failures() const;

  // Keeps a gap for the largest VM to restart in, on a host that stays, moving VMs aside if need be.
  // Other moves scatter the free memory, until a VM that needs most of a host has nowhere to go.
  void keep_refuge(std::span<const HostId> staying, bool may_move) const;

  // Wakes hosts, or opens a gap, where room is lacking.
  void restore() const;

 private:
  const RiskReview& review_;
  const Outlook& outlook_;
  std::size_t failures_;
};

}  // namespace berth
