#include "app/serve/scaling/scale_plans.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/scale/round_json.h"
#include "base/phrases.h"
#include "config/scale_config.h"
#include "platforms/connection.h"
#include "store/audit_trail.h"

namespace berth::serve {
namespace {

using State = PlanProposal::State;

constexpr std::int64_t kMostOpen = 100'000;
// Between two proposals for one service.
constexpr Millis kLeastGap = 10 * kMinute;
// For an autoscaler to follow, or for a write to get through.
constexpr Millis kLongestRun = 30 * kMinute;

std::vector<PlanProposal> open_proposals(Database& records) {
  return Proposals(records).list({.cluster = kServicesScope, .open_only = true, .most = kMostOpen});
}

// An approval is for one workload and one way of changing it.
std::string digest_of(const ScaledService& service, int count) {
  return fmt::format("{} {} for {} as {}", service_mode_name(service.mode), count,
                     service.workload.value_or(WorkloadId()).text(), service.name);
}

// By more than a quarter, and more than one replica.
bool has_moved_on(const ScaleChange& change, int wanted) {
  return std::abs(wanted - change.to) > std::max(1, change.to / 4);
}

// A policy's reason is about the count that it wants, so this tells of the count that there is.
std::string present_count_text(const ScaledService& service, int replicas, std::optional<double> load,
                               std::optional<double> forecast) {
  const ScaleMetric& metric = service.settings.metrics.front();
  if (!metric.capacity || !load) return "";
  const double served = replicas * *metric.capacity;
  const auto figure = [served](double value) {
    return number_text(value, served < 1 ? 3 : served < 100 ? 1 : 0);
  };
  return fmt::format("The present {} can serve {}, and {} is {}{}. ", count_text(replicas, "replica"),
                     figure(served), metric.name, figure(*load),
                     forecast ? " and may reach " + figure(*forecast) : "");
}

}  // namespace

ScalePlans::ScalePlans(const Shift& shift, const std::vector<ScaledService>& services) {
  const bool advises = shift.settings.of(Capability::kScaling) == Autonomy::kAdvise;
  for (const PlanProposal& proposal : open_proposals(shift.records)) {
    const JsonDocument document =
        parse_json(Proposals(shift.records).document(proposal.id), "the stored plan", "a change of a count");
    const auto count = [&document](std::string_view key) {
      return static_cast<int>(
          member(JsonValue(document), key).whole_number(0, std::numeric_limits<int>::max()));
    };
    Plan plan{proposal, {count("from"), count("to")}};
    const auto service = std::ranges::find(services, proposal.subject, &ScaledService::name);
    if (!advises || service == services.end() || digest_of(*service, plan.change.to) != proposal.digest ||
        !open_.emplace(proposal.subject, plan).second)
      advance(shift, plan, State::kSuperseded, "the configuration has changed");
    proposed_at_.emplace(proposal.subject, proposal.created);
  }
}

// If a person has decided meanwhile, it stays as it is, and the next `take_approvals` learns of that.
void ScalePlans::advance(const Shift& shift, Plan& plan, State state, const std::string& outcome) {
  if (state == plan.proposal.state && outcome == plan.proposal.outcome) return;
  Proposals(shift.records).move_to(plan.proposal, state, outcome, shift.clock.now());
}

std::map<std::string, ScaleChange> ScalePlans::take_approvals(const Shift& shift, const std::string& stop) {
  if (open_.empty()) return {};
  std::map<std::string, Plan> still_open;
  std::map<std::string, ScaleChange> running;
  for (const PlanProposal& proposal : open_proposals(shift.records)) {
    const auto known = open_.find(proposal.subject);
    if (known == open_.end() || known->second.proposal.id != proposal.id) continue;
    Plan& plan = still_open[proposal.subject] = {proposal, known->second.change};
    if (proposal.state == State::kPending) continue;
    advance(shift, plan, stop.empty() ? State::kRunning : proposal.state, stop);
    if (plan.proposal.state == State::kRunning) running.emplace(proposal.subject, plan.change);
  }
  open_ = std::move(still_open);
  return running;
}

void ScalePlans::judge(const Shift& shift, Plan& plan, const ServiceNews& news) {
  const auto& [service, report] = news;
  const ScaleChange& change = plan.change;
  const bool is_running = plan.proposal.state == State::kRunning;
  const bool is_followed = is_running && service->mode == ServiceMode::kPublish;
  const Millis age = shift.clock.now() - plan.proposal.changed;
  const int replicas = report.replicas.value_or(change.from);
  const bool is_sure = report.decision && report.decision->mode != ScaleMode::kHolding;
  const int wanted = is_sure ? report.decision->replicas : change.to;

  if (is_running && (report.action == ScaleAction::kWritten || replicas == change.to)) {
    advance(shift, plan, State::kDone, fmt::format("the count is {}", change.to));
  } else if (is_followed && change.is_reached(replicas)) {
    advance(shift, plan, State::kDone, fmt::format("the count is {}", replicas));
  } else if (replicas != change.from && !is_followed) {
    advance(shift, plan, State::kSuperseded, fmt::format("the count has become {}", replicas));
  } else if (!change.suits(wanted) ||
             (plan.proposal.state == State::kPending && age >= kLeastGap && has_moved_on(change, wanted))) {
    advance(shift, plan, State::kSuperseded, fmt::format("the recommendation has moved on to {}", wanted));
  } else if (is_running && plan.proposal.outcome.empty() && age >= kLongestRun) {
    const bool published = report.action == ScaleAction::kPublished;
    advance(shift, plan, published ? State::kDone : State::kFailed,
            fmt::format("after {}{}, the count is {}{}", duration_text(kLongestRun),
                        published ? " of publishing" : "", replicas,
                        report.problems.empty() ? "" : ": " + report.problems.front()));
  }
}

bool ScalePlans::has_pending() const {
  return std::ranges::any_of(
      open_, [](const auto& entry) { return entry.second.proposal.state == State::kPending; });
}

void ScalePlans::review(const Shift& shift, const ServiceNews& news) {
  const auto found = open_.find(news.service->name);
  if (found != open_.end()) {
    judge(shift, found->second, news);
    if (found->second.proposal.is_open()) return;
    open_.erase(found);
  }
  propose(shift, news);
}

void ScalePlans::propose(const Shift& shift, const ServiceNews& news) {
  const auto& [service, report] = news;
  const std::optional<ScaleDecision>& decision = report.decision;
  if (report.action != ScaleAction::kHeld || !report.replicas || !service->workload || !decision ||
      decision->mode == ScaleMode::kHolding || decision->replicas == *report.replicas)
    return;
  const Millis now = shift.clock.now();
  const auto last = proposed_at_.find(service->name);
  if (last != proposed_at_.end() && std::abs(now - last->second) < kLeastGap) return;
  proposed_at_[service->name] = now;

  const ScaleChange change{*report.replicas, decision->replicas};
  PlanProposal proposal{.cluster = kServicesScope,
                        .kind = PlanProposal::Kind::kScale,
                        .subject = service->name,
                        .summary = fmt::format("Scale {} from {} to {}.", service->name, change.from,
                                               count_text(change.to, "replica")),
                        .digest = digest_of(*service, change.to),
                        .created = now,
                        .created_by = kAutomatic};
  const Proposals proposals(shift.records);
  if (proposals.was_dismissed(kServicesScope, proposal.digest, now - kDismissalHolds)) return;
  proposals.add(
      proposal,
      fmt::format(R"({{"service": {}, "workload": {}, "mode": "{}", "from": {}, "to": {}, "load": {}, )"
                  R"("forecast": {}, "basis": "{}", "reason": {}}})",
                  json_quoted(service->name), json_quoted(service->workload->text()),
                  service_mode_name(service->mode), change.from, change.to, number_json(report.load),
                  number_json(decision->forecast), scale_mode_name(decision->mode),
                  json_quoted(present_count_text(*service, change.from, report.load, decision->forecast) +
                              decision->reason)));
  open_[service->name] = {std::move(proposal), change};
}

}  // namespace berth::serve
