#include "report/comparison/tables.h"

#include <algorithm>

#include "report/comparison/actual.h"
#include "report/comparison/metrics.h"
#include "report/comparison/topics.h"
#include "report/comparison/wording.h"
#include "report/figures.h"

namespace berth {
namespace {

using Run = const RunResult&;

std::vector<Metric> host_metrics(const Comparison& comparison) {
  const LowerBound& bound = comparison.lower_bound;
  const int hour_decimals = bound.host_hours < 1000 ? 1 : 0;
  const bool has_rivals = comparison.runs.size() > 1;
  const auto change = [&comparison, has_rivals](Run run) {
    if (!has_rivals || !is_comparable(run)) return std::string(kAbsent);
    return change_text(change_from_baseline(comparison, run.host_hours));
  };
  std::vector<Metric> metrics{
      {"Mean hosts", [](Run run) { return number_text(run.mean_hosts, 1); },
       number_text(bound.mean_hosts, 1)},
      {"Peak hosts", [](Run run) { return whole_text(run.peak_hosts); }, whole_text(bound.peak_hosts)},
      {"Host-hours", [hour_decimals](Run run) { return number_text(run.host_hours, hour_decimals); },
       number_text(bound.host_hours, hour_decimals)},
      {"Against " + baseline_name(comparison), change,
       change_text(change_from_baseline(comparison, bound.host_hours))},
      {"Packing density", [](Run run) { return percent_text(run.packing_density, 2); }}};
  // The table of energy has the rest.
  if (has_power(comparison)) return metrics;

  const bool any_waited = std::ranges::any_of(comparison.runs, [](Run run) { return run.wait_s > 0; });
  const std::vector<Metric> tolls{
      {"Migrations", [](Run run) { return whole_text(run.migrations); }},
      {"Rejected", [](Run run) { return if_replayed(run, whole_text(run.rejected)); }},
      {"Total wait",
       [any_waited](Run run) {
         return any_waited && !run.record ? duration_text(from_seconds(run.wait_s)) : kAbsent;
       }},
      {"Overload", [](Run run) { return percent_text(run.overload_share, 2); }},
      {"VM-hours in breach", breach_text}};
  metrics.insert(metrics.end(), tolls.begin(), tolls.end());
  return metrics;
}

using Predicted = const PredictionResult&;

Metric prediction_metric(std::string heading, std::optional<double> (*share)(Predicted)) {
  return {std::move(heading), [share](Run run) {
            return percent_text(run.predictions ? share(*run.predictions) : std::nullopt);
          }};
}

}  // namespace

Table hosts_table(const Comparison& comparison) {
  std::vector<Metric> metrics = host_metrics(comparison);
  drop_absent(metrics, comparison);
  Table table = table_of_runs(comparison, metrics);

  const std::vector<const RunResult*> best = best_runs(comparison);
  if (best.size() < policy_count(comparison) && !has_power(comparison)) {
    for (const RunResult* run : best) table.rows[run - comparison.runs.data()].kind = RowKind::kBest;
  }
  Row bound{.cells = {"lower bound"}, .kind = RowKind::kReference};
  for (const Metric& metric : metrics) bound.cells.push_back(metric.lower_bound);
  table.rows.push_back(std::move(bound));
  return table;
}

Table long_lived_table(const Comparison& comparison) {
  return table_of_known(comparison,
                        {{"Long-lived density", [](Run run) { return percent_text(run.long_lived_density); }},
                         {"Debt (hosts)", [](Run run) { return number_text(run.debt_hosts, 1); }},
                         {"Stranded hosts", [](Run run) { return percent_text(run.stranded_share); }},
                         {"Sensitivity", [](Run run) { return number_text(run.sensitivity, 2); }},
                         {"Risk aggregation", [](Run run) { return percent_text(run.risk_aggregation); }}});
}

Table predictions_table(const Comparison& comparison) {
  return table_of_known(
      comparison,
      {prediction_metric("Initial accuracy", [](Predicted made) { return made.initial.accuracy; }),
       prediction_metric("Initial recall", [](Predicted made) { return made.initial.long_lived_recall; }),
       prediction_metric("Initial precision",
                         [](Predicted made) { return made.initial.long_lived_precision; }),
       prediction_metric("Remaining accuracy", [](Predicted made) { return made.remaining.accuracy; }),
       prediction_metric("Remaining recall", [](Predicted made) { return made.remaining.long_lived_recall; }),
       prediction_metric("Remaining precision",
                         [](Predicted made) { return made.remaining.long_lived_precision; }),
       prediction_metric("Cache hits", [](Predicted made) { return made.cache_hit_share; }),
       prediction_metric("Fallbacks", [](Predicted made) { return made.fallback_share; })});
}

Table notes_table(const Comparison& comparison, std::size_t most_per_run) {
  Table table{.columns = {policy_column(),
                          {.heading = comparison.trace.dated ? "UTC" : "After"},
                          {.heading = "Note", .align = Align::kLeft}}};
  for (Run run : comparison.runs) {
    const std::size_t shown = std::min(run.notes.size(), most_per_run);
    for (std::size_t index = 0; index < shown; ++index) {
      const PolicyNote& note = run.notes[index];
      table.rows.push_back({.cells = {run_label(run), moment_text(comparison.trace, note.time), note.text}});
    }
    if (shown < run.notes.size()) {
      const std::string rest = "and " + whole_text(run.notes.size() - shown) + " more, which --json lists";
      table.rows.push_back({.cells = {run_label(run), "", rest}, .kind = RowKind::kReference});
    }
  }
  return table;
}

}  // namespace berth
