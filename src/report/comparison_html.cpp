// The ids of the charts and legends are those that web/comparison/main.ts fills.
#include <algorithm>

#include "report/comparison.h"
#include "report/comparison_json.h"
#include "report/comparison_tables.h"
#include "report/comparison_wording.h"
#include "report/html.h"
#include "report/web_assets.h"

namespace berth {
namespace {

constexpr std::size_t kNotesPerRun = 50;

Html header(const Comparison& comparison) {
  const TraceSummary& trace = comparison.trace;
  Html content = Html::labelled("p", "Berth · policy comparison", "brand") + Html::labelled("h1", trace.name);
  content += Html::labelled("p", trace_description(trace) + ' ' + provenance(comparison));
  content += Html::labelled("span", "Simulated", "badge");
  if (trace.synthetic) content += Html::labelled("span", "Synthetic trace", "badge");
  if (std::ranges::any_of(comparison.runs, is_oracle))
    content += Html::labelled("span", "Oracle lifetimes", "badge");
  return Html::element("header", {}, content) + Html::labelled("p", conclusion(comparison), "conclusion");
}

Html policies(const Comparison& comparison) {
  Html content = table_html(hosts_table(comparison));
  for (const std::string& caveat : caveats(comparison)) content += Html::labelled("p", caveat, "caveat");
  return section_html("policies", "Hosts needed", content);
}

Html timelines() {
  const Html charts =
      chart_html("hosts-chart", "Hosts in use", "The shaded area is below the lower bound.") +
      chart_html("excess-chart", "Hosts above the lower bound",
                 "The same, less the bound. Lower is better.") +
      chart_html("density-chart", "Packing density", "How full the hosts in use are. Higher is better.") +
      chart_html("debt-chart", "Placement debt", "Hosts held by scattered long-lived VMs. Lower is better.");
  return section_html(
      "timelines", "Over time",
      Html::labelled("p", "Point at a policy to pick it out, or press it to hide or show it.") +
          legend_html("timeline-legend") + Html::element("div", {{"class", "charts"}}, charts));
}

Html lifetimes(const Comparison& comparison) {
  const std::string edge = duration_text(comparison.trace.long_lived_ms);
  return section_html("lifetimes", "Lifetimes",
                      Html::labelled("p", "A VM that lives longer than " + edge + " is long-lived.") +
                          table_html(long_lived_table(comparison)) +
                          chart_html("lifetimes-chart", "By requests and by core-hours",
                                     "Each lifetime's share of the trace.") +
                          legend_html("lifetimes-legend"));
}

Html predictions(const Comparison& comparison) {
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

Html definitions(const Comparison& comparison) {
  std::vector<Definition> terms{
      {"Host in use",
       "One that holds or is receiving a VM. Host-hours add up the time that hosts are in use."},
      {"Lower bound",
       "No policy could serve the demand with fewer hosts. It may be out of every policy's reach."},
      {"Against best-fit", "The change in host-hours from the best-fit policy. Negative is better."},
      {"Packing density", "The cpu-hours allocated to VMs, over the cpu-hours of the hosts in use."},
      {"Long-lived density", "The cores of long-lived VMs, over the cores of the hosts that hold any."},
      {"Placement debt", "The hosts that would be freed if long-lived density rose to its target."},
      {"Stranded hosts", "Of the hosts with long-lived VMs, those where they hold under half of the cores."},
      {"Sensitivity",
       "The change in packing density per change in the fleet's allocated share, while demand falls."},
      {"Risk aggregation", "The share of a tenant's VMs that sit on one host beyond a threshold."},
      {"Initial and remaining", "A lifetime is predicted once from the request, and again as the VM ages."},
      {"Accuracy, recall and precision",
       "The share of predictions that named the right lifetime class; of long-lived VMs that were predicted "
       "so; and of VMs predicted long-lived that were."},
      {"Cache hits and fallbacks",
       "The shares of predictions answered from the cache, and without a classifier."},
      {"A dash", "The trace cannot support the figure, or it does not apply. It never means zero."}};
  if (std::ranges::any_of(comparison.runs,
                          [](const RunResult& run) { return run.overload_share.has_value(); })) {
    terms.insert(terms.begin() + 4,
                 {"Overload", "The share of host-hours in which demand exceeded the host's cpus."});
  }
  return section_html("definitions", "Definitions", definitions_html(terms));
}

}  // namespace

std::string comparison_html(const Comparison& comparison) {
  return page_text({.title = comparison.trace.name + " · Berth",
                    .body = header(comparison) + policies(comparison) + timelines() + lifetimes(comparison) +
                            predictions(comparison) + notes(comparison) + definitions(comparison),
                    .data_json = comparison_chart_json(comparison),
                    .script = kComparisonScript});
}

}  // namespace berth
