#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "app/snapshot_lookup.h"
#include "app/upgrade/campaign_planner.h"
#include "app/upgrade/schedule_view.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "cli/outputs.h"
#include "cli/upgrade_command.h"
#include "cli/value_parsers.h"
#include "config/config.h"
#include "formats/limits.h"
#include "formats/series/series_reader.h"
#include "formats/snapshot/snapshot_reader.h"
#include "formats/text.h"
#include "formats/values.h"
#include "io/clock.h"
#include "store/upgrade_journal.h"

namespace berth {
namespace {

std::pair<std::string, VmMaintenance> parse_maintenance(const Snapshot& snapshot, const std::string& text) {
  const std::size_t equals = text.rfind('=');
  const auto* const word = std::ranges::find(kMaintenanceNames, lower_case(text.substr(equals + 1)));
  if (equals == std::string::npos || word == kMaintenanceNames.end())
    throw InputError(in_quotes(text) + " is not VM=stop-and-start, VM=cold-migrate or VM=block");
  return {snapshot.vms[find_vm(snapshot, text.substr(0, equals))].spec.name,
          static_cast<VmMaintenance>(word - kMaintenanceNames.begin())};
}

void read_flags(const Arguments& args, UpgradeConfig& config, std::vector<std::string>& warnings) {
  const auto window_of = [](const std::string& text) {
    try {
      return TimeWindow(text);
    } catch (const InputError& error) {
      throw InputError(in_quotes(text), error.what());
    }
  };
  if (args.has("--window")) config.windows.windows = args.all_parsed("--window", window_of);
  if (const auto zone = args.parsed("--time-zone", [](const std::string& name) { return TimeZone(name); }))
    config.windows.zone = zone->name();
  if (const auto path = args.text("--pending")) config.pending = *path;
  if (const auto path = args.text("--history")) config.history = *path;
  if (const auto path = args.text("--load")) config.load = read_series(*path, warnings).series;
  config.worst_case_ms =
      args.parsed("--worst-case", duration_between(kSecond, limits::kSpan)).value_or(config.worst_case_ms);

  UpgradeSettings& settings = config.settings;
  settings.slo = read_slo(args, settings.slo);
  settings.max_down = args.whole_number("--max-down", 1).value_or(settings.max_down);
  settings.group_share = args.parsed("--group-share", parse_fraction).value_or(settings.group_share);
  settings.spare_hosts =
      args.whole_number("--spare-hosts", 0, limits::kSnapshotHosts).value_or(settings.spare_hosts);
  settings.soak_ms = args.parsed("--soak", duration_between(0, limits::kSpan)).value_or(settings.soak_ms);
  settings.hot_cpu = read_hot_cpu(args, settings.hot_cpu);
  if (config.pending.empty())
    throw InputError("list the upgrades with --pending, or with pending in [upgrade]");
  if (config.windows.windows.empty())
    throw InputError("give a --window, such as \"Mon-Fri 22:00-06:00\", or windows in [upgrade]");
}

ExitStatus plan(const Arguments& args, Console& console) {
  const std::optional<std::string> file = args.text("SNAPSHOT");
  require_snapshot_or_config(file, args);
  std::vector<std::string> warnings;
  UpgradeConfig config;
  std::optional<LiveCluster> live;
  if (!file || args.has("--config")) {
    const Config whole = load_config(config_path(args));
    config = read_upgrade_config(whole);
    if (!file) live = open_configured(whole, Access::kReadOnly);
  }
  read_flags(args, config, warnings);
  const TimeZone zone(config.windows.zone);
  const Millis now = args.parsed("--from", parse_time).value_or(round_down(wall_clock(), kSecond));
  Outputs outputs(args, console,
                  {config.pending, config.history, file.value_or(""), args.text("--load").value_or(""),
                   args.text("--config").value_or("")});
  outputs.open("--report");

  const Snapshot snapshot =
      live ? read_cluster(live->cluster, console, warnings) : read_snapshot(file.value_or(""), warnings);
  const auto maintenance_of = [&snapshot](const std::string& text) {
    return parse_maintenance(snapshot, text);
  };
  for (const auto& [vm, maintenance] : args.all_parsed("--maintenance", maintenance_of))
    config.maintenance[vm] = maintenance;
  const CampaignPlanner planner(std::move(config), live ? &*live : nullptr, snapshot, now, warnings);
  const ScheduledCampaign scheduled = console.during("Scheduling", [&] {
    return planner.plan(snapshot, live ? read_progress(*live->records, live->name) : CampaignProgress(), now,
                        std::numeric_limits<std::size_t>::max());
  });

  ScheduleView view = view_of(snapshot, scheduled, zone);
  view.list_all = args.has("--all");
  outputs.write({{"--report", [&view] { return schedule_html(view); }}});
  outputs.results() << (args.has("--json") ? schedule_json(view) : schedule_text(view)) << std::flush;
  console.warn_all(warnings);
  const bool whole = scheduled.schedule.blockers.empty() && scheduled.schedule.left.empty();
  return whole ? ExitStatus::kDone : ExitStatus::kBlocked;
}

}  // namespace

Command upgrade_plan_command() {
  const UpgradeSettings usual;
  return {
      .name = "plan",
      .summary = "Schedule pending upgrades into windows, and say what blocks them",
      .footer =
          "Nothing is changed. Flags override [upgrade] in berth.toml. The exit status is 1 if an "
          "upgrade is blocked, or may miss its deadline.",
      .examples = {"berth upgrade plan",
                   "berth upgrade plan cluster.json --pending pending.csv --window \"Mon-Fri 22:00-02:00\" "
                   "--time-zone Europe/Berlin --report upgrades.html"},
      .positionals = {snapshot_positional()},
      .options = {{.name = "--pending",
                   .value = "FILE",
                   .help = "The upgrades, as a table of host, type and version"},
                  {.name = "--window",
                   .value = "WHEN",
                   .help = "When hosts may be down, as in \"Sat,Sun 01:00-05:00\"",
                   .repeatable = true},
                  {.name = "--time-zone",
                   .value = "NAME",
                   .help = "Whose clocks the windows follow (default: this machine's)"},
                  {.name = "--from",
                   .value = "TIME",
                   .help = "Start no earlier; in UTC unless it has an offset (default: now)"},
                  {.name = "--history",
                   .value = "FILE",
                   .help = "Past upgrades' durations, as 'upgrade predict' reads them"},
                  {.name = "--worst-case",
                   .value = "DURATION",
                   .help = fmt::format("The time allowed for a type without history (default: {})",
                                       duration_text(UpgradeConfig().worst_case_ms))},
                  {.name = "--slo",
                   .value = "SHARE",
                   .help = fmt::format("The chance that a visit ends inside its window (default: {})",
                                       percent_text(usual.slo, 0))},
                  {.name = "--max-down",
                   .value = "N",
                   .help = fmt::format("Hosts down at once (default: {})", usual.max_down)},
                  {.name = "--group-share",
                   .value = "SHARE",
                   .help = fmt::format("The most of a rack or group that is down at once (default: {})",
                                       percent_text(usual.group_share, 0))},
                  spare_hosts_option(),
                  hot_cpu_option(),
                  {.name = "--soak",
                   .value = "DURATION",
                   .help = fmt::format("The wait after each version's first host (default: {})",
                                       duration_text(usual.soak_ms))},
                  {.name = "--maintenance",
                   .value = "VM=HOW",
                   .help = "For a VM that cannot move: block, stop-and-start or cold-migrate",
                   .repeatable = true},
                  {.name = "--load",
                   .value = "SERIES.csv",
                   .help = "The cluster's past load, from which to forecast troughs"},
                  report_option(),
                  all_option(),
                  json_option(),
                  config_option()},
      .run = plan};
}

}  // namespace berth
