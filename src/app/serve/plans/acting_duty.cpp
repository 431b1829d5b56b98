#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "app/serve/plans/auto_limits.h"
#include "app/serve/plans/plan_duties.h"
#include "app/serve/plans/plan_queue.h"
#include "app/serve/plans/proposal_run.h"
#include "base/blocked.h"
#include "base/remote_error.h"
#include "store/audit_trail.h"

namespace berth::serve {
namespace {

using State = PlanProposal::State;

std::vector<Alert> proposal_alerts(const std::vector<PlanProposal>& recent, Millis now) {
  std::vector<Alert> alerts;
  bool is_latest = true;
  for (const PlanProposal& proposal : recent) {
    if (!is_moving(proposal)) continue;
    if (proposal.state == State::kPending &&
        (proposal.created_by == kAutomatic || !proposal.outcome.empty())) {
      const std::string kind(proposal.kind_name());
      const std::string aim = proposal.subject.empty() ? "for " + kind : "to drain " + proposal.subject;
      alerts.push_back({"plan_pending", proposal.subject.empty() ? kind : proposal.subject,
                        Alert::Severity::kInfo, "a plan " + aim + " awaits approval"});
    }
    if (proposal.state == State::kFailed && is_latest && now - proposal.changed < kDay) {
      alerts.push_back({"plan_failed", std::to_string(proposal.id), Alert::Severity::kWarning,
                        fmt::format("plan {} failed: {}", proposal.id, proposal.outcome)});
    }
    if (proposal.state == State::kFailed || proposal.state == State::kDone) is_latest = false;
  }
  return alerts;
}

void supersede(const ClusterShift& shift, PlanProposal proposal, const std::string& why) {
  Proposals(shift.records).move_to(proposal, State::kSuperseded, why, shift.clock.now());
}

// The configuration may have changed since it was approved.
bool is_still_allowed(const PlanProposal& proposal, const LoopSettings& settings) {
  return autonomy_for(proposal.kind, settings) >= autonomy_needed(proposal);
}

class ActingDuty : public Duty {
 public:
  explicit ActingDuty(std::shared_ptr<ClusterBoard> board) : board_(std::move(board)) {}

  void attend(const ClusterShift& shift) override {
    const PlanQueue queue(shift.records, shift.live.name);
    if (shift.fresh || queue.open().size() != open_count_) {
      open_count_ = queue.open().size();
      const auto recent =
          Proposals(shift.records).list({.cluster = shift.live.name, .most = kRecentProposals});
      shift.raise(proposal_alerts(recent, shift.clock.now()));
      settle_leftovers(shift, recent);
    }
    queue.explain_order(shift.clock.now());
    if (!queue.plans().empty()) see_to(shift, queue.plans().front());
  }

 private:
  // Even a paused service finds out what became of the actions that were under way.
  void settle_leftovers(const ClusterShift& shift, const std::vector<PlanProposal>& recent) {
    const std::vector<RunRecord> last = past_runs(shift.records, shift.live.name, {.most = 1});
    if (last.empty() || has_ended(last.front())) return;
    if (!upgrades_under_way(shift.records, shift.live.name).empty()) return;
    const RunRecord& left = last.front();
    const auto origin = std::ranges::find(recent, left.number, &PlanProposal::run);
    const bool is_unwanted = origin != recent.end() && !origin->is_open();
    if (!is_unwanted && std::ranges::none_of(left.actions, under_way, &ActionRecord::state)) return;
    const std::unique_ptr<Lease> lease = try_lease(shift);
    if (!lease) return;
    ProposalRun run(shift, *board_, *lease);
    run.settle();
    if (is_unwanted && ActionLog(*lease).unfinished().value_or(RunRecord()).number == left.number)
      run.drop_rest(fmt::format("its plan was {}", origin->state_name()));
  }

  std::unique_ptr<Lease> try_lease(const ClusterShift& shift) {
    try {
      return std::make_unique<Lease>(shift.records, shift.live.name);
    } catch (const Blocked& busy) {
      lease_refusal_ = busy.what();
      return nullptr;
    }
  }

  static std::string reason_to_wait(const ClusterShift& shift, const PlanProposal& proposal) {
    if (std::string reason = shift.reason_to_stop(); !reason.empty()) return reason;
    if (proposal.kind == PlanProposal::Kind::kOpen) return "";
    if (std::string reason = upgrades_under_way(shift.records, shift.live.name); !reason.empty())
      return reason;
    if (const auto& blackout_at = shift.live.apply.blackout_at; blackout_at) {
      if (const auto blackout = blackout_at(shift.clock.now())) return "it is the blackout " + *blackout;
    }
    return "";
  }

  void see_to(const ClusterShift& shift, const PlanProposal& proposal) {
    if (!is_still_allowed(proposal, shift.settings)) {
      supersede(shift, proposal, "the configuration no longer allows it");
      return;
    }
    if (const std::string reason = reason_to_wait(shift, proposal); !reason.empty()) {
      note_wait(shift.records, proposal, reason, shift.clock.now());
      held_back_ = 0;
      return;
    }
    // One that stopped short by itself, as before a blackout, would only do so again at once.
    if (proposal.id == held_back_ && shift.clock.now() < retry_at_) return;
    const std::unique_ptr<Lease> lease = try_lease(shift);
    if (!lease) {
      note_wait(shift.records, proposal, lease_refusal_, shift.clock.now());
      return;
    }
    if (proposal.decided_by == kAutomatic && would_displace_a_persons_plan(shift.live, shift.clock.now())) {
      supersede(shift, proposal, "a plan of berth apply is unfinished");
      return;
    }
    ProposalRun run(shift, *board_, *lease);
    try {
      run.settle();
      run.carry_out(proposal);
    } catch (const RemoteError& error) {
      note_wait(shift.records, proposal, error.what(), shift.clock.now());
      throw;
    }
    held_back_ = proposal.id;
    retry_at_ = shift.clock.now() + shift.settings.every_ms;
  }

  std::shared_ptr<ClusterBoard> board_;
  std::size_t open_count_ = 0;
  std::string lease_refusal_;
  std::int64_t held_back_ = 0;
  Millis retry_at_ = 0;
};

}  // namespace

std::unique_ptr<Duty> acting_duty(std::shared_ptr<ClusterBoard> board) {
  return std::make_unique<ActingDuty>(std::move(board));
}

}  // namespace berth::serve
