#include <fmt/core.h>

#include <algorithm>

#include "app/compare_policies.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/outputs.h"
#include "cli/power_options.h"
#include "cli/replay_options.h"
#include "formats/trace/trace_files.h"
#include "formats/trace/trace_reader.h"
#include "report/comparison/comparison.h"
#include "report/progress_bar.h"
#include "report/text.h"
#include "simulate/generate/scenarios.h"

namespace berth {
namespace {

std::vector<const PolicyInfo*> chosen_policies(const Arguments& args) {
  std::vector<const PolicyInfo*> chosen;
  for (const std::string& name : args.some_chosen("--policy", names_of(policies())))
    chosen.push_back(&find_policy(name));
  return chosen;
}

std::vector<std::filesystem::path> input_files(const Arguments& args) {
  std::vector<std::filesystem::path> files;
  if (const auto dir = args.text("DIR")) {
    for (const std::string_view name : kTraceFiles)
      std::ranges::copy(find_trace_files(*dir, name), std::back_inserter(files));
  }
  return files;
}

Trace load_trace(const Arguments& args, std::uint64_t seed, const Console& console) {
  if (const auto dir = args.text("DIR")) {
    std::vector<std::string> warnings;
    Trace trace = console.during("Reading the trace", [&] { return read_trace(*dir, warnings); });
    console.warn_all(warnings);
    return trace;
  }
  if (const auto name = args.text("--scenario")) return generate_scenario(*name, seed);
  console.err << paragraph(
      "No trace given, so replaying a built-in generated fleet. For your own: berth simulate DIR");
  return generate_scenario(scenarios().front().name, seed);
}

Comparison compare_with_progress(const Trace& trace, ComparisonRequest request, const Console& console) {
  ProgressBar bar(console.err, console.err_is_terminal, "Replaying");
  request.on_progress = [&bar](double fraction) { bar.update(fraction); };
  return compare_policies(trace, request);
}

ExitStatus simulate(const Arguments& args, Console& console) {
  if (args.has("DIR") && args.has("--scenario"))
    throw InputError("--scenario", "replaces DIR; give one or the other");
  const auto scenario =
      args.parsed("--scenario", [](const std::string& name) { return find_scenario(name).name; });
  ComparisonRequest request{.trace_name = args.text("DIR").value_or(
                                scenario ? fmt::format("the {} scenario", *scenario) : "the built-in fleet"),
                            .policies = chosen_policies(args),
                            .settings = replay_settings(args),
                            .threads = read_threads(args)};
  if (const auto method = args.choice("--upgrades", duration_method_names()))
    request.settings.upgrades = duration_method(*method);
  if (args.has("--events") && request.policies.size() != 1) {
    throw InputError("--events", "logs one policy; name exactly one with --policy");
  }
  const Trace trace = load_trace(args, request.settings.seed, console);
  if (request.settings.upgrades && !trace.campaign)
    throw InputError("--upgrades",
                     fmt::format("needs a trace with {}, such as the combined scenario", kUpgradesFile));
  if (request.policies.empty()) request.policies = usual_policies(trace);
  Outputs outputs(args, console, input_files(args));
  request.event_log = outputs.claim("--events");
  outputs.open("--report");
  console.warn_all(comparison_warnings(trace, request));

  const Comparison comparison = compare_with_progress(trace, request, console);
  outputs.write({{"--report", [&comparison] { return comparison_html(comparison); }}});
  outputs.results() << (args.has("--json") ? comparison_json(comparison) : comparison_text(comparison));
  return ExitStatus::kDone;
}

Glossary policy_glossary() {
  Glossary glossary{.title = "Policies (by default, * are compared, or + where the trace has load or power)"};
  for (const PolicyInfo& policy : policies()) {
    glossary.entries.push_back(
        {fmt::format("{}{} {}", policy.main ? '*' : ' ', policy.main_with_load ? '+' : ' ', policy.name),
         std::string(policy.summary)});
  }
  return glossary;
}

}  // namespace

Command simulate_command() {
  const Options options{
      {.name = "--policy",
       .value = "NAME",
       .help = "A policy to replay, or \"all\"",
       .repeatable = true,
       .choices = names_of(policies())},
      scenario_option("Replay a scenario of berth generate: " + list_text(names_of(scenarios()), "or")),
      {.name = "--upgrades",
       .value = "METHOD",
       .help = "Schedule the trace's upgrades by " + list_text(duration_method_names(), "or") +
               " (default: by policy)",
       .choices = duration_method_names()},
      json_option(),
      report_option(),
      {.name = "--events", .value = "FILE", .help = "Write one policy's event log as CSV"},
      threads_option()};
  return {
      .name = "simulate",
      .summary = "Replay a history of VM requests and compare policies",
      .glossary = policy_glossary(),
      .examples = {"berth simulate --report report.html",
                   "berth simulate --scenario office --price-per-kwh 0.30 --report office.html",
                   "berth simulate --scenario combined --report combined.html",
                   "berth simulate my-trace --policy best-fit,dvla --move-budget 2%",
                   "berth simulate my-trace --policy dvla --class-edges 10m,1h,6h,1d,3d --events events.csv"},
      .positionals = {{.name = "DIR",
                       .help = "A folder with hosts.csv and vms.csv (default: a generated fleet)"}},
      .options = options + replay_options() + power_options(),
      .run = simulate};
}

}  // namespace berth
