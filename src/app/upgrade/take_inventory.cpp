#include "app/upgrade/take_inventory.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/parallel.h"
#include "formats/limits.h"
#include "formats/table/csv.h"
#include "formats/table/row_reader.h"
#include "formats/text.h"
#include "store/upgrade_journal.h"

namespace berth {
namespace {

using Cells = UpgradeInventory::Cells;
using HostAndType = std::pair<std::string, std::string>;

constexpr unsigned kHostsAtOnce = 16;
constexpr std::size_t kMostLetters = 200;

struct Answer {
  std::optional<Cells> cells;  // Absent if nothing is pending.
  std::string silence;
};

// The table is for spreadsheets too, which would take some cells for formulas.
bool is_plain_cell(std::string_view text) {
  const bool is_number = text.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  if (text.empty() || text.size() > kMostLetters) return false;
  if (std::string_view("=+-@").find(text.front()) != std::string_view::npos && !is_number) return false;
  return std::ranges::none_of(text, [](char letter) { return static_cast<unsigned char>(letter) < ' '; });
}

// A version, and then any lines of NAME=VALUE.
std::optional<Cells> read_answer(const std::string& output, const std::string& host,
                                 const std::string& type) {
  Cells cells;
  std::istringstream lines(output);
  for (std::string whole; std::getline(lines, whole);) {
    if (whole.ends_with('\r')) whole.pop_back();
    const std::string_view line = trimmed(whole);
    if (line.empty()) continue;
    const std::size_t equals = line.find('=');
    const std::string column = cells.empty() ? "version" : column_key(line.substr(0, equals));
    const std::string_view value = cells.empty() ? line : trimmed(line.substr(equals + 1));
    if (cells.empty()) cells = {{"host", host}, {"type", type}};
    const bool is_pair = column != "version" && equals != std::string_view::npos && !column.empty();
    if (is_pair && value.empty()) continue;
    if ((cells.contains("version") && !is_pair) || !is_plain_cell(value) ||
        !cells.emplace(column, value).second || cells.size() > limits::kFeatures) {
      throw RemoteError(
          RemoteError::Kind::kBroken, host,
          fmt::format("the inventory of {} printed {}; it may print one version, and then lines of "
                      "NAME=VALUE",
                      type, in_quotes(line)));
    }
  }
  return cells.empty() ? std::nullopt : std::optional(cells);
}

std::vector<Answer> ask_host(const SnapshotHost& host, const std::vector<std::string>& types,
                             const HostShell& shell) {
  const std::string& name = host.spec.name;
  std::vector<Answer> answers;
  for (const std::string& type : types) {
    try {
      answers.push_back({.cells = read_answer(shell.inventory(name, type), name, type)});
    } catch (const RemoteError& error) {
      answers.push_back(
          {.silence = host.state == HostState::kOff ? name + ": is switched off" : error.what()});
    }
  }
  return answers;
}

void add_column(std::vector<std::string>& columns, const std::string& name) {
  if (std::ranges::count(columns, name) == 0) columns.push_back(name);
}

std::vector<Cells> read_old_rows(const std::filesystem::path& path, std::vector<std::string>& columns) {
  std::error_code unseen;
  if (!std::filesystem::exists(path, unseen) || std::filesystem::is_empty(path, unseen)) return {};
  RowReader table(path, {.columns = {"host", "type", "version"}});
  std::vector<std::string> keys;
  for (const std::string& heading : table.headings()) {
    keys.push_back(column_key(heading));
    if (!keys.back().empty()) add_column(columns, keys.back());
  }
  std::vector<Cells> rows;
  while (table.next()) {
    Cells& cells = rows.emplace_back();
    for (std::size_t column = 0; column < keys.size(); ++column)
      cells.emplace(keys[column], table.text(column));
  }
  return rows;
}

std::vector<Cells> rows_for(const std::map<HostAndType, std::vector<Cells>>& rows, const std::string& host,
                            const std::string& type) {
  std::vector<Cells> found;
  for (const std::string& name : {host, std::string("*")}) {
    if (const auto listed = rows.find({name, type}); listed != rows.end())
      found.insert(found.end(), listed->second.begin(), listed->second.end());
  }
  for (Cells& row : found) row["host"] = host;
  return found;
}

void add_answer(Answer answer, const std::vector<Cells>& before, UpgradeInventory& inventory) {
  if (!answer.silence.empty()) {
    if (inventory.silences.empty() || inventory.silences.back() != answer.silence)
      inventory.silences.push_back(answer.silence);
    inventory.rows.insert(inventory.rows.end(), before.begin(), before.end());
  }
  if (!answer.cells) return;
  Cells& cells = *answer.cells;
  for (const auto& [column, value] : cells) add_column(inventory.columns, column);
  for (const Cells& row : before) {
    if (row.at("version") == cells.at("version")) cells.insert(row.begin(), row.end());
  }
  inventory.found.emplace_back(cells.at("host"), cells.at("type"), cells.at("version"));
  inventory.rows.push_back(std::move(cells));
}

}  // namespace

UpgradeInventory take_inventory(const Snapshot& snapshot, const RolloutConfig& rollout,
                                const std::filesystem::path& old_table, std::span<const VisitRecord> visits) {
  std::vector<std::string> types;
  for (const auto& [type, commands] : rollout.shell.types) {
    if (!commands.inventory.empty()) types.push_back(type);
  }
  if (types.empty())
    throw InputError("upgrade.commands", "no type has an `inventory` command, or a `script`");
  UpgradeInventory inventory{.hosts = snapshot.hosts.size()};
  std::map<HostAndType, std::vector<Cells>> old_rows;
  for (Cells& row : read_old_rows(old_table, inventory.columns)) {
    if (std::ranges::count(types, row["type"]) == 0) {
      inventory.rows.push_back(std::move(row));
    } else {
      old_rows[{row["host"], row["type"]}].push_back(row);
    }
  }

  std::set<std::string> busy;
  for (const VisitRecord& visit : visits) {
    if (visit.is_busy() || std::ranges::any_of(visit.steps, &StepRecord::in_flight)) busy.insert(visit.host);
  }
  std::vector<std::vector<Answer>> answers(snapshot.hosts.size());
  parallel_for(answers.size(), kHostsAtOnce, [&](std::size_t index) {
    const SnapshotHost& host = snapshot.hosts[HostId(index)];
    answers[index] =
        busy.contains(host.spec.name)
            ? std::vector<Answer>(types.size(), {.silence = host.spec.name + ": is being upgraded"})
            : ask_host(host, types, *rollout.hosts);
  });
  for (const HostId id : snapshot.hosts.ids()) {
    const std::string& host = snapshot.hosts[id].spec.name;
    for (std::size_t index = 0; index < types.size(); ++index) {
      add_answer(std::move(answers[id.index()][index]), rows_for(old_rows, host, types[index]), inventory);
    }
  }
  return inventory;
}

std::string inventory_csv(const UpgradeInventory& inventory) {
  const auto line_of = [&inventory](const auto& cell_in) {
    std::string line;
    for (const std::string& column : inventory.columns) {
      append_cell(line, cell_in(column));
      line += ',';
    }
    line.back() = '\n';
    return line;
  };
  std::string text = line_of([](const std::string& column) { return column; });
  for (const Cells& row : inventory.rows)
    text += line_of([&row](const std::string& column) { return row.contains(column) ? row.at(column) : ""; });
  return text;
}

std::size_t reopen_found_upgrades(LiveCluster& live, const UpgradeInventory& inventory) {
  std::set<std::tuple<std::string, std::string, std::string>> again;
  const CampaignProgress progress = read_progress(*live.records, live.name);
  for (const auto& upgrade : inventory.found) {
    if (progress.done.contains(upgrade)) again.insert(upgrade);
  }
  if (again.empty()) return 0;

  Lease lease(*live.records, live.name);
  CampaignRecord record = read_campaign(*live.records, live.name);
  for (VisitRecord& visit : record.visits) {
    const auto is_back = [&](const std::pair<std::string, std::string>& upgrade) {
      return again.contains({visit.host, upgrade.first, upgrade.second});
    };
    std::size_t changes = 0;
    for (StepRecord& step : visit.steps) {
      changes += std::erase_if(step.subsumed, is_back);
      if (step.state != StepRecord::State::kDone || !is_back({step.type, step.version})) continue;
      step.state = StepRecord::State::kUndone;
      step.detail = "a later inventory found it pending again";
      ++changes;
    }
    if (changes > 0) UpgradeJournal(lease).save(record.state, &visit);
  }
  return again.size();
}

}  // namespace berth
