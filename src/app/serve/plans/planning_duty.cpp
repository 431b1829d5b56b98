#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "app/serve/alert_book.h"
#include "app/serve/plans/auto_limits.h"
#include "app/serve/plans/draft_plan.h"
#include "app/serve/plans/plan_duties.h"
#include "app/serve/plans/plan_queue.h"
#include "app/serve/plans/power_plan.h"
#include "control/fresh_view.h"
#include "formats/snapshot/restraints.h"
#include "store/audit_trail.h"

namespace berth::serve {
namespace {

using Kind = PlanProposal::Kind;
using State = PlanProposal::State;

constexpr Millis kPowerPlanEvery = 15 * kMinute;
// A sound plan is not swapped for another while a person may be reading it.
constexpr Millis kReadingTime = 30 * kMinute;

// The decisions on one view.
class Round {
 public:
  Round(const ClusterShift& shift, const PlacementDesk& desk)
      : shift_(shift),
        proposals_(shift.records),
        now_(shift.clock.now()),
        inquiry_(inquiry_about(*shift.view, desk, shift.settings)),
        open_(proposals_.list({.cluster = shift.live.name, .open_only = true})) {}

  // The cluster is about to change, so a plan for it would be out of date.
  bool is_busy() const {
    const auto is_approved = [](const PlanProposal& each) {
      return is_moving(each) && each.is_open() && each.state != State::kPending;
    };
    return std::ranges::any_of(open_, is_approved) ||
           !upgrades_under_way(shift_.records, shift_.live.name).empty();
  }

  // Returns whether the cluster needs no move.
  bool plan_moves(std::vector<Alert>& alerts) {
    if (shift_.settings.of(Capability::kMoves) == Autonomy::kOff) {
      withdraw(Kind::kMoves, "moves are off");
      return false;
    }
    const DraftPlan draft(inquiry_);
    for (const Blocker& blocker : draft.answer.blockers)
      alerts.push_back({.kind = kBlocked, .subject = blocker.subject, .text = blocker_text(blocker)});
    if (draft.is_empty()) withdraw(Kind::kMoves, "it is no longer needed");
    if (!draft.is_empty() && !approve_alone(Kind::kMoves, draft)) propose(Kind::kMoves, draft);
    return draft.is_empty();
  }

  void plan_power() {
    const std::optional<DraftPlan> draft = draft_power_plan(inquiry_, shift_.records);
    if (!draft) withdraw(Kind::kPower, "it is no longer worth doing");
    if (draft && !approve_alone(Kind::kPower, *draft) && !can_wait_) propose(Kind::kPower, *draft);
  }

  void withdraw(Kind kind, const std::string& why) {
    for (PlanProposal& proposal : open_) {
      if (proposal.kind == kind) supersede(proposal, why);
    }
  }

  // Returns whether one about power was among them.
  bool withdraw_stale() {
    bool power = false;
    std::optional<FreshView> view;
    for (PlanProposal& proposal : open_) {
      if (!is_moving(proposal) || proposal.state != State::kPending) continue;
      if (!view) view.emplace(inquiry_.snapshot);
      NamedPlan plan = stored_plan(proposals_, proposal.id, inquiry_.snapshot);
      const std::optional<std::string> fault =
          plan.actions.empty() ? "nothing of it is left to do" : view->check_plan(plan.actions, plan.copying);
      const bool is_old = now_ - proposal.created > shift_.live.apply.max_plan_age_ms / 2;
      if (!is_old && !fault) continue;
      const std::string why =
          fault ? "it no longer fits the cluster: " + *fault : "nobody approved it in time";
      if (supersede(proposal, why) && !is_old) propose_drain_again(proposals_, proposal, inquiry_);
      power = power || proposal.kind == Kind::kPower;
    }
    return power;
  }

 private:
  static std::string blocker_text(const Blocker& blocker) {
    const std::string text = blocker.reason.starts_with(blocker.subject)
                                 ? blocker.reason
                                 : blocker.subject + ": " + blocker.reason;
    return blocker.remedy.empty() ? text : text + "; " + blocker.remedy;
  }

  bool supersede(PlanProposal& proposal, const std::string& why) {
    return proposal.state == State::kPending && proposals_.move_to(proposal, State::kSuperseded, why, now_);
  }

  bool was_dismissed(const DraftPlan& draft) const {
    return proposals_.was_dismissed(shift_.live.name, draft.digest(), now_ - kDismissalHolds);
  }

