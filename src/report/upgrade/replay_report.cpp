#include "report/upgrade/replay_report.h"

#include <fmt/core.h>

#include "report/document.h"
#include "report/figures.h"
#include "report/table.h"

namespace berth {
namespace {

const std::string& name_of(const UpgradeComparison::Run& run) {
  return duration_method_names()[static_cast<std::size_t>(run.policy.durations.method)];
}

std::string setting_text(const UpgradeWorld& world, const UpgradeComparison& comparison) {
  std::string text = fmt::format(
      "Synthetic fleet, seed {}: {}, {} down at once, in a window of {} each night. New firmware comes for "
      "{}.",
      world.settings.seed, count_text(world.hosts.size(), "host"), world.max_down,
      duration_text(world.settings.window_ms), count_text(world.settings.weeks, "week"));
  if (world.drifting_release) {
    const FirmwareRelease& release = world.releases[*world.drifting_release];
    text +=
        fmt::format(" From day {}, {} is slower.", release.time / kDay + 1, world.types[release.type].name);
  }
  if (comparison.runs.front().policy.replan)
    text += " Each policy schedules again whenever a host comes back.";
  if (!comparison.without.empty()) text += " berth runs without " + list_text(comparison.without) + ".";
  return paragraph(text);
}

Row row_of(const UpgradeComparison::Run& run) {
  const UpgradeReplay& replay = run.replay;
  const UpgradeCounts& counts = replay.while_releasing;
  return {{name_of(run) + (run.policy.margin > 0 ? " +" + percent_text(run.policy.margin, 0) : ""),
           percent_text(share_of(counts.used_ms, counts.offered_ms)), whole_text(counts.scheduled),
           whole_text(counts.completed), percent_text(share_of(counts.cancelled(), counts.scheduled)),
           whole_text(counts.repairs), percent_text(share_of(counts.covered, counts.run)),
           replay.windows_needed ? whole_text(*replay.windows_needed)
                                 : "over " + whole_text(replay.windows.size()),
           whole_text(replay.in_all.migrations)}};
}

Json run_json(const UpgradeComparison::Run& run) {
  const UpgradeReplay& replay = run.replay;
  const UpgradeCounts& counts = replay.while_releasing;
  return {{"policy", name_of(run)},
          {"margin", run.policy.margin},
          {"window_use", or_null(share_of(counts.used_ms, counts.offered_ms))},
          {"scheduled", counts.scheduled},
          {"completed", counts.completed},
          {"cancelled", counts.cancelled()},
          {"cancelled_share", or_null(share_of(counts.cancelled(), counts.scheduled))},
          {"repairs", counts.repairs},
          {"coverage", or_null(share_of(counts.covered, counts.run))},
          {"windows_needed", replay.windows_needed ? Json(*replay.windows_needed) : Json()},
          {"completed_in_all", replay.in_all.completed},
          {"migrations", replay.in_all.migrations}};
}

}  // namespace

std::string upgrade_comparison_text(const UpgradeWorld& world, const UpgradeComparison& comparison) {
  Table table{.columns = {{"Policy", Align::kLeft},
                          {"Window use"},
                          {"Scheduled"},
                          {"Completed"},
                          {"Cancelled"},
                          {"Repairs"},
                          {"Coverage"},
                          {"Windows needed"},
                          {"Migrations"}}};
  for (const UpgradeComparison::Run& run : comparison.runs) table.rows.push_back(row_of(run));
  return setting_text(world, comparison) + '\n' + table_text(table) + '\n' +
         paragraph(fmt::format(
             "The last two columns count until no upgrade is left, and the others over the first {}. "
             "Cancelled means scheduled and not completed. A host that is still down when its window closes "
             "goes to "
             "repair for a day. Coverage is the share of upgrades that ended within their estimate.",
             count_text(world.releases_end() / kDay, "window")));
}

std::string upgrade_comparison_json(const UpgradeWorld& world, const UpgradeComparison& comparison) {
  const UpgradePolicy& first = comparison.runs.front().policy;
  const Json document{{"synthetic", true},
                      {"seed", world.settings.seed},
                      {"hosts", world.hosts.size()},
                      {"max_down", world.max_down},
                      {"weeks", world.settings.weeks},
                      {"window_s", to_seconds(world.settings.window_ms)},
                      {"drift", world.drifting_release.has_value()},
                      {"slo", first.durations.slo},
                      {"replan", first.replan},
                      {"without", comparison.without},
                      {"runs", array_json(comparison.runs, run_json)}};
  return document_text(document);
}

}  // namespace berth
