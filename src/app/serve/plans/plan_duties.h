// Migrations and power. The two duties meet only in the stored proposals, so that any replica can take over
// between them.
#pragma once

#include <memory>
#include <string>

#include "app/serve/cluster_board.h"
#include "app/serve/duty.h"
#include "store/audit_trail.h"
#include "store/proposals.h"

namespace berth::serve {

// Followed by its id, this is how the journal knows a proposal.
inline constexpr std::string_view kProposalDigest = "proposal ";
// The journal numbers plans for itself, so this leads from `berth history` back to the service. The console
// makes a link of it.
inline std::string journal_summary(std::int64_t id, const std::string& summary) {
  return "The service's plan " + std::to_string(id) + ": " + summary;
}

// How many of the latest tell what has been going on.
inline constexpr std::int64_t kRecentProposals = 50;

// Proposes what each new view calls for, and approves it where it may.
std::unique_ptr<Duty> planning_duty(std::shared_ptr<const PlacementDesk> desk);

// Carries out approved proposals, the oldest first.
std::unique_ptr<Duty> acting_duty(std::shared_ptr<ClusterBoard> board);

// Whether these two duties see to it.
inline bool is_moving(const PlanProposal& proposal) { return proposal.kind <= PlanProposal::Kind::kOpen; }

inline Autonomy autonomy_needed(const PlanProposal& approved) {
  return approved.decided_by == kAutomatic ? Autonomy::kAuto : Autonomy::kAdvise;
}

// Switching hosts off takes moves too.
inline Autonomy autonomy_for(PlanProposal::Kind kind, const LoopSettings& settings) {
  const Autonomy moves = settings.of(Capability::kMoves);
  return kind == PlanProposal::Kind::kPower && moves != Autonomy::kOff ? settings.of(Capability::kPower)
                                                                       : moves;
}

}  // namespace berth::serve
