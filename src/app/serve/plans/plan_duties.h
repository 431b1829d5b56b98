// Migrations and power. The two duties meet only in the stored proposals, so that any replica can take over
// between them.
#pragma once

#include <memory>

#include "app/serve/cluster_board.h"
#include "app/serve/duty.h"
#include "store/proposals.h"

namespace berth::serve {

// Proposes what each new view calls for, and approves it where it may.
std::unique_ptr<Duty> planning_duty(std::shared_ptr<const PlacementDesk> desk);

// Carries out approved proposals, the oldest first.
std::unique_ptr<Duty> acting_duty(std::shared_ptr<ClusterBoard> board);

// Whether these two duties see to it.
inline bool is_moving(const PlanProposal& proposal) { return proposal.kind <= PlanProposal::Kind::kOpen; }

// Switching hosts off takes moves too.
inline Autonomy autonomy_for(PlanProposal::Kind kind, const LoopSettings& settings) {
  const Autonomy moves = settings.of(Capability::kMoves);
  return kind == PlanProposal::Kind::kPower && moves != Autonomy::kOff ? settings.of(Capability::kPower)
                                                                       : moves;
}

}  // namespace berth::serve
