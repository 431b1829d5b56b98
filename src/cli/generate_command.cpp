#include <fmt/core.h>

#include <array>

#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/value_parsers.h"
#include "formats/trace/trace_writer.h"
#include "report/trace_summary.h"
#include "simulate/generate/generated_fleet.h"
#include "simulate/generate/scenarios.h"
#include "simulate/metrics/trace_summary.h"

namespace berth {
namespace {

constexpr std::int64_t kMaxHosts = 100'000;
constexpr std::int64_t kMaxDays = 3650;
constexpr std::string_view kChurn = "churn";
constexpr std::array kChurnFlags{"--load", "--unmovable", "--no-drift", "--start-empty"};

ScenarioSettings scenario_settings(const Arguments& args, const Scenario& scenario) {
  const ScenarioSettings& usual = scenario.defaults;
  const std::int64_t hosts = args.whole_number("--hosts", 1, kMaxHosts).value_or(usual.hosts);
  const std::int64_t days = args.whole_number("--days", 1, kMaxDays).value_or(usual.days);
  if (hosts * days > scenario.most_host_days) {
    throw InputError("--hosts", fmt::format("hosts times days may be at most {}", scenario.most_host_days));
  }
  return {.hosts = static_cast<std::size_t>(hosts),
          .days = days,
          .seed = static_cast<std::uint64_t>(args.whole_number("--seed").value_or(usual.seed))};
}

FleetSettings churn_settings(const Arguments& args, const ScenarioSettings& size) {
  FleetSettings settings{.hosts = size.hosts, .length_ms = size.days * kDay, .seed = size.seed};
  settings.load = args.parsed("--load", parse_fraction).value_or(settings.load);
  if (settings.load < 0.01) throw InputError("--load", "must be at least 1%");
  settings.unmovable_share = args.parsed("--unmovable", parse_fraction).value_or(settings.unmovable_share);
  settings.drift = !args.has("--no-drift");
  settings.standing = !args.has("--start-empty");
  return settings;
}

Trace chosen_trace(const Arguments& args) {
  const Scenario scenario =
      args.parsed("--scenario", [](const std::string& name) { return find_scenario(name); })
          .value_or(scenarios().front());
  const ScenarioSettings settings = scenario_settings(args, scenario);
  if (scenario.name == kChurn) return generate_fleet(churn_settings(args, settings));
  for (const char* flag : kChurnFlags) {
    if (args.has(flag))
      throw InputError(flag, fmt::format("applies to the {} scenario, and not to {}", kChurn, scenario.name));
  }
  return scenario.generate(settings);
}

Glossary scenario_glossary() {
  Glossary glossary{.title = "Scenarios"};
  for (const Scenario& scenario : scenarios()) {
    glossary.entries.push_back(
        {std::string(scenario.name), fmt::format("{} ({} hosts, {} days)", scenario.summary,
                                                 scenario.defaults.hosts, scenario.defaults.days)});
  }
  return glossary;
}

ExitStatus generate(const Arguments& args, Console& console) {
  const std::string& dir = args.required("DIR");
  if (!args.has("--force")) refuse_to_replace_trace(dir);
  const Trace trace = console.during("Generating", [&args] { return chosen_trace(args); });
  if (trace.begin == trace.finish) {
    throw InputError("--hosts", "so small a fleet gets no requests; raise --hosts, --days or --load");
  }
  console.during("Writing", [&] { write_trace(trace, dir); });

  TraceSummary summary = summarise(Schedule(trace), {});
  summary.name = dir;
  console.out << (args.has("--json") ? trace_summary_json(summary) : trace_summary_text(summary));
  return ExitStatus::kDone;
}

}  // namespace

Command generate_command() {
  return {
      .name = "generate",
      .summary = "Write a synthetic trace",
      .glossary = scenario_glossary(),
      .examples = {"berth generate fleet --hosts 500 --seed 7 && berth simulate fleet",
                   "berth generate office --scenario office"},
      .positionals = {{.name = "DIR", .help = "The folder to write", .required = true}},
      .options = {scenario_option("One of the scenarios below (default: churn)"),
                  {.name = "--hosts", .value = "N", .help = "How many hosts (default: by scenario)"},
                  {.name = "--days", .value = "N", .help = "The trace's length (default: by scenario)"},
                  {.name = "--load",
                   .value = "SHARE",
                   .help = "For churn, the mean share of cpus allocated (default: 70%)"},
                  {.name = "--unmovable",
                   .value = "SHARE",
                   .help = "For churn, VMs that cannot migrate (default: 40%)"},
                  {.name = "--no-drift", .help = "For churn, keep the workload the same throughout"},
                  {.name = "--start-empty", .help = "For churn, leave out the VMs that are already running"},
                  {.name = "--seed", .value = "N", .help = "The same seed gives the same trace (default: 1)"},
                  force_option("a trace that is already in DIR"),
                  json_option()},
      .run = generate};
}

}  // namespace berth
