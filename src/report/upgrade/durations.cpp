#include "report/upgrade/durations.h"

#include <fmt/core.h>

#include <map>

#include "formats/table/csv.h"
#include "report/document.h"
#include "report/table.h"

namespace berth {
namespace {

// Upwards, so that rounding never costs coverage.
Millis whole_seconds(Millis time) { return (time + kSecond - 1) / kSecond; }

Table model_table(const std::vector<DurationSummary>& types) {
  Table table{.columns = {{"Type", Align::kLeft},
                          {"Runs"},
                          {"Model", Align::kLeft},
                          {"Judged runs"},
                          {"Coverage"},
                          {"Mean error"}}};
  for (const DurationSummary& type : types) {
    table.rows.push_back(
        {{type.type, number_text(type.runs, 0), type.model, number_text(type.judged_runs, 0),
          percent_text(type.coverage),
          type.mean_error_s ? duration_text(from_seconds(std::round(*type.mean_error_s))) : kAbsent}});
  }
  return table;
}

// How many requests have each type and caveat.
std::map<std::pair<std::string, std::string>, std::size_t> fallbacks(const DurationPredictions& predictions) {
  std::map<std::pair<std::string, std::string>, std::size_t> counts;
  for (std::size_t row = 0; row < predictions.estimates.size(); ++row) {
    const std::string& caveat = predictions.estimates[row].caveat;
    if (!caveat.empty()) ++counts[{predictions.requests.rows[row].type, caveat}];
  }
  return counts;
}

Json summary_json(const DurationSummary& type) {
  return {{"type", type.type},
          {"runs", type.runs},
          {"model", type.model},
          {"judged_runs", type.judged_runs},
          {"coverage", or_null(type.coverage)},
          {"mean_error_s", or_null(type.mean_error_s)},
          {"rack_share", type.rack_share},
          {"caveat", text_or_null(type.caveat)}};
}

}  // namespace

std::string predictions_csv(const DurationPredictions& predictions, bool for_terminal) {
  std::string text;
  const auto add_line = [&](std::vector<std::string> cells, std::string last) {
    cells.push_back(std::move(last));
    if (for_terminal) std::ranges::transform(cells, cells.begin(), printable);
    text += spreadsheet_line(cells);
  };
  add_line(predictions.requests.headings, "predicted_s");
  for (std::size_t row = 0; row < predictions.estimates.size(); ++row) {
    add_line(predictions.requests.rows[row].cells,
             std::to_string(whole_seconds(predictions.estimates[row].bound_ms)));
  }
  return text;
}

std::string prediction_notes(const DurationPredictions& predictions) {
  constexpr std::size_t kMostListed = 20;
  std::string text;
  if (!predictions.types.empty()) {
    text = table_text(model_table(predictions.types)) +
           paragraph(fmt::format("Coverage is the share of a type's latest runs that ended within what was "
                                 "predicted without them. The target is {:.4g}%.",
                                 100 * predictions.settings.slo));
  }
  const auto counts = fallbacks(predictions);
  std::size_t listed = 0;
  for (const auto& [subject, count] : counts) {
    if (listed++ == kMostListed) {
      return text + fmt::format("And {} more, which --json lists.\n", counts.size() - kMostListed);
    }
    text +=
        paragraph(fmt::format("{} ({}): {}.", subject.first, count_text(count, "request"), subject.second),
                  "Cautious: ");
  }
  return text;
}

std::string predictions_json(const DurationPredictions& predictions) {
  Json rows = Json::array();
  for (std::size_t row = 0; row < predictions.estimates.size(); ++row) {
    const DurationEstimate& estimate = predictions.estimates[row];
    const DurationRequests::Row& request = predictions.requests.rows[row];
    rows.push_back({{"type", request.type},
                    {"cells", request.cells},
                    {"predicted_s", whole_seconds(estimate.bound_ms)},
                    {"typical_s", whole_seconds(estimate.typical_ms)},
                    {"caveat", text_or_null(estimate.caveat)}});
  }
  const auto fallback_json = [](const auto& entry) {
    return Json{{"type", entry.first.first}, {"reason", entry.first.second}, {"requests", entry.second}};
  };
  Json document{{"method", duration_method_names()[static_cast<std::size_t>(predictions.settings.method)]},
                {"slo", predictions.settings.slo},
                {"types", array_json(predictions.types, summary_json)},
                {"fallbacks", array_json(fallbacks(predictions), fallback_json)},
                {"columns", predictions.requests.headings}};
  document["requests"] = std::move(rows);
  return document_text(std::move(document));
}

}  // namespace berth
