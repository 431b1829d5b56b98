// Reads upgrades.csv, upgrade_windows.csv and upgrade_history.csv.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/trace/trace_campaign.h"
#include "formats/trace/trace_tables.h"

namespace berth {
namespace {

constexpr std::size_t kMostWindows = 1'000'000;
constexpr auto kWindowColumns = std::to_array<std::string_view>({"start", "end", "max_down"});

// The columns that a table of pending upgrades lacks, by line.
std::map<std::size_t, TraceUpgrade> read_timings(const std::filesystem::path& path, Millis begin) {
  constexpr Millis kLongAgo = 3650 * kDay;
  TableReader table(path, {.columns = {"host", "type", "version", "duration_s"}});
  const std::size_t duration = table.column("duration_s");
  const std::optional<std::size_t> released = table.find("released");
  std::map<std::size_t, TraceUpgrade> timings;
  while (table.next()) {
    TraceUpgrade& upgrade = timings[table.line()];
    upgrade.true_duration_ms = table.duration(duration);
    if (const auto column = table.filled(released)) {
      upgrade.released = table.time(*column);
      if (upgrade.released < begin - kLongAgo)
        table.fail(*column, "is over 10 years before the trace; save a spreadsheet's day number as a date");
    }
  }
  return timings;
}

std::vector<TraceUpgrade> read_upgrades(const std::filesystem::path& path, TraceDraft& draft) {
  const std::map<std::size_t, TraceUpgrade> timings = read_timings(path, draft.span.first());
  Snapshot names;
  for (const HostSpec& host : draft.trace.hosts) names.hosts.add({.spec = {.name = host.name}});
  std::vector<TraceUpgrade> upgrades;
  for (PendingUpgrade& listed : read_pending_upgrades(path, names, draft.warnings)) {
    std::erase_if(listed.features, [](const auto& feature) {
      return feature.first == "duration_s" || feature.first == "released";
    });
    TraceUpgrade& upgrade = upgrades.emplace_back(timings.at(listed.line));
    upgrade.host = HostId(draft.host_ids.rows().find(listed.host).value_or(0));
    upgrade.listed = std::move(listed);
  }
  return upgrades;
}

std::vector<UpgradeWindow> read_windows(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"start", "end"}});
  table.expect_times(draft.span.first(), draft.span.last());
  warn_of_unknown_columns(table, kWindowColumns, draft.warnings);
  const std::size_t start = table.column("start");
  const std::size_t end = table.column("end");
  const std::optional<std::size_t> max_down = table.find("max_down");
  std::vector<std::pair<UpgradeWindow, std::size_t>> rows;
  while (table.next()) {
    if (rows.size() == kMostWindows)
      throw InputError(table.place(), fmt::format("has more than the limit of {} windows", kMostWindows));
    UpgradeWindow window{.start = table.time(start), .end = table.time(end)};
    if (window.end <= window.start)
      table.fail(end, fmt::format("{} is not after the start, {}", table.text(end), table.text(start)));
    if (const auto column = table.filled(max_down))
      window.max_down = table.whole_number(*column, 1, limits::kHosts);
    rows.emplace_back(window, table.line());
  }

  std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first.start; });
  const auto overlap = std::ranges::adjacent_find(
      rows, [](const auto& earlier, const auto& later) { return later.first.start < earlier.first.end; });
  if (overlap != rows.end()) {
    throw InputError(fmt::format("{}:{}", table.file(), std::next(overlap)->second),
                     fmt::format("this window overlaps the one on line {}", overlap->second));
  }
  std::vector<UpgradeWindow> windows;
  for (const auto& [window, line] : rows) {
    if (window.end > draft.span.first() && window.start <= draft.span.last()) windows.push_back(window);
  }
  if (windows.empty())
    draft.warnings.push_back(table.file() +
                             ": no window lies within the trace's span, so nothing is upgraded");
  return windows;
}

}  // namespace

void read_campaign_tables(const CampaignPaths& paths, TraceDraft& draft) {
  TraceCampaign campaign{.upgrades = read_upgrades(paths.upgrades, draft),
                         .windows = read_windows(paths.windows, draft)};
  if (paths.history) {
    read_past_upgrades(*paths.history, draft.warnings,
                       [&campaign](const PastUpgrade& run) { campaign.history.push_back(run); });
  }
  draft.trace.campaign = std::make_shared<const TraceCampaign>(std::move(campaign));
}

}  // namespace berth
