// A small comparison with round figures, for tests to alter.
#pragma once

#include <string>
#include <utility>

#include "simulate/results.h"

namespace berth {

// A run of 100 hours.
inline RunResult example_run(std::string policy, double mean_hosts) {
  return {.policy = std::move(policy),
          .packing_density = 72 / mean_hosts,
          .host_hours = mean_hosts * 100,
          .mean_hosts = mean_hosts,
          .peak_hosts = 110,
          .timeline = {{.time = 50 * kHour, .hosts_in_use = mean_hosts, .packing_density = 0.123456},
                       {.time = 100 * kHour, .hosts_in_use = mean_hosts}}};
}

// best-fit on 100 hosts, then dvla on 90, above a lower bound of 80.
inline Comparison example_comparison() {
  RunResult dvla = example_run("dvla", 90);
  dvla.move_budget = 0.02;
  dvla.migrations = 1234;
  dvla.long_lived_density = 0.75;
  dvla.debt_hosts = 3.5;
  dvla.predictions = {.initial = {.scored = 400, .accuracy = 0.82, .long_lived_recall = 0.6},
                      .remaining = {.scored = 900, .accuracy = 0.92},
                      .cache_hit_share = 0.95,
                      .models_trained = 4};
  dvla.notes = {{.time = 3 * kDay, .text = "the affinity group changed"}};
  return {.trace = {.name = "traces/march",
                    .hosts = 120,
                    .vms = 5000,
                    .standing_vms = 300,
                    .finish = 100 * kHour,
                    .long_lived_ms = kDay,
                    .lifetimes = {{.label = "under 1h", .request_share = 0.9, .core_hour_share = 0.1}}},
          .seed = 7,
          .lower_bound = {.host_hours = 8000, .mean_hosts = 80, .peak_hosts = 95, .timeline = {80, 80}},
          .runs = {example_run("best-fit", 100), dvla}};
}

// At 0.2 for a kWh, with a steady number of hosts on.
inline RunResult example_energy_run(std::string policy, double kwh, std::size_t hosts_on, double overload,
                                    std::size_t migrations) {
  RunResult run = example_run(std::move(policy), static_cast<double>(hosts_on));
  if (migrations > 0) run.move_budget.reset();
  run.migrations = migrations;
  run.energy_kwh = kwh;
  run.overload_share = overload;
  run.money = {.energy = kwh * 0.2};
  run.mean_hosts_on = run.mean_hosts;
  run.least_hosts_on = hosts_on;
  run.mean_load = 2 / run.mean_hosts;
  run.alerts = Alerts{};
  run.heat_map.rows = {{.label = "alder", .cells = {{.on = 1, .load = 0.5}, {}}}};
  return run;
}

// Ten hosts and only standing VMs. best-fit leaves all on, lr-mmt saves most, and berth overloads less.
inline Comparison example_energy_comparison() {
  return {.trace = {.name = "traces/day", .hosts = 10, .vms = 50, .standing_vms = 50, .finish = 100 * kHour},
          .seed = 7,
          .price_per_kwh = 0.2,
          .runs = {example_energy_run("best-fit", 200, 10, 0, 0),
                   example_energy_run("lr-mmt", 100, 4, 0.06, 9000),
                   example_energy_run("berth", 120, 5, 0.005, 300)}};
}

}  // namespace berth
