// The ids of the charts and legends are those that web/comparison/main.ts fills.
#include <algorithm>

#include "report/comparison/comparison.h"
#include "report/comparison/comparison_json.h"
#include "report/comparison/definitions.h"
#include "report/comparison/operations.h"
#include "report/comparison/tables.h"
#include "report/comparison/topics.h"
#include "report/comparison/wording.h"
#include "report/figures.h"
#include "report/html.h"
#include "report/web_assets.h"

namespace berth {
namespace {

constexpr std::size_t kNotesPerRun = 50;

Html header(const Comparison& comparison) {
  const TraceSummary& trace = comparison.trace;
  std::vector<std::string> badges{"Simulated"};
  if (trace.synthetic) badges.emplace_back("Synthetic trace");
  if (trace.survivors_only) badges.emplace_back("Survivors only");
  if (trace.watts_estimated) badges.emplace_back("Estimated energy");
  if (std::ranges::any_of(comparison.runs, is_oracle)) badges.emplace_back("Oracle lifetimes");
  return opening_html({.kind = "policy comparison",
                       .title = trace.name,
                       .description = trace_description(trace) + ' ' + provenance(comparison),
                       .badges = badges,
                       .conclusion = conclusion(comparison)});
}

Html policies(const Comparison& comparison) {
  Html content = table_html(has_power(comparison) ? energy_table(comparison) : hosts_table(comparison));
  content += caveats_html(caveats(comparison));
  return section_html("policies", has_power(comparison) ? "Energy and cost" : "Hosts needed", content);
}

Html timelines(const Comparison& comparison) {
  Html charts;
  if (has_power(comparison)) {
    charts += chart_html("hosts-on-chart", "Hosts on", "Those that draw power, booting ones included.") +
              chart_html("power-chart", "Power", "What all hosts draw. The area under a line is its energy.");
  }
  if (has_load(comparison)) {
    charts += chart_html("load-chart", "Load",
                         "Demand over the cpus of all hosts, on or off. Lines that agree overlap.") +
              chart_html("overload-chart", "Overloaded hosts",
                         "Those whose demand exceeds their cpus. Lower is better.");
  }
  if (has_packing(comparison)) {
    charts +=
        chart_html("hosts-chart", "Hosts in use", "The shaded area is below the lower bound.") +
        chart_html("excess-chart", "Hosts above the lower bound",
                   "The same, less the bound. Lower is better.") +
        chart_html("density-chart", "Packing density", "How full the hosts in use are. Higher is better.");
  }
  if (has_lifetimes(comparison)) {
    charts += chart_html("debt-chart", "Placement debt",
                         "Hosts held by scattered long-lived VMs. Lower is better.");
  }
  if (std::ranges::any_of(comparison.runs, [](const RunResult& run) { return run.upgrades.has_value(); })) {
    charts +=
        chart_html("upgrades-chart", "Upgrades completed", "So far, inside their windows. Higher is better.");
  }
  return section_html(
      "timelines", "Over time",
      Html::labelled("p", "Point at a policy to pick it out, or press it to hide or show it.") +
          legend_html("timeline-legend") + Html::element("div", {{"class", "charts"}}, charts));
}

std::string heat_map_caption(const RunResult& run) {
  const std::string load = percent_text(run.mean_load) + " mean load";
  return run.energy_kwh ? number_text(run.mean_hosts_on, 1) + " hosts on at " + load : load;
}

Html heat_maps(const Comparison& comparison) {
  Html maps;
  bool grouped = false;
  for (std::size_t index = 0; index < comparison.runs.size(); ++index) {
    const RunResult& run = comparison.runs[index];
    if (run.heat_map.rows.empty()) continue;
    grouped = run.heat_map.rows.size() < comparison.trace.hosts;
    maps += chart_html("heat-map-" + std::to_string(index), marked_label(run), heat_map_caption(run));
  }
  if (maps.markup().empty()) return {};
  const std::string guide =
      std::string(grouped ? "A row is a run of hosts, as they are listed." : "A row is a host.") +
      " A cell is filled as far as it was on, and shows even a brief overload or failure. Point at one to "
      "read it.";
  return section_html("heat-maps", "Hosts over time",
                      Html::labelled("p", guide) +
                          Html::element("div", {{"id", "heat-key"}, {"class", "legend"}}, {}) +
                          Html::element("div", {{"class", "heat-maps"}}, maps));
}

Html details(const Comparison& comparison) {
  Html sections;
  for (const TitledTable& titled : operation_tables(comparison))
    sections += section_html(titled.id, titled.title, table_html(titled.table));
  if (has_power(comparison) && has_packing(comparison))
    sections += section_html("packing", "Hosts in use", table_html(hosts_table(comparison)));
  return sections;
}

Html lifetimes(const Comparison& comparison) {
  if (!has_lifetimes(comparison)) return {};
  const std::string edge = duration_text(comparison.trace.long_lived_ms);
  return section_html("lifetimes", "Lifetimes",
                      Html::labelled("p", "A VM that lives longer than " + edge + " is long-lived.") +
                          table_html(long_lived_table(comparison)) +
                          chart_html("lifetimes-chart", "By requests and by core-hours",
                                     "Each lifetime's share of the trace.") +
                          legend_html("lifetimes-legend"));
}

Html predictions(const Comparison& comparison) {
  if (!has_predictions(comparison)) return {};
  return section_html(
      "predictions", "Lifetime predictions",
      table_html(predictions_table(comparison)) +
          chart_html("predictions-chart", "Prediction quality",
                     "Each policy is scored on its own lifetime classes, where the trace decides them.") +
          legend_html("predictions-legend"));
}

Html notes(const Comparison& comparison) {
  const Table table = notes_table(comparison, kNotesPerRun);
  return table.rows.empty() ? Html() : section_html("notes", "Policy notes", table_html(table));
}

}  // namespace

std::string comparison_html(const Comparison& comparison) {
  return page_text(
      {.title = comparison.trace.name + " · Berth",
       .body =
           header(comparison) + policies(comparison) + timelines(comparison) + heat_maps(comparison) +
           details(comparison) + lifetimes(comparison) + predictions(comparison) + notes(comparison) +
           section_html("definitions", "Definitions", definitions_html(comparison_definitions(comparison))),
       .data_json = comparison_chart_json(comparison),
       .script = kComparisonScript});
}

}  // namespace berth