  // As much of the draft as needs nobody's approval.
  DraftPlan restrained(const DraftPlan& draft, std::size_t most_moves) const {
    const bool may_wake = shift_.settings.of(Capability::kPower) == Autonomy::kAuto;
    const Dismissals dismissed = recent_dismissals(shift_.records, shift_.live.name, now_);
    const Snapshot& snapshot = draft.inquiry.snapshot;
    const auto needs_a_person = [&](const Action& action) {
      if (action.vm)
        return action.needs_approval || dismissed.vms.contains(snapshot.vms[action.vm].spec.name);
      return (action.type == ActionType::kPowerOn && !may_wake) ||
             dismissed.hosts.contains(snapshot.hosts[action.host].spec.name);
    };
    if (draft.count(ActionType::kMigrate) <= most_moves &&
        std::ranges::none_of(draft.answer.plan.actions, needs_a_person))
      return draft;

    Inquiry inquiry = draft.inquiry;
    inquiry.settings.max_moves = std::min(inquiry.settings.max_moves, most_moves);
    if (!may_wake) rule_out_waking(inquiry);
    for (SnapshotVm& vm : inquiry.snapshot.vms) {
      if (vm.spec.automation == Automation::kAdvise || dismissed.vms.contains(vm.spec.name))
        hold_in_place(vm.spec, "moves only with a person's approval");
    }
    for (SnapshotHost& host : inquiry.snapshot.hosts) {
      if (!dismissed.hosts.contains(host.spec.name)) continue;
      host.spec.keep_on = true;
      if (host.state == HostState::kOff) host.state = HostState::kFailed;
    }
    return DraftPlan(std::move(inquiry));
  }

  // Plans for power must not spend the moves that a broken rule or a hot host may yet need.
  std::size_t moves_kept_from(Kind kind, const DraftPlan& draft) const {
    if (kind != Kind::kPower) return 0;
    return shift_.settings.moves_per_day / (draft.count(ActionType::kPowerOn) > 0 ? 4 : 2);
  }

  bool approve_alone(Kind kind, const DraftPlan& draft) {
    if (autonomy_for(kind, shift_.settings) != Autonomy::kAuto || was_dismissed(draft)) return false;
    why_ask_ = shift_.reason_to_stop();
    if (!why_ask_.empty()) return false;
    const AutoAllowance allowance =
        auto_allowance(shift_.live, proposals_.list({.cluster = shift_.live.name, .most = kRecentProposals}),
                       shift_.settings, now_);
    can_wait_ =
        kind == Kind::kPower && std::ranges::none_of(draft.answer.plan.actions, &Action::needs_approval);
    why_ask_ = allowance.refusal;
    if (!why_ask_.empty()) return false;

    const std::size_t kept = std::min(allowance.moves, moves_kept_from(kind, draft));
    const DraftPlan allowed = restrained(draft, allowance.moves - kept);
    const bool switches = allowed.count(ActionType::kPowerOn) + allowed.count(ActionType::kPowerOff) > 0;
    if (allowed.is_empty() || (kind == Kind::kPower && !switches)) {
      why_ask_ =
          "it has an action that needs approval or was lately dismissed, or more moves than are left for the "
          "day";
      return false;
    }
    PlanProposal proposal = allowed.proposal(kind, kAutomatic, now_);
    proposal.state = State::kApproved;
    proposal.decided_by = kAutomatic;
    replace(proposal, allowed);
    return true;
  }

  void propose(Kind kind, const DraftPlan& draft) {
    PlanProposal proposal = draft.proposal(kind, kAutomatic, now_);
    const auto serves = [&](const PlanProposal& other) {
      return other.kind == kind && other.state == State::kPending &&
             (other.digest == proposal.digest ||
              static_cast<double>(now_ - other.created) < kReadingTime * shift_.clock.speed);
    };
    if (std::ranges::any_of(open_, serves) || was_dismissed(draft)) return;
    proposal.outcome = why_ask_;
    replace(proposal, draft);
  }

  void replace(PlanProposal& proposal, const DraftPlan& draft) {
    const std::string document = draft.document();
    shift_.records.transaction([&] {
      proposals_.add(proposal, document);
      withdraw(proposal.kind, fmt::format("plan {} took its place", proposal.id));
    });
  }

  const ClusterShift& shift_;
  Proposals proposals_;
  Millis now_;
  Inquiry inquiry_;
  std::vector<PlanProposal> open_;
  std::string why_ask_;    // Although the capability is `auto`.
  bool can_wait_ = false;  // What was not approved is about power, and `auto` will come back to it.
};

class PlanningDuty : public Duty {
 public:
  explicit PlanningDuty(std::shared_ptr<const PlacementDesk> desk) : desk_(std::move(desk)) {}

  void attend(const ClusterShift& shift) override {
    if (!shift.fresh) return;
    Round round(shift, *desk_);
    if (round.withdraw_stale()) plan_power_at_ = -kNever;
    if (round.is_busy()) return;

    std::vector<Alert> alerts;
    const bool is_settled = round.plan_moves(alerts);
    shift.raise(std::move(alerts));
    if (!shift.view->can_switch_power || autonomy_for(Kind::kPower, shift.settings) == Autonomy::kOff) {
      round.withdraw(Kind::kPower, "power is off");
    } else if (is_settled && shift.clock.now() >= plan_power_at_) {
      plan_power_at_ = shift.clock.now() + kPowerPlanEvery;
      round.plan_power();
    }
  }

 private:
  std::shared_ptr<const PlacementDesk> desk_;
  Millis plan_power_at_ = -kNever;
};

}  // namespace

std::unique_ptr<Duty> planning_duty(std::shared_ptr<const PlacementDesk> desk) {
  return std::make_unique<PlanningDuty>(std::move(desk));
}

}  // namespace berth::serve
