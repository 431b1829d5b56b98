#include "simulate/generate/scenarios.h"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "base/error.h"
#include "formats/text.h"
#include "simulate/generate/each_scenario.h"
#include "simulate/generate/generated_fleet.h"

namespace berth {
namespace {

Trace generate_churn(const ScenarioSettings& settings) {
  return generate_fleet({.hosts = settings.hosts, .length_ms = settings.days * kDay, .seed = settings.seed});
}

constexpr auto kScenarios = std::to_array<Scenario>({
    {.name = "churn",
     .summary = "VMs that come and go with DVLA's published lifetimes",
     .generate = generate_churn,
     .defaults = {.hosts = FleetSettings().hosts, .days = FleetSettings().length_ms / kDay},
     .most_host_days = 4'000'000},  // About 25 million VMs.
    {.name = "bursty",
     .summary = "A small cloud whose VMs come in bursts",
     .generate = generate_bursty,
     .defaults = {.hosts = 40, .days = 30},
     .most_host_days = 1'000'000},
    {.name = "office",
     .summary = "Standing VMs whose load follows office hours",
     .generate = generate_office,
     .defaults = {.hosts = 9, .days = 5},
     .most_host_days = 20'000},
    {.name = "mixed",
     .summary = "Batch and web VMs on unlike hosts that fail",
     .generate = generate_mixed,
     .defaults = {.hosts = 30, .days = 7},
     .most_host_days = 20'000},
    {.name = "combined",
     .summary = "Churn, daily load, failures and nightly firmware upgrades",
     .generate = generate_combined,
     .defaults = {.hosts = 40, .days = 5},
     .most_host_days = 20'000},
});

}  // namespace

std::span<const Scenario> scenarios() { return kScenarios; }

const Scenario& find_scenario(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Scenario& scenario : kScenarios) {
    if (scenario.name == name) return scenario;
    names.push_back(scenario.name);
  }
  throw InputError(
      fmt::format("{} is not a scenario; choose from {}", in_quotes(name), fmt::join(names, ", ")));
}

Trace generate_scenario(std::string_view name, std::uint64_t seed) {
  const Scenario& scenario = find_scenario(name);
  ScenarioSettings settings = scenario.defaults;
  settings.seed = seed;
  return scenario.generate(settings);
}

}  // namespace berth
