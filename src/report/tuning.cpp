#include "report/tuning.h"

#include <fmt/core.h>

#include <array>

#include "report/document.h"
#include "report/figures.h"
#include "report/table.h"

namespace berth {
namespace {

using Verdict = TuningRound::Verdict;

constexpr auto kVerdictNames = std::to_array<const char*>(
    {"adopted", "too_few_requests", "none_better", "within_noise", "rejects_more"});

std::string points_text(double share) { return fmt::format("{:+.2f}", 100 * share); }

std::string verdict_text(const TuningRound& round) {
  if (round.verdict == Verdict::kNoneBetter) return "No challenger is clearly ahead, so the weights stay.";
  const std::string retrial = fmt::format(
      "On {} other samples of that history, {} changes density by {} points, where it needs {:.2f}.",
      round.retrial_gains.size(), round.challengers.front().change, points_text(round.gain),
      100 * round.noise);
  if (round.verdict == Verdict::kRejectsMore) return retrial + " It rejects more VMs, so the weights stay.";
  return retrial + (round.verdict == Verdict::kAdopted ? " It is adopted." : " The weights stay.");
}

std::string round_text(const TuningRound& round, std::size_t number) {
  Table table{.columns = {{"Challenger", Align::kLeft}, {"Points gained"}}};
  for (const Challenger& challenger : round.challengers) {
    table.rows.push_back({{challenger.change + (challenger.rejects_more ? " (rejects more VMs)" : ""),
                           points_text(challenger.gain)}});
  }
  return heading_text(fmt::format("Round {}: {} packs to {}, on {}", number, weights_text(round.present),
                                  percent_text(round.density, 2),
                                  count_text(round.screening_samples, "sample"))) +
         table_text(table) + paragraph(verdict_text(round));
}

Json weights_json(const PackWeights& weights) {
  Json object = Json::object();
  for (std::size_t term = 0; term < weights.size(); ++term)
    object[std::string(kPackTermNames.at(term))] = weights.at(term);
  return object;
}

Json challenger_json(const Challenger& challenger) {
  return {{"change", challenger.change},
          {"weights", weights_json(challenger.weights)},
          {"gain", challenger.gain},
          {"rejects_more", challenger.rejects_more}};
}

Json round_json(const TuningRound& round) {
  const auto measured = [](bool known, double value) { return known ? Json(value) : Json(); };
  return {{"present", weights_json(round.present)},
          {"packing_density", measured(round.screening_samples > 0, round.density)},
          {"samples", round.screening_samples},
          {"challengers", array_json(round.challengers, challenger_json)},
          {"retrial_gains", round.retrial_gains},
          {"gain", measured(!round.retrial_gains.empty(), round.gain)},
          {"noise", measured(!round.retrial_gains.empty(), round.noise)},
          {"verdict", kVerdictNames.at(static_cast<std::size_t>(round.verdict))}};
}

}  // namespace

std::string tuning_text(const TuningReport& report) {
  const TuningRound& first = report.rounds.front();
  const std::string source = report.source + (report.synthetic ? ", which is synthetic" : "");
  std::string text;
  if (first.verdict == Verdict::kTooFewRequests) {
    text = paragraph(
        fmt::format("There is too little to tune on in {}: {} in the last four weeks, where it takes {}.",
                    source, quantity_text(first.requests, "request"), TuningRound::kLeastRequests));
  } else {
    text = paragraph(fmt::format(
        "Simulated on the last {} of {}: {}{}.", duration_text(round_down(first.to - first.from, kMinute)),
        source, quantity_text(first.requests, "request"),
        first.fleet_share < 1 ? ", in samples of " + percent_text(first.fleet_share, 0) + " of the fleet"
                              : ""));
    for (std::size_t index = 0; index < report.rounds.size(); ++index)
      text += round_text(report.rounds[index], index + 1);
  }
  return text + fmt::format("\n{}: {}\n", report.changed() ? "New weights" : "The weights stay",
                            weights_text(report.weights()));
}

std::string tuning_json(const TuningReport& report) {
  const TuningRound& first = report.rounds.front();
  const Json document{{"source", report.source},
                      {"synthetic", report.synthetic},
                      {"from_s", to_seconds(first.from)},
                      {"to_s", to_seconds(first.to)},
                      {"requests", first.requests},
                      {"fleet_share", first.fleet_share},
                      {"rounds", array_json(report.rounds, round_json)},
                      {"weights", weights_json(report.weights())},
                      {"changed", report.changed()},
                      {"saved", report.saved}};
  return document_text(document);
}

}  // namespace berth
