// The ids of the charts and legends are those that web/scale/main.ts fills.
#include "report/scale_report.h"

#include <fmt/core.h>

#include "formats/values.h"
#include "report/document.h"
#include "report/figures.h"
#include "report/forecast/wording.h"
#include "report/html.h"
#include "report/web_assets.h"

namespace berth {
namespace {

using forecast_wording::level_text;

constexpr std::size_t kChartPoints = 720;

std::size_t replayed_rows(const ScaleComparison& comparison) {
  return comparison.runs.front().replicas.size();
}

std::string rows_text(const ScaleComparison& comparison, std::size_t rows) {
  return duration_text(static_cast<Millis>(rows) * comparison.settings.step_ms);
}

const ScaleRun* hpa_of(const ScaleComparison& comparison) {
  const auto found = std::ranges::find(comparison.runs, "hpa", &ScaleRun::policy);
  return found == comparison.runs.end() ? nullptr : &*found;
}

std::string description(const ScaleComparison& comparison) {
  const ScaleSettings& settings = comparison.settings;
  std::vector<std::string> capacities;
  for (const ScaleMetric& metric : settings.metrics) {
    if (metric.capacity) capacities.push_back(fmt::format("{:.6g} {}", *metric.capacity, metric.name));
  }
  const std::size_t history = comparison.first_row();
  return fmt::format(
      "Replayed {} in steps of {}, after {} history. A replica serves {}, starts in {} and costs {:g} an "
      "hour. The shortfall target is {}.",
      rows_text(comparison, replayed_rows(comparison)), duration_text(settings.step_ms),
      history == 0 ? "no" : rows_text(comparison, history) + " of", list_text(capacities),
      duration_text(settings.startup_ms), comparison.price, level_text(settings.shortfall));
}

std::string conclusion(const ScaleComparison& comparison) {
  const ScaleRun& run = comparison.runs.back();
  const ScaleRun* hpa = hpa_of(comparison);
  if (!run.shortfall) return "The series is too short to show whether a policy falls short.";
  if (hpa == nullptr || hpa == &run) {
    return fmt::format("{} used {} replica-hours, and fell short in {} of rows.", run.policy,
                       number_text(run.replica_hours, 1), percent_text(run.shortfall, 2));
  }
  const double change = run.replica_hours / hpa->replica_hours - 1;
  return fmt::format(
      "{} used {} {} replica-hours than an HPA with a target of {}, and fell short in {} of rows against its "
      "{}.",
      run.policy, percent_text(std::abs(change)), change > 0 ? "more" : "fewer",
      level_text(comparison.settings.reactive_target), percent_text(run.shortfall, 2),
      percent_text(hpa->shortfall, 2));
}

std::vector<std::string> caveats(const ScaleComparison& comparison) {
  std::vector<std::string> found;
  const ScaleRun& run = comparison.runs.back();
  if (&run != hpa_of(comparison) && run.reactive_rows > 0) {
    found.push_back(fmt::format("{} acted reactively for {}, with too little history or data to forecast.",
                                run.policy, rows_text(comparison, run.reactive_rows)));
  }
  if (&run != hpa_of(comparison) && run.shortfall > comparison.settings.shortfall) {
    found.push_back(fmt::format("{} fell short more often than its target of {}, which is a long-run aim.",
                                run.policy, level_text(comparison.settings.shortfall)));
  }
  if (run.holding_rows > 0) {
    found.push_back(fmt::format("The count was held for {} without a usable sample.",
                                quantity_text(run.holding_rows, "row")));
  }
  if (const int most = comparison.settings.max_replicas; std::ranges::max(run.replicas) == most) {
    found.push_back(fmt::format("{} reached the maximum of {}.", run.policy, quantity_text(most, "replica")));
  }
  return found;
}

Table table_of(const ScaleComparison& comparison) {
  Table table{.columns = {{"Policy", Align::kLeft},
                          {"Replica-hours"},
                          {"Mean replicas"},
                          {"Shortfall"},
                          {"Unserved"},
                          {"Changes"},
                          {"Reversals"},
                          {"Cost"}}};
  const double hours = to_hours(static_cast<Millis>(replayed_rows(comparison)) * comparison.settings.step_ms);
  for (const ScaleRun& run : comparison.runs) {
    table.rows.push_back(
        {{run.policy, number_text(run.replica_hours, 1), number_text(run.replica_hours / hours, 1),
          percent_text(run.shortfall, 2), percent_text(run.unserved, 3), whole_text(run.changes),
          whole_text(run.reversals), number_text(run.replica_hours * comparison.price, 2)}});
  }
  return table;
}

// The row of the highest load from `first` to before `end`, counted from the first that is replayed.
std::size_t busiest_row(const ScaleComparison& comparison, std::size_t first, std::size_t end) {
  std::size_t busiest = first;
  double highest = -1;
  for (std::size_t index = first; index < end; ++index) {
    const double need = need_at(comparison.input.series, comparison.settings, comparison.first_row() + index);
    if (need > highest) busiest = index;
    highest = std::fmax(highest, need);
  }
  return busiest;
}

// Each point is the busiest of `stride` rows, so that no burst drops out of a chart. All lines show that one
// row: the highest of each would set a forecast beside a load that it was not made at.
Json chart_json(const ScaleComparison& comparison, std::size_t first, std::size_t end) {
  const Series& series = comparison.input.series;
  const ScaleSettings& settings = comparison.settings;
  const std::size_t stride = (end - first + kChartPoints - 1) / kChartPoints;
  std::vector<std::size_t> shown;
  for (std::size_t index = first; index < end; index += stride)
    shown.push_back(busiest_row(comparison, index, std::min(end, index + stride)));
  const auto line = [&](const std::function<double(std::size_t)>& value_at) {
    return array_json(shown, [&](std::size_t index) {
      const double value = value_at(index);
      return is_known(value) ? Json(std::round(value * 1000) / 1000) : Json();
    });
  };
  const std::size_t offset = comparison.first_row();
  const double capacity = settings.metrics.front().capacity.value_or(1);
  return {{"times_s", line([&](std::size_t index) { return to_seconds(series.time_of(offset + index)); })},
          {"load", line([&](std::size_t index) { return need_at(series, settings, offset + index); })},
          {"forecast",
           line([&](std::size_t index) { return comparison.runs.back().forecasts[index] / capacity; })},
          {"runs", array_json(comparison.runs, [&](const ScaleRun& run) {
             return Json{{"policy", run.policy},
                         {"replicas", line([&](std::size_t index) { return run.replicas[index]; })}};
           })}};
}

// The first row of the stretch around the highest load.
std::size_t busiest_stretch(const ScaleComparison& comparison, std::size_t length) {
  const std::size_t rows = replayed_rows(comparison);
  const std::size_t busiest = busiest_row(comparison, 0, rows);
  return std::min(busiest - std::min(busiest, length / 2), rows - length);
}

Html definitions() {
  return definitions_html(
      {{"Load", "The replicas that the most demanding metric would fill."},
       {"Forecast",
        "The load that should not be passed, but for the shortfall target, before a new replica serves. "
        "It leaps where the load is about to move or has just moved, and may leave the chart there."},
       {"Shortfall", "The share of rows in which load exceeded the replicas that were ready."},
       {"Unserved", "The share of all load that was above them."},
       {"Reversals", "Changes in the opposite direction to the one before."}});
}

}  // namespace

std::string scale_text(const ScaleComparison& comparison) {
  std::string text = paragraph(description(comparison)) + '\n' + table_text(table_of(comparison)) + '\n' +
                     paragraph(conclusion(comparison));
  for (const std::string& caveat : caveats(comparison)) text += paragraph(caveat);
  return text;
}

std::string scale_json(const ScaleComparison& comparison) {
  const ScaleSettings& settings = comparison.settings;
  const Json runs = array_json(comparison.runs, [&](const ScaleRun& run) {
    return Json{{"policy", run.policy},
                {"replica_hours", run.replica_hours},
                {"shortfall", or_null(run.shortfall)},
                {"unserved", or_null(run.unserved)},
                {"changes", run.changes},
                {"reversals", run.reversals},
                {"cost", run.replica_hours * comparison.price},
                {"reactive_rows", run.reactive_rows},
                {"holding_rows", run.holding_rows},
                {"last_reason", run.last_reason}};
  });
  const Json json{{"series", comparison.source},
                  {"from_s", to_seconds(comparison.from)},
                  {"step_s", to_seconds(settings.step_ms)},
                  {"rows", replayed_rows(comparison)},
                  {"startup_s", to_seconds(settings.startup_ms)},
                  {"shortfall_target", settings.shortfall},
                  {"hpa_target", settings.reactive_target},
                  {"price", comparison.price},
                  {"caveats", caveats(comparison)},
                  {"runs", runs}};
  return document_text(json);
}

std::string scale_html(const ScaleComparison& comparison) {
  const std::size_t rows = replayed_rows(comparison);
  const std::size_t close_rows = std::min(rows, kChartPoints / 2);
  const std::size_t close_first = busiest_stretch(comparison, close_rows);
  const std::size_t stride = (rows + kChartPoints - 1) / kChartPoints;
  const Json data{{"dated", comparison.input.dated},
                  {"whole", chart_json(comparison, 0, rows)},
                  {"close", chart_json(comparison, close_first, close_first + close_rows)}};

  const Html results = table_html(table_of(comparison)) + caveats_html(caveats(comparison));
  const std::string pooled =
      stride > 1 ? " Each point is the busiest row of " + rows_text(comparison, stride) + '.' : "";
  const Html charts = chart_html("close-chart", "Around the highest load", "In replicas, row by row.") +
                      legend_html("close-legend") +
                      chart_html("whole-chart", "The whole replay", "In replicas." + pooled) +
                      legend_html("whole-legend");
  const Html opening = opening_html({.kind = "scaling replay",
                                     .title = comparison.source,
                                     .description = description(comparison),
                                     .badges = {"Simulated"},
                                     .conclusion = conclusion(comparison)});
  return page_text({.title = comparison.source + " · Berth",
                    .body = opening + section_html("results", "Results", results) +
                            section_html("charts", "Load, forecast and replicas", charts) +
                            section_html("definitions", "Definitions", definitions()),
                    .data_json = dump(data, -1),
                    .script = kScaleScript});
}

std::string scale_decisions(const ScaleComparison& comparison) {
  std::string text = "time,replicas\n";
  std::size_t row = comparison.first_row();
  for (const int replicas : comparison.runs.back().replicas) {
    text += fmt::format(
        "{},{}\n", seconds_text(std::max(comparison.from, comparison.input.series.time_of(row++))), replicas);
  }
  return text;
}

}  // namespace berth
