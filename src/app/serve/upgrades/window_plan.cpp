#include "app/serve/upgrades/window_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "store/audit_trail.h"

namespace berth::serve {
namespace {

using State = PlanProposal::State;

// In a window of days, what is stuck must not keep the other hosts from being proposed.
constexpr Millis kLongestStuck = 12 * kHour;

// It names only the window, since the same hosts in another order would be no new question. One that is
// always open ends where the planner stops looking, which is later every day.
std::string digest_of(const Stretch& window) {
  return window.length() > 365 * kDay ? "upgrades at any time" : fmt::format("upgrades until {}", window.end);
}

}  // namespace

std::optional<WindowPlan> WindowPlan::find_open(const ClusterShift& shift) {
  const Proposals proposals(shift.records);
  for (const PlanProposal& proposal : proposals.list({.cluster = shift.live.name, .open_only = true})) {
    if (proposal.kind == PlanProposal::Kind::kUpgrade)
      return WindowPlan(proposal, permit_in(proposals.document(proposal.id)));
  }
  return std::nullopt;
}

std::optional<WindowPlan> WindowPlan::propose(const ClusterShift& shift, const Calendar::Offer& offer) {
  const Millis now = shift.clock.now();
  const bool automatic = is_automatic(shift.settings);
  if (now >= offer.permit.window.end) return std::nullopt;
  if (automatic && (!offer.permit.covers(now) || !shift.reason_to_stop().empty())) return std::nullopt;
  PlanProposal proposal{.cluster = shift.live.name,
                        .kind = PlanProposal::Kind::kUpgrade,
                        .state = automatic ? State::kApproved : State::kPending,
                        .summary = offer.summary,
                        .digest = digest_of(offer.permit.window),
                        .created = now,
                        .created_by = kAutomatic,
                        .decided_by = automatic ? kAutomatic : ""};
  const Proposals proposals(shift.records);
  if (proposals.was_dismissed(proposal.cluster, proposal.digest, now - kDay)) return std::nullopt;
  proposals.add(proposal, offer.document);
  return WindowPlan(std::move(proposal), offer.permit);
}

bool WindowPlan::is_approved(const LoopSettings& settings) const {
  return proposal_.is_open() && proposal_.state != State::kPending &&
         (proposal_.decided_by != kAutomatic || is_automatic(settings));
}

void WindowPlan::reread(const Shift& shift) {
  proposal_ = Proposals(shift.records).find(proposal_.id).value_or(PlanProposal{.state = State::kSuperseded});
}

bool WindowPlan::advance(const Shift& shift, State state, const std::string& outcome) {
  if (!proposal_.is_open()) return false;
  if (state == proposal_.state && outcome == proposal_.outcome) return true;
  const bool advanced = Proposals(shift.records).move_to(proposal_, state, outcome, shift.clock.now());
  reread(shift);
  return advanced;
}

bool WindowPlan::begin(const Shift& shift) { return advance(shift, State::kRunning, ""); }

void WindowPlan::wait(const Shift& shift, const std::string& why) { advance(shift, proposal_.state, why); }

// A plan that a person may be reading stays, however the schedule shifts, unless it has become untrue.
std::optional<std::string> WindowPlan::outdated_by(const Calendar& calendar, Millis now) const {
  const auto overlaps = [this](const Stretch& window) {
    return window.begin < permit_.window.end && permit_.window.begin < window.end;
  };
  if (std::ranges::none_of(calendar.windows, overlaps)) return "its window is no longer configured";
  const auto is_pending = [&calendar](const auto& upgrade) { return calendar.pending.contains(upgrade); };
  if (proposal_.state == State::kPending) {
    if (!std::ranges::all_of(permit_.upgrades, is_pending)) return "some of it is no longer pending";
    if (has_new_list_ && calendar.offer && calendar.offer->permit.upgrades != permit_.upgrades)
      return "the list of pending upgrades has changed";
  } else if (std::ranges::none_of(permit_.upgrades, is_pending)) {
    return "nothing of it is pending any more";
  } else if (stuck_since_ != kNever && (has_new_list_ || now - stuck_since_ >= kLongestStuck)) {
    return proposal_.outcome;
  }
  return std::nullopt;
}

void WindowPlan::review(const Shift& shift, const CampaignStanding& standing,
                        const std::optional<Calendar>& calendar) {
  if (!proposal_.is_open() || standing.is_under_way) return;
  const Millis now = shift.clock.now();
  const bool is_pending = proposal_.state == State::kPending;
  std::optional<std::string> why;
  if (!standing.halt.empty()) {
    why = "the campaign is halted, as " + standing.halt;
  } else if (now >= permit_.window.end) {
    why = "its window has closed" + (stuck_since_ == kNever ? "" : ", and " + proposal_.outcome);
  } else if (is_pending && is_automatic(shift.settings)) {
    why = "upgrades no longer need approval";
  } else if (!is_pending && !is_approved(shift.settings)) {
    why = "upgrades need a person's approval now";
  } else if (calendar) {
    why = outdated_by(*calendar, now);
  }
  if (why) end(shift, standing.progress, *why);
  if (is_pending && calendar) has_new_list_ = false;
}

void WindowPlan::end(const Shift& shift, const CampaignProgress& progress, const std::string& why) {
  if (proposal_.state != State::kRunning) {
    advance(shift, State::kSuperseded, why);
    return;
  }
  std::size_t done = 0;
  bool broke = false;
  for (const auto& upgrade : permit_.upgrades) {
    done += progress.done.count(upgrade);
    broke = broke || progress.in_repair.contains(std::get<0>(upgrade));
  }
  const std::size_t all = permit_.upgrades.size();
  advance(shift, broke || done == 0 ? State::kFailed : State::kDone,
          done == all && !broke ? count_text(all, "upgrade") + " done"
                                : fmt::format("{} of {} done; {}", done, count_text(all, "upgrade"), why));
}

}  // namespace berth::serve
