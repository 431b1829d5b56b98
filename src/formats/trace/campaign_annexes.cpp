// Writes upgrades.csv, upgrade_windows.csv and upgrade_history.csv.
#include <fmt/format.h>

#include <algorithm>

#include "formats/table/csv.h"
#include "formats/trace/trace_annexes.h"
#include "formats/trace/trace_campaign.h"
#include "formats/trace/trace_files.h"
#include "formats/values.h"

namespace berth {
namespace {

// Its columns are the given ones, then any other that some row fills.
class SparseTable {
 public:
  explicit SparseTable(std::vector<std::string> headings) : headings_(std::move(headings)) {}

  void add_row(std::vector<std::string> first_cells) { rows_.push_back(std::move(first_cells)); }

  void set(const std::string& heading, const std::string& cell) {
    if (cell.empty()) return;
    const std::size_t column = std::ranges::find(headings_, heading) - headings_.begin();
    if (column == headings_.size()) headings_.push_back(heading);
    rows_.back().resize(headings_.size());
    rows_.back()[column] = cell;
  }

  std::string text() const {
    std::string text = line(headings_);
    for (const std::vector<std::string>& row : rows_) text += line(row);
    return text;
  }

 private:
  std::string line(std::vector<std::string> cells) const {
    cells.resize(headings_.size());
    return spreadsheet_line(cells);
  }

  std::vector<std::string> headings_;
  std::vector<std::vector<std::string>> rows_;
};

using TimeText = std::string (*)(Millis);

std::string upgrades_text(const TraceCampaign& campaign, TimeText time_text) {
  SparseTable table({"host", "type", "version", "duration_s"});
  for (const TraceUpgrade& upgrade : campaign.upgrades) {
    const PendingUpgrade& row = upgrade.listed;
    table.add_row({row.host, row.type, row.version, seconds_text(upgrade.true_duration_ms)});
    if (upgrade.released) table.set("released", time_text(*upgrade.released));
    table.set("model", row.model);
    if (row.priority) table.set("priority", std::to_string(*row.priority));
    if (row.prerequisites) table.set("prerequisites", fmt::to_string(fmt::join(*row.prerequisites, " ")));
    if (row.subsumes) table.set("subsumes", fmt::to_string(fmt::join(*row.subsumes, " ")));
    if (row.deadline) table.set("deadline", time_text(*row.deadline));
    if (row.last_run) table.set("last_run", time_text(*row.last_run));
    if (row.reboot) table.set("reboot", *row.reboot ? "true" : "false");
    for (const auto& [name, value] : row.features) table.set(name, value);
  }
  return table.text();
}

std::string windows_text(const TraceCampaign& campaign, TimeText time_text) {
  SparseTable table({"start", "end", "max_down"});
  for (const UpgradeWindow& window : campaign.windows)
    table.add_row({time_text(window.start), time_text(window.end), std::to_string(window.max_down)});
  return table.text();
}

std::string history_text(const TraceCampaign& campaign, TimeText time_text) {
  SparseTable table({"start", "type", "duration_s"});
  for (const PastUpgrade& run : campaign.history) {
    table.add_row({time_text(run.start), run.type, seconds_text(run.duration_ms)});
    for (const auto& [name, value] : run.features) table.set(name, value);
  }
  return table.text();
}

}  // namespace

std::vector<TraceAnnex> campaign_annexes(const TraceCampaign& campaign, bool dated) {
  const TimeText time_text = dated ? iso_time_text : seconds_text;
  std::vector<TraceAnnex> annexes{{kUpgradesFile, upgrades_text(campaign, time_text)},
                                  {kUpgradeWindowsFile, windows_text(campaign, time_text)}};
  if (!campaign.history.empty()) annexes.push_back({kUpgradeHistoryFile, history_text(campaign, time_text)});
  return annexes;
}

}  // namespace berth
