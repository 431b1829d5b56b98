#include "app/export/export_history.h"
#include "app/live_cluster.h"
#include "app/tune_on_trace.h"
#include "base/blocked.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/weights_option.h"
#include "config/location.h"
#include "formats/trace/trace_reader.h"
#include "formats/values.h"
#include "io/clock.h"
#include "report/progress_bar.h"
#include "report/tuning.h"
#include "simulate/generate/scenarios.h"
#include "store/tuned_weights.h"

namespace berth {
namespace {

constexpr int kUsualRounds = 4;
constexpr int kUsualEffort = 2;

ReplaySettings read_settings(const Arguments& args) {
  ReplaySettings settings{.move_budget = args.parsed("--move-budget", parse_share)};
  settings.seed = args.whole_number("--seed").value_or(settings.seed);
  settings.policy.pack = {
      .weights = read_weights(args, usual_weights()),
      .tuning = {.rounds = static_cast<int>(args.whole_number("--rounds", 1, 20).value_or(kUsualRounds)),
                 .effort = static_cast<int>(args.whole_number("--effort", 1, 20).value_or(kUsualEffort)),
                 .threads = read_threads(args)}};
  return settings;
}

Trace history_of(const LiveCluster& live, std::vector<std::string>& warnings) {
  // Tuning does not look at load, so a coarse step will do.
  ExportedHistory history = export_history(live.cluster, *live.records, {.step_ms = 6 * kHour}, warnings);
  if (!history.trace)
    throw Blocked("the cluster has no known history to tune on; 'berth export' says how to get one");
  return std::move(*history.trace);
}

ExitStatus tune(const Arguments& args, Console& console) {
  if (static_cast<int>(args.has("DIR")) + static_cast<int>(args.has("--scenario")) +
          static_cast<int>(args.has("--config") && !args.has("--save")) >
      1)
    throw InputError("give only one of DIR, --scenario and --config");
  ReplaySettings settings = read_settings(args);
  std::optional<LiveCluster> live;
  const bool has_trace = args.has("DIR") || args.has("--scenario");
  if (!has_trace && !find_config(config_path(args)))
    throw InputError("give a trace's DIR or a --scenario; or connect to a cluster with 'berth init'");
  if (args.has("--save") || !has_trace) live = open_cluster(config_path(args));
  PackWeights& present = settings.policy.pack.weights;
  if (live) present = read_weights(args, live->plan.weights);
  if (present == PackWeights{}) throw InputError("--weights", "leaves no weight to tune");

  TuningReport report;
  std::vector<std::string> warnings;
  Trace trace;
  if (const auto dir = args.text("DIR")) {
    trace = console.during("Reading the trace", [&] { return read_trace(*dir, warnings); });
    report.source = *dir;
  } else if (live && !args.has("--scenario")) {
    trace = console.during("Reading the history", [&] { return history_of(*live, warnings); });
    report.source = "the cluster " + live->name;
  } else {
    const auto known = [](const std::string& name) { return std::string(find_scenario(name).name); };
    const std::string name = args.parsed("--scenario", known).value_or("");
    trace = generate_scenario(name, settings.seed);
    report.source = "the " + name + " scenario";
  }
  console.warn_all(warnings);
  report.synthetic = trace.synthetic;
  if (args.has("--save") && trace.synthetic)
    throw InputError("--save", "would give a real cluster the weights of a synthetic one");
  {
    ProgressBar bar(console.err, console.err_is_terminal, "Replaying");
    report.rounds = tune_on_trace(trace, settings, [&bar](double fraction) { bar.update(fraction); });
  }
  const bool tuned = report.rounds.front().verdict != TuningRound::Verdict::kTooFewRequests;
  report.saved = tuned && args.has("--save");
  if (live && report.saved) save_weights(*live->records, live->name, report.weights(), wall_clock());

  console.out << (args.has("--json") ? tuning_json(report) : tuning_text(report)) << std::flush;
  if (report.saved) {
    console.err << "Saved: plan, place and apply use them from now on.\n";
  } else if (report.changed() && !args.has("--json")) {
    console.err << "To use them, pass them as --weights, or keep them for your cluster with --save.\n";
  }
  return tuned ? ExitStatus::kDone : ExitStatus::kBlocked;
}

}  // namespace

Command tune_command() {
  return {
      .name = "tune",
      .summary = "Fit the berth policy's weights to a fleet's recent past, and show the evidence",
      .footer = "The exit status is 1 if there is too little history.",
      .examples = {"berth tune --save", "berth tune my-trace --move-budget 0",
                   "berth tune --scenario bursty"},
      .positionals = {{.name = "DIR", .help = "A trace (default: the history of the cluster in berth.toml)"}},
      .options = {{.name = "--save", .help = "Keep the resulting weights for the cluster in berth.toml"},
                  scenario_option("Tune on a scenario of berth generate"),
                  weights_option(),
                  move_budget_option("2%"),
                  {.name = "--rounds", .value = "N", .help = "The most changes to adopt (default: 4)"},
                  {.name = "--effort",
                   .value = "N",
                   .help = "More takes more samples, and longer (default: 2)"},
                  {.name = "--seed", .value = "N", .help = "Seeds the samples (default: 1)"},
                  threads_option(),
                  json_option(),
                  config_option()},
      .run = tune};
}

}  // namespace berth
