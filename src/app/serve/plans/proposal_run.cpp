#include "app/serve/plans/proposal_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/drain_check.h"
#include "app/open_host.h"
#include "app/serve/plans/draft_plan.h"
#include "app/serve/plans/plan_duties.h"
#include "base/blocked.h"
#include "base/remote_error.h"
#include "control/needless_move.h"
#include "report/runs.h"
#include "store/audit_trail.h"
#include "store/recollection.h"
#include "store/storage_error.h"

namespace berth::serve {
namespace {

using Kind = PlanProposal::Kind;
using State = PlanProposal::State;

std::string first_fault(const RunRecord& run) {
  auto found = std::ranges::find(run.actions, ActionState::kFailed, &ActionRecord::state);
  if (found == run.actions.end()) found = std::ranges::find_if_not(run.actions, is_fulfilled);
  return found == run.actions.end() ? "" : fmt::format(". {}: {}", found->action.deed(), found->detail);
}

}  // namespace

std::vector<NamedAction> unfinished_actions(const RunRecord& run) {
  std::vector<NamedAction> unfinished;
  for (const ActionRecord& record : run.actions) {
    if (!is_final(record.state)) unfinished.push_back(record.action);
  }
  return unfinished;
}

ProposalRun::ProposalRun(const ClusterShift& shift, ClusterBoard& board, Lease& lease)
    : shift_(shift),
      board_(board),
      lease_(lease),
      proposals_(shift.records),
      applier_(shift.live, lease, run_options(), [this](PlanRun& run, Millis wait) {
        shift_.wait(wait);
        if (std::string reason = reason_to_stop(); !reason.empty())
          run.halt({Halt::Cause::kAsked, std::move(reason)});
      }) {}

RunOptions ProposalRun::run_options() {
  const auto tell = [this](std::size_t index, const ActionRecord& record, std::optional<double> progress) {
    if (progress) return;
    shift_.log(news_text(index, record, progress));
    board_.update([&record](ClusterBoard::Status& status) {
      if (record.state == ActionState::kSucceeded) ++status.actions_done;
      if (record.state == ActionState::kFailed) ++status.actions_failed;
    });
  };
  return {.clock = shift_.clock.now,
          .is_interrupted = [this] { return !reason_to_stop().empty(); },
          .on_news = tell,
          .on_warning = shift_.log};
}

std::string ProposalRun::reason_to_stop() const {
  if (std::string reason = shift_.reason_to_stop(); !reason.empty() || proposal_.id == 0) return reason;
  return proposals_.find(proposal_.id).value_or(proposal_).is_open() ? "" : "it was dismissed";
}

void ProposalRun::settle() {
  if (applier_.settle(nullptr)) shift_.outdate_view();
}

void ProposalRun::drop_rest(const std::string& why) { applier_.drop_waiting(why); }

void ProposalRun::carry_out(PlanProposal proposal) {
  proposal_ = std::move(proposal);
  if (proposal_.kind == Kind::kOpen) {
    open_host();
    return;
  }
  if (proposal_.run > 0) {
    if (const RunRecord run = ActionLog(lease_).run(proposal_.run); has_ended(run)) {
      conclude(run);
      return;
    }
  }
  std::optional<ReadyPlan> ready = prepare();
  if (!ready || !begin(*ready)) return;

  std::set<std::string> approved_vms;
  if (proposal_.decided_by != kAutomatic) approved_vms = ready->advised_vms;
  const ApplyOutcome outcome = applier_.carry_out(std::move(*ready), std::move(approved_vms));
  shift_.outdate_view();
  if (has_ended(outcome.run)) {
    conclude(outcome.run);
    return;
  }
  const Halt halt = outcome.halt.value_or(Halt());
  advance(State::kRunning, "it waits: " + halt.reason);
  if (halt.cause == Halt::Cause::kRemote)
    throw RemoteError(RemoteError::Kind::kBroken, fmt::format("plan {}", proposal_.id), halt.reason);
}

std::optional<ReadyPlan> ProposalRun::prepare() {
  QuickLook seen = applier_.look();
  NamedPlan plan = stored_plan(proposals_, proposal_.id, seen.snapshot);
  try {
    // The configuration may have changed since it was approved.
    if (shift_.settings.of(Capability::kPower) < autonomy_needed(proposal_) &&
        std::ranges::count(plan.actions, ActionType::kPowerOn, &NamedAction::type) > 0)
      throw Blocked("it wakes a host, which the configuration no longer allows");
    return applier_.prepare(std::move(plan), std::move(seen),
                            fmt::format("{}{}", kProposalDigest, proposal_.id));
  } catch (const StalePlan& stale) {
    give_up("it is stale: " + stale.reason());
  } catch (const Blocked& forbidden) {
    give_up(forbidden.what());
  } catch (const RemoteError& error) {
    if (error.kind() != RemoteError::Kind::kDenied) throw;
    if (proposal_.run > 0) applier_.drop_waiting(error.what());
    advance(State::kFailed, error.what());
  }
  return std::nullopt;
}

void ProposalRun::give_up(const std::string& why) {
  if (proposal_.run > 0) applier_.drop_waiting("its plan went stale");
  if (advance(State::kSuperseded, why)) ask_again_if_drain();
  shift_.outdate_view();
}

// One transaction ties the proposal to its run, so that no crash can have it carried out twice.
bool ProposalRun::begin(ReadyPlan& ready) {
  if (ready.run.actions.empty()) {
    advance(State::kDone, "nothing was left to do");
    return false;
  }
  bool is_wanted = false;
  shift_.records.transaction([&] {
    is_wanted = advance(State::kRunning, "");
    if (!is_wanted || ready.run.number > 0) return;
    ready.run.summary = journal_summary(proposal_.id, ready.run.summary);
    ready.run.applied_by = proposal_.decided_by;
    applier_.begin(ready);
    proposal_.run = ready.run.number;
    advance(State::kRunning, "");
  });
  if (is_wanted)
    shift_.log(fmt::format("plan {}, approved by {}, is number {} in berth history: {}", proposal_.id,
                           proposal_.decided_by, proposal_.run, proposal_.summary));
  return is_wanted;
}

void ProposalRun::conclude(const RunRecord& run) {
  std::string outcome = tally_text(run) + first_fault(run);
  State state = run.count(ActionState::kFailed) > 0              ? State::kFailed
                : std::ranges::all_of(run.actions, is_fulfilled) ? State::kDone
                                                                 : State::kSuperseded;
  if (proposal_.kind == Kind::kDrain) {
    const std::vector<std::string> left =
        unfinished_drains(applier_.look().snapshot, {&proposal_.subject, 1});
    state = left.empty() ? State::kDone : State::kFailed;
    if (!left.empty()) outcome += ". The drain is not complete: " + left.front();
  }
  if (!advance(state, outcome)) return;
  shift_.log(fmt::format("plan {} is {}: {}", proposal_.id, proposal_.state_name(), outcome));
  if (state != State::kDone) ask_again_if_drain();
}

void ProposalRun::open_host() {
  if (!reason_to_stop().empty() || !advance(State::kRunning, "")) return;
  try {
    const bool opened = berth::open_host(shift_.live, lease_,
                                         {.host = proposal_.subject,
                                          .reason = fmt::format("plan {} of the service", proposal_.id),
                                          .done = shift_.clock.now(),
                                          .done_by = proposal_.decided_by});
    advance(State::kDone, opened ? "" : "it was not closed");
  } catch (const StorageError&) {
    throw;
  } catch (const InputError& error) {
    advance(State::kFailed, error.what());
  } catch (const Blocked& error) {
    advance(State::kFailed, error.what());
  }
  shift_.outdate_view();
}

void ProposalRun::ask_again_if_drain() {
  if (proposal_.kind != Kind::kDrain) return;
  Inquiry inquiry{.snapshot = applier_.look().snapshot, .settings = shift_.live.plan};
  inquiry.settings.now = shift_.clock.now();
  inquiry.settings.weights = shift_.view->settings.weights;
  inquiry.settings.refused = refused_moves(shift_.records, inquiry.snapshot);
  if (shift_.settings.of(Capability::kPower) == Autonomy::kOff) rule_out_waking(inquiry);
  propose_drain_again(proposals_, proposal_, std::move(inquiry));
}

bool ProposalRun::advance(State state, const std::string& outcome) {
  return proposals_.move_to(proposal_, state, outcome, shift_.clock.now());
}

}  // namespace berth::serve
