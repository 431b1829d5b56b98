#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "base/phrases.h"
#include "cli/common_options.h"
#include "cli/upgrade_command.h"
#include "cli/value_parsers.h"
#include "config/upgrade_config.h"
#include "formats/text.h"
#include "report/upgrade/replay_report.h"

namespace berth {
namespace {

constexpr std::int64_t kLeastHosts = 12;
constexpr std::int64_t kMostHosts = 1000;
constexpr std::int64_t kMostWeeks = 52;

// A part of `berth` that can be switched off.
struct Part {
  std::string_view name;
  std::string_view summary;
  bool DurationSettings::* of_durations = nullptr;
  bool UpgradeSettings::* of_scheduling = nullptr;
};

constexpr auto kParts = std::to_array<Part>(
    {{"straggler-cuts", "Candidates trained without the longest runs", &DurationSettings::cut_stragglers},
     {"calibration", "Raising bounds by recent errors", &DurationSettings::calibrate},
     {"versions", "A level for each version and model, and caution with new ones",
      &DurationSettings::watch_versions},
     {"sums", "Budgeting for a sum, and not for each bound", nullptr, &UpgradeSettings::budget_sums},
     {"racks", "Allowing for errors that a rack shares", nullptr, &UpgradeSettings::share_rack_errors},
     {"host-order", "Taking hosts with the fewest moves first", nullptr, &UpgradeSettings::cheap_hosts_first},
     {"targets", "Draining onto upgraded hosts", nullptr, &UpgradeSettings::drain_to_upgraded},
     {"lifetimes", "Letting short-lived VMs end, and gathering long-lived ones", nullptr,
      &UpgradeSettings::use_lifetimes}});

UpgradeWorldSettings world_settings(const Arguments& args) {
  const UpgradeWorldSettings usual;
  return {
      .hosts = static_cast<std::size_t>(
          args.whole_number("--hosts", kLeastHosts, kMostHosts).value_or(usual.hosts)),
      .weeks = static_cast<std::size_t>(args.whole_number("--weeks", 1, kMostWeeks).value_or(usual.weeks)),
      .window_ms =
          args.parsed("--window-length", duration_between(kHour, 12 * kHour)).value_or(usual.window_ms),
      .drift = !args.has("--no-drift"),
      .seed = static_cast<std::uint64_t>(args.whole_number("--seed").value_or(usual.seed))};
}

void switch_off(const std::vector<std::string>& names, UpgradePolicy& policy) {
  for (const Part& part : kParts) {
    if (std::ranges::count(names, part.name) == 0) continue;
    if (part.of_durations != nullptr) policy.durations.*part.of_durations = false;
    if (part.of_scheduling != nullptr) policy.scheduling.*part.of_scheduling = false;
  }
}

UpgradeComparison planned_runs(const Arguments& args) {
  UpgradeComparison comparison{.without = args.chosen("--without", names_of(kParts))};
  const double slo = read_slo(args, DurationSettings().slo);
  const double margin = args.parsed("--margin", parse_fraction).value_or(0);
  const std::vector<std::string> names = args.some_chosen("--policy", duration_method_names());
  for (const std::string& name : names.empty() ? duration_method_names() : names) {
    UpgradePolicy policy = upgrade_policy(duration_method(name), slo);
    policy.replan = args.has("--replan");
    if (policy.durations.method == DurationMethod::kBerth) {
      switch_off(comparison.without, policy);
    } else {
      policy.margin = margin;
    }
    comparison.runs.push_back({.policy = policy});
  }
  return comparison;
}

ExitStatus replay(const Arguments& args, Console& console) {
  UpgradeComparison comparison = planned_runs(args);
  const auto threads = read_threads(args);
  const UpgradeWorld world = generate_upgrade_world(world_settings(args));
  if (const auto dir = args.text("--write")) {
    write_upgrade_world(world, *dir, args.has("--force"));
    console.err << "Wrote a synthetic history.csv, pending.csv and cluster.json to " << in_quotes(*dir)
                << ".\n";
  }
  console.during("Replaying", [&] {
    parallel_for(comparison.runs.size(), threads, [&](std::size_t index) {
      comparison.runs[index].replay = replay_upgrades(world, comparison.runs[index].policy);
    });
  });
  console.out << (args.has("--json") ? upgrade_comparison_json(world, comparison)
                                     : upgrade_comparison_text(world, comparison));
  return ExitStatus::kDone;
}

}  // namespace

Command upgrade_replay_command() {
  return {
      .name = "replay",
      .summary = "Compare ways of filling windows, on a synthetic fleet",
      .glossary = glossary_of("Parts", kParts),
      .examples = {"berth upgrade replay --seed 2",
                   "berth upgrade replay --policy berth --without sums,racks",
                   "berth upgrade replay --write fleet && berth upgrade predict --history fleet/history.csv "
                   "fleet/pending.csv"},
      .options =
          {{.name = "--policy",
            .value = "NAME",
            .help = list_text(duration_method_names(), "or") + " (default: all)",
            .repeatable = true,
            .choices = duration_method_names()},
           {.name = "--slo", .value = "SHARE", .help = "The target of berth and acela (default: 95%)"},
           {.name = "--without",
            .value = "PART",
            .help = "Switch off a part of berth",
            .repeatable = true,
            .choices = names_of(kParts)},
           {.name = "--margin", .value = "SHARE", .help = "Add this to the other policies' estimates"},
           {.name = "--replan", .help = "Schedule again whenever a host comes back, as 'upgrade run' does"},
           json_option(),
           threads_option(),
           {.name = "--seed", .value = "N", .help = "Which fleet (default: 1)", .group = "The fleet"},
           {.name = "--hosts", .value = "N", .help = "From 12 to 1000 (default: 96)", .group = "The fleet"},
           {.name = "--weeks",
            .value = "N",
            .help = "For how long new versions come (default: 8)",
            .group = "The fleet"},
           {.name = "--window-length",
            .value = "DURATION",
            .help = "Of each night's window (default: 4h)",
            .group = "The fleet"},
           {.name = "--no-drift", .help = "No version is much slower than the last", .group = "The fleet"},
           {.name = "--write",
            .value = "DIR",
            .help = "Also write its history, pending upgrades and snapshot",
            .group = "The fleet"},
           {.name = "--force", .help = "Replace those files", .group = "The fleet"}},
      .run = replay};
}

}  // namespace berth
