#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "base/phrases.h"
#include "cli/upgrade_command.h"
#include "config/upgrade_config.h"
#include "formats/text.h"
#include "formats/values.h"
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

// Each once, in the order given.
std::vector<std::string> chosen(const Arguments& args, const std::string& flag,
                                const std::vector<std::string>& choices) {
  std::vector<std::string> names;
  for (const std::string& name : args.listed(flag)) {
    if (std::ranges::count(choices, name) == 0)
      throw InputError(flag, in_quotes(name) + " is not " + list_text(choices, "or"));
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

Millis parse_window_length(const std::string& text) {
  const Millis length = parse_duration(text);
  if (length < kHour || length > 12 * kHour) throw InputError("must be from 1h to 12h");
  return length;
}

UpgradeWorldSettings world_settings(const Arguments& args) {
  const UpgradeWorldSettings usual;
  return {
      .hosts = static_cast<std::size_t>(
          args.whole_number("--hosts", kLeastHosts, kMostHosts).value_or(usual.hosts)),
      .weeks = static_cast<std::size_t>(args.whole_number("--weeks", 1, kMostWeeks).value_or(usual.weeks)),
      .window_ms = args.parsed("--window-length", parse_window_length).value_or(usual.window_ms),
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
  std::vector<std::string> parts;
  parts.reserve(kParts.size());
  for (const Part& part : kParts) parts.emplace_back(part.name);
  UpgradeComparison comparison{.without = chosen(args, "--without", parts)};
  const double slo =
      args.parsed("--slo", [](const std::string& text) { return checked_slo(parse_share(text)); })
          .value_or(DurationSettings().slo);
  const double margin = args.parsed("--margin", parse_fraction).value_or(0);
  const std::vector<std::string> names = chosen(args, "--policy", duration_method_names());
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
  const UpgradeWorld world = generate_upgrade_world(world_settings(args));
  if (const auto dir = args.text("--write")) {
    write_upgrade_world(world, *dir, args.has("--force"));
    console.err << "Wrote a synthetic history.csv, pending.csv and cluster.json to " << in_quotes(*dir)
                << ".\n";
  }
  parallel_for(comparison.runs.size(), 0, [&](std::size_t index) {
    comparison.runs[index].replay = replay_upgrades(world, comparison.runs[index].policy);
  });
  console.out << (args.has("--json") ? upgrade_comparison_json(world, comparison)
                                     : upgrade_comparison_text(world, comparison));
  return ExitStatus::kDone;
}

std::string footer() {
  std::string text = "Parts:\n";
  for (const Part& part : kParts) text += fmt::format("  {:<16}{}\n", part.name, part.summary);
  return text +
         "\nExamples:\n"
         "  berth upgrade replay --seed 2\n"
         "  berth upgrade replay --policy berth --without sums,racks\n"
         "  berth upgrade replay --write fleet && berth upgrade predict --history fleet/history.csv "
         "fleet/pending.csv";
}

}  // namespace

Command upgrade_replay_command() {
  return {
      .name = "replay",
      .summary = "Compare ways of filling windows, on a synthetic fleet",
      .footer = footer(),
      .options =
          {{.name = "--policy",
            .value = "NAME",
            .help = "berth, acela, worst-case, mean or squared-loss (default: all)",
            .repeatable = true},
           {.name = "--slo", .value = "SHARE", .help = "The target of berth and acela (default: 95%)"},
           {.name = "--without", .value = "PART", .help = "Switch off a part of berth", .repeatable = true},
           {.name = "--margin", .value = "SHARE", .help = "Add this to the other policies' estimates"},
           {.name = "--replan", .help = "Schedule again whenever a host comes back, as 'upgrade run' does"},
           {.name = "--json", .help = "Print one JSON document instead of a table"},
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
