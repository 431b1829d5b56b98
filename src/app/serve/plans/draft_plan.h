// A plan made from a view, on its way to becoming a proposal.
#pragma once

#include <string>

#include "app/serve/cluster_view.h"
#include "config/loop_settings.h"
#include "formats/plan_reader.h"
#include "report/answers/answers.h"
#include "store/proposals.h"

namespace berth::serve {

class PlacementDesk;

// The view with the room that outside schedulers hold, and without sleeping hosts if `power` is off.
Inquiry inquiry_about(const ClusterView& view, const PlacementDesk& desk, const LoopSettings& settings);

// So that a plan wakes no host.
void rule_out_waking(Inquiry& inquiry);

struct DraftPlan {
  explicit DraftPlan(Inquiry asked);

  Inquiry inquiry;
  ExplainedPlan answer;

  bool is_empty() const { return answer.plan.actions.empty(); }
  std::size_t count(ActionType type) const;
  std::string digest() const;
  std::string document() const { return brief_plan_json(inquiry, answer); }
  // Pending, and not yet stored.
  PlanProposal proposal(PlanProposal::Kind kind, const std::string& by, Millis now) const;
};

// Throws an InputError if there is no such host.
DraftPlan draft_drain(Inquiry inquiry, const std::string& host);

// For a drain that has gone stale or left VMs. Whoever asked still wants the host empty, but has not seen the
// new moves.
void propose_drain_again(const Proposals& proposals, const PlanProposal& earlier, Inquiry inquiry);

NamedPlan stored_plan(const Proposals& proposals, std::int64_t id);
// Without the moves of VMs that have gone since, and without emptying a host for sleep that has gained a VM.
// What is left must be checked again.
NamedPlan stored_plan(const Proposals& proposals, std::int64_t id, const Snapshot& now);

}  // namespace berth::serve
