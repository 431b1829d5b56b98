#include "control/upgrade/rollout.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/blocked.h"
#include "base/error.h"
#include "base/phrases.h"

namespace berth {
namespace {

using Kind = RolloutEnd::Kind;
using Stage = VisitRecord::Stage;

constexpr Millis kPlanEvery = kMinute;
constexpr Millis kMoveRound = kSecond / 4;
constexpr Millis kLookAtBlackoutEvery = 5 * kMinute;
// A host whose visit is cancelled so often is left out of the rest of the run.
constexpr int kMostCancellations = 3;
// Until then it is tried again in the next window, or after this in one that lasts for days.
constexpr Millis kLongestRest = 12 * kHour;

}  // namespace

Rollout::Rollout(RolloutParts parts, RolloutSettings settings, RolloutOptions options, CampaignRecord record)
    : site_(std::move(parts), std::move(settings), std::move(options), std::move(record)) {
  for (const VisitRecord& visit : site_.record.visits) {
    if (visit.stage != Stage::kEnded || visit.in_repair) runs_.emplace_back(site_, NextVisit{.visit = visit});
    for (const std::string& gate : visit.holds) {
      if (std::ranges::count(site_.parts.gates, gate, &Gate::name) > 0) continue;
      throw InputError(
          "upgrade.gates",
          fmt::format("the gate {} has yet to undo what it did for {}; put it back", gate, visit.host));
    }
  }
  const std::string& host = site_.options.host_to_clear;
  if (host.empty()) return;
  runs_.remove_if(
      [&host](const VisitRun& run) { return run.record().host != host || !run.record().in_repair; });
  if (runs_.empty()) throw Blocked(host + " is not in repair");
  for (VisitRun& run : runs_) run.clear_repair();
}

Millis Rollout::tick() {
  if (end_) return 0;
  if (!windows_extended_) bear([this] { extend_windows(); }, planning_silent_since_);
  const Millis round = std::min(site_.settings.poll_ms, kSecond);
  if (!windows_extended_ && site_.stopping().empty()) return round;

  if (!site_.moves_stuck) bear([this] { site_.moves.tick(); }, moves_silent_since_);
  if (!site_.moves.platform_failure().empty()) site_.stop(site_.moves.platform_failure(), true);
  site_.moves_stuck = moves_silent_since_ && site_.stopped_by_remote;
  site_.look_again();
  for (VisitRun& run : runs_) {
    const Stage before = run.record().stage;
    run.step();
    if (run.record().stage != before) plan_at_ = 0;
  }
  runs_.remove_if([](const VisitRun& run) { return run.is_over() && !run.record().in_repair; });

  if (!site_.stopping().empty() || !site_.options.host_to_clear.empty()) {
    if (is_working()) return round;
    end_ = early_end();
    return 0;
  }
  if (has_room_to_begin() && site_.now() >= plan_at_) bear([this] { plan(); }, planning_silent_since_);
  return site_.moves.idle() ? round : std::min(round, kMoveRound);
}

RolloutEnd Rollout::early_end() const {
  if (site_.stopped_by_remote) return {.kind = Kind::kRemote, .reason = site_.stop_reason};
  if (!site_.options.host_to_clear.empty()) return {};
  return {.kind = Kind::kStopped, .reason = site_.stopping()};
}

void Rollout::bear(const std::function<void()>& work, std::optional<Millis>& silent_since) {
  try {
    work();
    silent_since.reset();
  } catch (const RemoteError& error) {
    if (!silent_since) site_.warn(error.what());
    if (!silent_since || site_.expects_silence()) silent_since = site_.now();
    if (site_.now() - *silent_since >= site_.settings.patience_ms) site_.stop(error.what(), true);
  }
}

// A visit that an earlier process left may go on in a later window.
void Rollout::extend_windows() {
  const auto is_late = [this](const VisitRun& run) {
    return run.record().stage < Stage::kChecking && run.record().window_end < site_.now();
  };
  if (std::ranges::any_of(runs_, is_late)) {
    const std::optional<Stretch> window =
        agenda_at(survey(), site_.now(), AgendaSource::Reach::kThisWindow).window;
    for (VisitRun& run : runs_) {
      if (window && window->begin <= site_.now()) run.extend_window(window->end);
    }
  }
  windows_extended_ = true;
}

bool Rollout::is_working() const {
  if (!site_.moves.idle() && !site_.moves_stuck) return true;
  return std::ranges::any_of(runs_,
                             [](const VisitRun& run) { return run.record().is_busy() && !run.is_stuck(); });
}

bool Rollout::has_room_to_begin() const {
  const std::size_t busy =
      std::ranges::count_if(runs_, [](const VisitRun& run) { return run.record().is_busy(); });
  return busy < site_.settings.max_down && site_.moves.idle() &&
         std::ranges::none_of(runs_, &VisitRun::holds_others_back);
}

std::optional<Millis> Rollout::next_soak_end() const {
  std::optional<Millis> first;
  for (const VisitRun& run : runs_) {
    if (run.record().stage != Stage::kSoaking) continue;
    first = std::min(first.value_or(kNever), run.record().ended.value_or(0) + site_.settings.soak_ms);
  }
  return first;
}

Snapshot Rollout::survey() {
  std::vector<std::string> warnings;
  Snapshot snapshot = site_.parts.cluster.inventory->snapshot(Inventory::Look::kThorough, warnings);
  // A host that is being upgraded is expected to be silent at times.
  for (const std::string& warning : warnings) {
    if (!is_working() && snapshot_warnings_.insert(warning).second) site_.warn(warning);
  }
  return snapshot;
}

// Bad input must not keep the visits under way from their end.
Agenda Rollout::agenda_at(const Snapshot& snapshot, Millis time, AgendaSource::Reach reach) {
  CampaignProgress progress = progress_of(site_.record.visits);
  for (const VisitRun& run : runs_) {
    const VisitRecord& visit = run.record();
    const bool unconfirmed = visit.stage == Stage::kSoaking && reach == AgendaSource::Reach::kThisWindow &&
                             visit.ended.value_or(0) + site_.settings.soak_ms <= time;
    for (const StepRecord& step : visit.steps) {
      if (unconfirmed && step.canary) progress.canaries[{step.type, step.version, visit.model}] = kNever;
    }
  }
  try {
    return site_.parts.agenda.plan(snapshot, progress, set_aside(time), time, reach);
  } catch (const InputError& error) {
    if (!is_working()) throw;
    site_.stop(error.what(), false);
    return {};
  }
}

std::set<std::string> Rollout::set_aside(Millis time) const {
  std::set<std::string> hosts;
  std::map<std::string, int> cancellations;
  for (const VisitRecord& visit : site_.record.visits) {
    if (visit.outcome != VisitRecord::Outcome::kCancelled || visit.began < site_.options.since) continue;
    const bool rests =
        time < std::min(visit.window_end, visit.changed + kLongestRest) && visit.detail != kRunsBerth;
    if (++cancellations[visit.host] >= kMostCancellations || rests) hosts.insert(visit.host);
  }
  return hosts;
}

void Rollout::plan() {
  const Snapshot snapshot = survey();
  Agenda agenda = agenda_at(snapshot, site_.now(), AgendaSource::Reach::kThisWindow);
  plan_at_ = std::min(site_.now() + kPlanEvery, agenda.next_start.value_or(kNever));
  if (site_.blackout(0) && !agenda.due.empty()) {
    agenda.due.clear();
    agenda.next_start = site_.now() + kLookAtBlackoutEvery;
  }
  if (!site_.options.may_begin && !agenda.due.empty()) {
    site_.stop("a visit has just become due; run this again", false);
    return;
  }
  std::string own_host;
  std::vector<std::string> objections;
  for (NextVisit& next : agenda.due) {
    if (const auto why = objection(next, snapshot)) {
      objections.push_back(next.visit.host + ": " + *why);
    } else if (next.needs_hand_over) {
      own_host = next.visit.host;
    } else {
      begin(std::move(next));
    }
  }
  const std::optional<Millis> soak_end = next_soak_end();
  if (is_working() || !site_.stopping().empty() || (soak_end && *soak_end <= site_.now())) return;
  if (!own_host.empty() && !soak_end) {
    end_ = {.kind = Kind::kHandOver, .host = own_host};
  } else if (!objections.empty() && !soak_end) {
    end_ = {.kind = Kind::kBlocked, .reason = "no more hosts may go down", .blockers = objections};
  } else {
    end_ = look_ahead(snapshot, agenda);
  }
}

// The scheduler keeps to these limits too. They are checked apart from the code that chose.
std::optional<std::string> Rollout::objection(const NextVisit& next, const Snapshot& snapshot) const {
  const std::set<std::string> down = site_.hosts_down(snapshot, Stage::kWaking);
  if (down.contains(next.visit.host)) return "it is already down";
  return site_.crowding(next.visit.host, down, site_.parts.agenda.duties(snapshot));
}

void Rollout::begin(NextVisit next) {
  VisitRecord& visit = next.visit;
  visit.number = std::ssize(site_.record.visits) + 1;
  visit.run_by = site_.options.run_by;
  visit.began = visit.changed = site_.now();
  visit.stage = visit.asleep ? Stage::kWaking : Stage::kAdmitting;
  visit.was_closed = visit.was_closed || visit.asleep;
  // A command that ended well in a visit that was cut short is not run again.
  std::map<std::string, const StepRecord*> latest;
  for (const VisitRecord& earlier : site_.record.visits) {
    for (const StepRecord& step : earlier.steps) {
      if (earlier.host == visit.host && step.state != StepRecord::State::kCancelled)
        latest[step.type] = &step;
    }
  }
  std::vector<std::string> titles;
  for (StepRecord& step : visit.steps) {
    titles.push_back(step.title());
    const StepRecord* earlier = latest[step.type];
    if (earlier == nullptr || earlier->version != step.version || earlier->state != StepRecord::State::kRan)
      continue;
    step.state = StepRecord::State::kRan;
    step.detail = "its command ran in an earlier visit";
  }
  site_.parts.journal.save(site_.record.state, &visit);
  site_.record.visits.push_back(visit);
  if (site_.options.on_news) site_.options.on_news(visit, "begins its visit, for " + list_text(titles));
  runs_.emplace_back(site_, std::move(next));
}

RolloutEnd Rollout::look_ahead(const Snapshot& snapshot, const Agenda& present) {
  const Millis now = site_.now();
  const bool is_open = present.window && present.window->begin <= now;
  const Millis closes = is_open ? std::min(present.window->end, now + kLongestRest) : now;
  const std::optional<Millis> soak_end = next_soak_end();
  RolloutEnd rest{.kind = Kind::kResting, .reason = "a canary's soak", .until = soak_end.value_or(kNever)};
  if (const Millis start = present.next_start.value_or(kNever); is_open && start < rest.until) {
    rest.until = start;
    rest.reason = "the next visit";
  }
  if (rest.until < closes) return rest;

  const Agenda later = agenda_at(snapshot, closes, AgendaSource::Reach::kAllWindows);
  const bool has_work = later.window && (later.next_start || !later.due.empty());
  if (has_work && later.window->begin < rest.until) {
    rest.until = std::max(later.window->begin, closes);
    rest.reason = later.window->begin < closes ? "another try" : "the next window";
  }
  rest.in_later_window = true;
  if (rest.until != kNever) return rest;

  RolloutEnd blocked{.kind = Kind::kBlocked, .blockers = later.blockers};
  for (const std::string& host : set_aside(closes))
    blocked.blockers.push_back(fmt::format("{}: its visit was cancelled {} times", host, kMostCancellations));
  const CampaignProgress progress = progress_of(site_.record.visits);
  if (later.pending > 0) {
    blocked.reason = count_text(later.pending, "upgrade") + " cannot be scheduled";
  } else if (!progress.in_repair.empty()) {
    blocked.reason = count_text(progress.in_repair.size(), "host") + " must be repaired";
  } else {
    site_.record.state = {};
    site_.parts.journal.save(site_.record.state, nullptr);
    return {};
  }
  return blocked;
}

}  // namespace berth
