// The room that `berth` keeps beyond what its VMs need now: for failures, and for new VMs.
#pragma once

#include "decide/risk/bursts.h"
#include "decide/risk/review.h"

namespace berth {

class SpareRoom {
 public:
  SpareRoom(const RiskReview& review, const Outlook& outlook, const Bursts& bursts);

  // Whether, without the hosts that are `leaving`, the totals suffice. It is quick, and not enough.
  bool enough_in_total(std::span<const HostId> leaving) const;
  // Whether, as the draft stands, a burst of requests would fit and every VM has somewhere to restart.
  bool suffices() const { return bursts_.have_room() && survives_failures(); }

  // Keeps a gap for the largest VM to restart in, on a host that stays, moving VMs aside if need be.
  // Other moves scatter the free memory, until a VM that needs most of a host has nowhere to go.
  void keep_refuge(std::span<const HostId> staying, bool may_move) const;

  // Wakes hosts, or opens a gap, where room is lacking.
  void restore() const;

 private:
  bool survives_failures() const;

  const RiskReview& review_;
  const Outlook& outlook_;
  const Bursts& bursts_;
  std::size_t failures_;
};

}  // namespace berth
