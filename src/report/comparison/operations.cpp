#include "report/comparison/operations.h"

#include <algorithm>
#include <functional>

#include "report/comparison/energy.h"
#include "report/comparison/metrics.h"
#include "report/comparison/topics.h"
#include "report/comparison/upgrades.h"
#include "report/comparison/wording.h"
#include "report/figures.h"

namespace berth {
namespace {

using Run = const RunResult&;

std::string time_taken_text(double seconds) { return seconds > 0 ? pause_text(from_seconds(seconds)) : "0"; }
std::string hours_text(double hours) { return time_taken_text(hours * to_seconds(kHour)); }
std::string money_text(double money) { return number_text(money, 2); }

// A little overload must not read as none.
std::string rare_share_text(std::optional<double> share) {
  const std::string text = percent_text(share, 2);
  return share > 0 && reads_as_zero(text) ? "<0.01%" : text;
}

// A figure of a part of the result that a run may lack.
template <typename Part, typename Read, typename Write>
Metric part_metric(std::string heading, std::optional<Part> RunResult::* member, Read read, Write write) {
  return {std::move(heading), [=](Run run) -> std::string {
            const std::optional<Part>& part = run.*member;
            return part ? write(std::invoke(read, *part)) : kAbsent;
          }};
}

Table costs_table(const Comparison& comparison) {
  if (!has_costs_beside_energy(comparison)) return {};
  return table_of_known(comparison,
                        {part_metric("Energy", &RunResult::money, &Money::energy, money_text),
                         part_metric("Hosts' fixed costs", &RunResult::money, &Money::hosts, money_text),
                         part_metric("Service penalties", &RunResult::money, &Money::penalties, money_text),
                         part_metric("Total", &RunResult::money, &Money::total, money_text)});
}

void add_alert(std::vector<Metric>& metrics, const std::string& name, AlertTally Alerts::* alert) {
  metrics.push_back(part_metric(name + " alerts", &RunResult::alerts, alert,
                                [](const AlertTally& tally) { return whole_text(tally.count); }));
  metrics.push_back(part_metric(name + " hours", &RunResult::alerts, alert,
                                [](const AlertTally& tally) { return number_text(tally.host_hours, 1); }));
}

Table load_table(const Comparison& comparison) {
  std::vector<Metric> metrics;
  if (has_power(comparison)) {
    metrics = {{"Fewest on", [](Run run) { return whole_text(run.least_hosts_on); }},
               {"Power-ons", [](Run run) { return whole_text(run.power_ons); }}};
  }
  metrics.push_back({"Mean load", [](Run run) { return percent_text(run.mean_load); }});
  metrics.push_back({"Out of memory", [](Run run) { return rare_share_text(run.out_of_memory_share); }});
  add_alert(metrics, "Hot", &Alerts::hot);
  add_alert(metrics, "Idle", &Alerts::idle);
  if (std::ranges::any_of(comparison.runs,
                          [](Run run) { return run.alerts && run.alerts->failing.count > 0; }))
    add_alert(metrics, "Failing", &Alerts::failing);
  return table_of_known(comparison, std::move(metrics));
}

Table moves_table(const Comparison& comparison) {
  const auto disturbed = [](Run run) { return run.migrations > 0 || run.waited > 0; };
  if (!has_load(comparison) || std::ranges::none_of(comparison.runs, disturbed)) return {};
  return table_of_known(
      comparison,
      {{"Migrations per VM-day", [](Run run) { return number_text(run.moves_per_vm_day, 2); }},
       {"Aborted", [](Run run) { return if_replayed(run, whole_text(run.aborted_migrations)); }},
       {"Time migrating", [](Run run) { return if_replayed(run, time_taken_text(run.migration_s)); }},
       {"Time paused", [](Run run) { return if_replayed(run, time_taken_text(run.migration_downtime_s)); }},
       {"VMs that waited", [](Run run) { return if_replayed(run, whole_text(run.waited)); }}});
}

Metric web_metric(std::string heading, double WebResult::* hours) {
  const auto share = [hours](const WebResult& web) { return share_of(web.*hours, web.vm_hours); };
  return part_metric(std::move(heading), &RunResult::web, share, rare_share_text);
}

Table service_table(const Comparison& comparison) {
  const auto batch = &RunResult::batch;
  return table_of_known(comparison,
                        {part_metric("Batch finished", batch, &BatchResult::finished, whole_text),
                         part_metric("Missed deadlines", batch, &BatchResult::missed_deadlines, whole_text),
                         part_metric("Batch delay", batch, &BatchResult::delay_hours, hours_text),
                         web_metric("Web slow", &WebResult::slow_hours),
                         web_metric("Web very slow", &WebResult::very_slow_hours),
                         web_metric("Web down", &WebResult::down_hours)});
}

Table failures_table(const Comparison& comparison) {
  const auto failures = &RunResult::failures;
  return table_of_known(comparison,
                        {part_metric("Host failures", failures, &FailureResult::host_failures, whole_text),
                         part_metric("Crashed VMs", failures, &FailureResult::crashed_vms, whole_text),
                         part_metric("Checkpoints", failures, &FailureResult::checkpoints, whole_text),
                         part_metric("Outage", failures, &FailureResult::outage_s, time_taken_text),
                         part_metric("Lost work", failures, &FailureResult::lost_work_hours, hours_text)});
}

}  // namespace

Table energy_table(const Comparison& comparison) {
  const RunResult* reference = reference_run(comparison);
  const auto saved = [reference](std::optional<double> (*figure)(Run)) {
    return [reference, figure](Run run) -> std::string {
      if (reference == nullptr || reference == &run || !is_comparable(run)) return kAbsent;
      return percent_text(saving(figure(run), figure(*reference)));
    };
  };
  // A large fleet needs the room more than the decimals.
  const bool large = std::ranges::any_of(comparison.runs, [](Run run) { return run.energy_kwh >= 10'000; });
  const bool estimated = comparison.trace.watts_estimated;
  return table_of_known(
      comparison,
      {{estimated ? "Estimated kWh" : "Energy (kWh)",
        [large](Run run) { return number_text(run.energy_kwh, large ? 0 : 1); }},
       {estimated ? "Estimated saving" : "Energy saved", saved([](Run run) { return run.energy_kwh; })},
       {"Cost", [large](Run run) { return number_text(total_cost(run), large ? 0 : 2); }},
       {"Cost saved", saved(total_cost)},
       {"Hosts on", [](Run run) { return number_text(run.mean_hosts_on, 1); }},
       {"Overload", [](Run run) { return rare_share_text(run.overload_share); }},
       {"Migrations", [](Run run) { return whole_text(run.migrations); }},
       {"Total wait", [](Run run) { return if_replayed(run, time_taken_text(run.wait_s)); }},
       {"Rejected", [](Run run) { return if_replayed(run, whole_text(run.rejected)); }},
       {"VM-hours in breach", breach_text}});
}

std::vector<TitledTable> operation_tables(const Comparison& comparison) {
  std::vector<TitledTable> tables{{"upgrades", "Upgrades", upgrades_table(comparison)},
                                  {"costs", "Cost in parts", costs_table(comparison)},
                                  {"load", "Hosts, load and alerts", load_table(comparison)},
                                  {"moves", "Migrations and waiting", moves_table(comparison)},
                                  {"service", "Service", service_table(comparison)},
                                  {"failures", "Failures", failures_table(comparison)}};
  std::erase_if(tables, [](const TitledTable& titled) { return titled.table.rows.empty(); });
  return tables;
}

}  // namespace berth
