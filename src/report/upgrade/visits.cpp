#include "report/upgrade/visits.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formats/values.h"
#include "report/document.h"
#include "report/figures.h"
#include "report/text.h"

namespace berth {
namespace {

using Outcome = VisitRecord::Outcome;
using Stage = VisitRecord::Stage;

bool needs_attention(const VisitRecord& visit) { return visit.stage != Stage::kEnded || visit.in_repair; }

std::string with_detail(std::string_view text, const std::string& detail) {
  return detail.empty() ? std::string(text) : fmt::format("{} ({})", text, detail);
}

std::string step_text(const StepRecord& step) {
  std::string state(word_for(step.state, StepRecord::kStateNames));
  if (step.state == StepRecord::State::kRan) state = "ran, but is not read back";
  if (step.in_flight() && step.started) state += fmt::format(" since {} UTC", date_text(*step.started));
  if (step.duration_ms) state += ", and took " + pause_text(*step.duration_ms);
  return fmt::format("{}{}: {}", step.title(), step.canary ? ", as a canary" : "",
                     with_detail(state, step.detail));
}

std::string outage_text(const OutageRecord& outage) {
  // In the order of OutageRecord::State.
  constexpr std::array kWords{"not stopped",
                              "asked to shut down",
                              "stopped, and being moved",
                              "STOPPED",
                              "stopped, and being moved back",
                              "not held down by Berth any more"};
  return fmt::format("{}{}: {}", outage.vm, outage.target.empty() ? "" : ", bound for " + outage.target,
                     kWords.at(static_cast<std::size_t>(outage.state)));
}

Json time_json(std::optional<Millis> time) { return time ? Json(iso_time_text(*time)) : Json(); }

Json visit_json(const VisitRecord& visit) {
  const auto step_json = [](const StepRecord& step) {
    return Json{{"type", step.type},
                {"version", step.version},
                {"canary", step.canary},
                {"state", word_for(step.state, StepRecord::kStateNames)},
                {"detail", step.detail},
                {"marker", step.marker},
                {"started", time_json(step.started)},
                {"duration_s", step.duration_ms ? Json(to_seconds(*step.duration_ms)) : Json()}};
  };
  const auto outage_json = [](const OutageRecord& outage) {
    return Json{{"vm", outage.vm},
                {"to", text_or_null(outage.target)},
                {"state", word_for(outage.state, OutageRecord::kStateNames)}};
  };
  return {{"visit", visit.number},
          {"host", visit.host},
          {"by", visit.run_by},
          {"reason", visit.reason},
          {"started", iso_time_text(visit.began)},
          {"ended", time_json(visit.ended)},
          {"stage", word_for(visit.stage, VisitRecord::kStageNames)},
          {"outcome", word_for(visit.outcome, VisitRecord::kOutcomeNames)},
          {"detail", visit.detail},
          {"in_repair", visit.in_repair},
          {"holds", visit.holds},
          {"upgrades", array_json(visit.steps, step_json)},
          {"outages", array_json(visit.outages, outage_json)}};
}

}  // namespace

std::string visit_text(const VisitRecord& visit) {
  std::vector<std::string> states;
  if (visit.outcome != Outcome::kOpen)
    states.emplace_back(word_for(visit.outcome, VisitRecord::kOutcomeNames));
  if (visit.stage == Stage::kSleeping) {
    states.emplace_back("being put back");
  } else if (visit.stage != Stage::kEnded) {
    states.emplace_back(word_for(visit.stage, VisitRecord::kStageNames));
  }
  if (visit.in_repair) states.emplace_back("in repair");
  std::string text =
      paragraph(fmt::format("Visit {} to {}, begun {} UTC by {}: {}.", visit.number, visit.host,
                            date_text(visit.began), visit.run_by, list_text(states)));
  if (!visit.detail.empty()) text += paragraph(visit.detail, "  Why: ");
  for (const StepRecord& step : visit.steps) text += paragraph(step_text(step), "  - ");
  for (const OutageRecord& outage : visit.outages) text += paragraph(outage_text(outage), "  - VM ");
  for (const std::string& gate : visit.holds)
    text += paragraph(gate + " has something to undo", "  - The gate ");
  return text;
}

std::string visits_tally(std::span<const VisitRecord> visits) {
  std::size_t upgrades = 0;
  std::set<std::string> hosts;
  for (const VisitRecord& visit : visits) {
    const auto done = std::ranges::count(visit.steps, StepRecord::State::kDone, &StepRecord::state);
    if (done == 0 || visit.outcome != Outcome::kUpgraded) continue;
    upgrades += done;
    hosts.insert(visit.host);
  }
  std::string text =
      fmt::format("{} done on {}", count_text(upgrades, "upgrade"), count_text(hosts.size(), "host"));
  for (const Outcome outcome : {Outcome::kCancelled, Outcome::kFailed}) {
    if (const auto count = std::ranges::count(visits, outcome, &VisitRecord::outcome); count > 0)
      text +=
          fmt::format(", {} {}", count_text(count, "visit"), word_for(outcome, VisitRecord::kOutcomeNames));
  }
  return text;
}

std::string campaign_text(const CampaignRecord& campaign, const std::string& cluster) {
  if (campaign.visits.empty()) return paragraph("Berth has upgraded no host of " + cluster + ".");
  std::string text = paragraph(fmt::format("On {} so far: {}.", cluster, visits_tally(campaign.visits)));
  const CampaignState& state = campaign.state;
  if (!state.halted.empty()) {
    text += paragraph(
        fmt::format("The campaign is halted, as {}. To go on, run berth upgrade resume.", state.halted));
  } else if (state.failures > 0) {
    text += paragraph(count_text(state.failures, "failure") + " so far will count towards a halt.");
  }
  if (!state.handed_over.empty())
    text += paragraph("The Berth on " + state.handed_over + " has handed over.");
  for (const VisitRecord& visit : campaign.visits) {
    if (!needs_attention(visit)) continue;
    text += '\n' + visit_text(visit);
    if (visit.in_repair) text += paragraph("berth upgrade clear " + visit.host, "  Once it is mended: ");
  }
  if (std::ranges::none_of(campaign.visits, needs_attention)) text += "No host is under way or in repair.\n";
  return text;
}

std::string campaign_json(const CampaignRecord& campaign, const std::string& cluster, std::int64_t first,
                          const std::string& stopped) {
  Json json{{"version", 1},
            {"cluster", cluster},
            {"halted", text_or_null(campaign.state.halted)},
            {"failures", campaign.state.failures},
            {"handed_over_from", text_or_null(campaign.state.handed_over)},
            {"in_repair", progress_of(campaign.visits).in_repair},
            {"visits", Json::array()}};
  for (const VisitRecord& visit : campaign.visits) {
    if (visit.number >= first || needs_attention(visit)) json["visits"].push_back(visit_json(visit));
  }
  if (!stopped.empty()) json["stopped"] = stopped;
  return dump(json, 2) + '\n';
}

std::string visits_json(std::span<const VisitRecord> visits) {
  return dump(array_json(visits, visit_json), 2);
}

}  // namespace berth
