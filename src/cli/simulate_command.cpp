#include <fmt/core.h>

#include <algorithm>

#include "app/compare_policies.h"
#include "cli/commands.h"
#include "cli/power_options.h"
#include "cli/replay_options.h"
#include "formats/output_file.h"
#include "formats/trace_files.h"
#include "formats/trace_reader.h"
#include "report/comparison.h"
#include "report/progress_bar.h"
#include "simulate/generate/scenarios.h"

namespace berth {
namespace {

std::vector<const PolicyInfo*> chosen_policies(const Arguments& args) {
  std::vector<const PolicyInfo*> chosen;
  const auto add = [&chosen](const PolicyInfo& policy) {
    if (std::ranges::find(chosen, &policy) == chosen.end()) chosen.push_back(&policy);
  };
  for (const std::string& name : args.listed("--policy")) {
    if (name == "all") {
      std::ranges::for_each(policies(), add);
    } else {
      add(find_policy(name));
    }
  }
  if (chosen.empty() && args.has("--policy")) throw InputError("--policy", "names no policy");
  return chosen;
}

void refuse_to_overwrite_inputs(const Arguments& args) {
  namespace fs = std::filesystem;
  std::vector<fs::path> taken;
  if (const auto dir = args.text("DIR")) {
    for (const std::string_view name : kTraceFiles)
      std::ranges::copy(find_trace_files(*dir, name), std::back_inserter(taken));
  }
  const auto resolved = [](const fs::path& path) {
    std::error_code unresolvable;
    return fs::weakly_canonical(fs::absolute(path, unresolvable), unresolvable);
  };
  for (const char* flag : {"--events", "--report"}) {
    const auto path = args.text(flag);
    if (!path) continue;
    if (!resolved(*path).empty() && std::ranges::find(taken, resolved(*path), resolved) != taken.end()) {
      throw InputError(flag, fmt::format("'{}' would replace a file that this command also uses", *path));
    }
    taken.emplace_back(*path);
  }
}

Trace load_trace(const Arguments& args, std::uint64_t seed, const Console& console) {
  if (const auto dir = args.text("DIR")) {
    std::vector<std::string> warnings;
    Trace trace = read_trace(*dir, warnings);
    for (const std::string& warning : warnings) console.warn(warning);
    return trace;
  }
  if (const auto name = args.text("--scenario")) return generate_scenario(*name, seed);
  console.err
      << "No trace given, so replaying a built-in generated fleet. For your own: berth simulate DIR\n";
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
  ComparisonRequest request{
      .trace_name = args.text("DIR").value_or(scenario ? fmt::format("the {} scenario", *scenario)
                                                       : "the built-in fleet"),
      .policies = chosen_policies(args),
      .settings = replay_settings(args),
      .threads = static_cast<unsigned>(args.whole_number("--threads", 1, 1024).value_or(0)),
      .event_log = args.text("--events")};
  if (const auto method = args.choice("--upgrades", duration_method_names()))
    request.settings.upgrades = duration_method(*method);
  if (request.event_log && request.policies.size() != 1) {
    throw InputError("--events", "logs one policy; name exactly one with --policy");
  }
  const Trace trace = load_trace(args, request.settings.seed, console);
  if (request.settings.upgrades && !trace.campaign)
    throw InputError("--upgrades",
                     fmt::format("needs a trace with {}, such as the combined scenario", kUpgradesFile));
  if (request.policies.empty()) request.policies = usual_policies(trace);
  refuse_to_overwrite_inputs(args);
  for (const std::string& warning : comparison_warnings(trace, request)) console.warn(warning);
  // Opened first, so that a bad path costs no replay.
  std::optional<OutputFile> report;
  if (const auto path = args.text("--report")) report.emplace(*path);

  const Comparison comparison = compare_with_progress(trace, request, console);
  if (report) {
    report->write(comparison_html(comparison));
    report->commit();
  }
  console.out << (args.has("--json") ? comparison_json(comparison) : comparison_text(comparison));
  return ExitStatus::kDone;
}

std::string footer() {
  std::string text = "Policies (by default, * are compared, or + where the trace has load or power):\n";
  for (const PolicyInfo& policy : policies()) {
    text += fmt::format("  {}{} {:<14} {}\n", policy.main ? '*' : ' ', policy.main_with_load ? '+' : ' ',
                        policy.name, policy.summary);
  }
  return text +
         "\nExamples:\n"
         "  berth simulate --report report.html\n"
         "  berth simulate --scenario office --price-per-kwh 0.30 --report office.html\n"
         "  berth simulate --scenario combined --report combined.html\n"
         "  berth simulate my-trace --policy best-fit --policy dvla --move-budget 2%\n"
         "  berth simulate my-trace --policy dvla --class-edges 10m,1h,6h,1d,3d --events events.csv";
}

}  // namespace

Command simulate_command() {
  std::vector<Option> options{
      {.name = "--policy", .value = "NAME", .help = "A policy to replay, or \"all\"", .repeatable = true},
      {.name = "--scenario",
       .value = "NAME",
       .help = "Replay a scenario of berth generate: churn, bursty, office, mixed or combined"},
      {.name = "--upgrades",
       .value = "METHOD",
       .help = "Schedule the trace's upgrades by berth, acela, worst-case, mean or squared-loss (default: by "
               "policy)"},
      {.name = "--json", .help = "Print one JSON document instead of tables"},
      {.name = "--report", .value = "FILE.html", .help = "Write a self-contained page with charts"},
      {.name = "--events", .value = "FILE", .help = "Write one policy's event log as CSV"},
      {.name = "--threads", .value = "N", .help = "How many policies run at once (default: one per core)"}};
  std::ranges::copy(replay_options(), std::back_inserter(options));
  std::ranges::copy(power_options(), std::back_inserter(options));
  return {.name = "simulate",
          .summary = "Replay a history of VM requests and compare policies",
          .footer = footer(),
          .positionals = {{.name = "DIR",
                           .help = "A folder with hosts.csv and vms.csv (default: a generated fleet)"}},
          .options = options,
          .run = simulate};
}

}  // namespace berth
