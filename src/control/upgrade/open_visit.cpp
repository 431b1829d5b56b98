#include "control/upgrade/open_visit.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/phrases.h"

namespace berth {

using StepState = StepRecord::State;

OpenVisit::OpenVisit(Worksite& site, VisitRecord record)
    : VisitRecord(std::move(record)), site_(site), since_(site.now()) {}

void OpenVisit::enter(Stage next) {
  stage = next;
  changed = since_ = site_.now();
  silent_since_.reset();
  tries_ = 0;
  save();
}

void OpenVisit::cancel(const std::string& why) {
  outcome = Outcome::kCancelled;
  cancel_waiting(why);
  site_.moves.withdraw(host);
  enter(Stage::kRestoring);
  tell("cancelled: " + detail);
}

void OpenVisit::cancel_waiting(const std::string& why) {
  for (StepRecord& step : steps) {
    if (step.state != StepState::kWaiting) continue;
    step.state = StepState::kCancelled;
    step.canary = false;
  }
  detail = why;
  if (outcome != Outcome::kOpen) return;
  save();
  if (has_begun()) tell("starting no more: " + why);
}

void OpenVisit::fail(const std::string& why) {
  CampaignState& state = site_.record.state;
  const bool canary = std::ranges::any_of(
      steps, [](const StepRecord& step) { return step.canary && step.state != StepState::kWaiting; });
  if (std::exchange(outcome, Outcome::kFailed) != Outcome::kFailed) ++state.failures;
  if (state.halted.empty() && canary) state.halted = fmt::format("the canary {} failed: {}", host, why);
  if (state.halted.empty() && state.failures >= site_.settings.max_failures)
    state.halted =
        fmt::format("{} failed, the last being {}: {}", count_text(state.failures, "host"), host, why);
  in_repair = true;
  cancel_waiting(why);
  enter(Stage::kRestoring);
  tell("marked for repair: " + why);
}

void OpenVisit::halt(const std::string& why) {
  if (!site_.record.state.halted.empty()) return;
  site_.record.state.halted = why;
  site_.stop(why, true);
  save();
}

void OpenVisit::save() {
  const VisitRecord& record = *this;
  site_.parts.journal.save(site_.record.state, &record);
  site_.record.visits.at(number - 1) = record;
}

void OpenVisit::tell(const std::string& text) {
  if (told_.insert(text).second && site_.options.on_news) site_.options.on_news(*this, text);
}

void OpenVisit::doubt(const std::string& finding) const {
  throw RemoteError(RemoteError::Kind::kBroken, host, finding);
}

void OpenVisit::require_up() const {
  if (!is_up(site_.state_of(host))) doubt("does not answer");
}

Millis OpenVisit::note_silence() {
  const Millis first = silent_since_.value_or(site_.now());
  silent_since_ = first;
  return site_.now() - first;
}

std::optional<std::string> OpenVisit::held_back() const {
  if (!site_.stopping().empty()) return site_.stopping();
  auto next = std::ranges::find(steps, StepState::kWaiting, &StepRecord::state);
  if (next == steps.end()) next = std::ranges::find(steps, StepState::kRan, &StepRecord::state);
  if (next == steps.end()) return std::nullopt;
  if (const auto blackout = site_.blackout(next->needs_ms))
    return fmt::format("{} would run in the blackout {}", next->title(), *blackout);
  const Millis left = window_end - site_.now();
  if (next->needs_ms <= left) return std::nullopt;
  return fmt::format("{} may need {}, and the window has {} left", next->title(),
                     duration_text(next->needs_ms),
                     duration_text(round_down(std::max<Millis>(left, 0), kSecond)));
}

bool OpenVisit::has_begun() const {
  return std::ranges::any_of(steps, [](const StepRecord& step) { return step.started.has_value(); });
}

bool OpenVisit::reboots() const {
  return std::ranges::any_of(steps, [](const StepRecord& step) {
    return step.reboot && (step.state == StepState::kWaiting || step.state == StepState::kRan);
  });
}

}  // namespace berth
