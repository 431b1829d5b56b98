#include "formats/upgrade/pending_upgrades.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/near_names.h"
#include "formats/text.h"
#include "formats/trace/trace_tables.h"

namespace berth {
namespace {

constexpr auto kKnownColumns =
    std::to_array<std::string_view>({"host", "type", "version", "model", "priority", "prerequisites",
                                     "subsumes", "deadline", "last_run", "reboot"});

// Words by which people head a known column.
constexpr auto kOtherWords =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"due", "deadline"},
                                                                  {"deadline", "deadline"},
                                                                  {"reboot", "reboot"},
                                                                  {"restart", "reboot"},
                                                                  {"depend", "prerequisites"},
                                                                  {"prereq", "prerequisites"},
                                                                  {"supersede", "subsumes"},
                                                                  {"priority", "priority"}});

std::string column_hint(const TableReader& table, const std::string& heading) {
  for (const auto& [word, name] : kOtherWords) {
    if (column_key(heading).find(word) != std::string::npos && !table.find(name))
      return fmt::format("; did you mean {}?", name);
  }
  return spelling_hint(table, heading, kKnownColumns);
}

std::vector<std::string> parts_of(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, at);
    parts.emplace_back(trimmed(text.substr(at, end - at)));
    at = text.find_first_not_of(separators, end);
  }
  return parts;
}

// Spaces part names too, but only the whole table shows which of them belong to a name.
std::vector<std::string> type_lists(const TableReader& table, std::size_t column) {
  if (parts_of(table.text(column), " ,;|\t\r\n").size() > kMostUpgradesPerHost)
    table.fail(column, fmt::format("names more than {} types", kMostUpgradesPerHost));
  return parts_of(table.text(column), ",;|\t\r\n");
}

void part_at_spaces(std::vector<std::string>& names, const NameIndex& types) {
  for (std::string& list : std::exchange(names, {})) {
    if (types.find(list)) {
      names.push_back(std::move(list));
    } else {
      std::ranges::move(parts_of(list, " "), std::back_inserter(names));
    }
  }
}

class PendingReader {
 public:
  PendingReader(const std::filesystem::path& path, const Snapshot& snapshot,
                std::vector<std::string>& warnings)
      : table_(path, {.columns = {"host", "type", "version"}}),
        snapshot_(snapshot),
        rows_of_(snapshot.hosts.size()) {
    for (const SnapshotHost& host : snapshot.hosts) hosts_.add(host.spec.name);
    for (const std::string_view name : kKnownColumns) columns_.emplace(name, table_.find(name));
    for (std::size_t column = 0; column < table_.headings().size(); ++column) {
      const std::string& heading = table_.headings()[column];
      const std::string key = column_key(heading);
      if (key.empty() || columns_.contains(key)) continue;
      if (features_.size() == limits::kFeatures)
        throw InputError(table_.place(), fmt::format("has more than {} feature columns", limits::kFeatures));
      features_.emplace_back(key, column);
      if (const std::string hint = column_hint(table_, heading); !hint.empty())
        warnings.push_back(
            fmt::format("{}: {} is taken as a feature{}", table_.place(), in_quotes(heading), hint));
    }
  }

  std::vector<PendingUpgrade> read() && {
    const std::size_t host_column = table_.column("host");
    NameIndex types;
    while (table_.next()) {
      const PendingUpgrade row = read_row();
      types.add(row.type);
      if (table_.name(host_column) != "*") {
        add(row, read_host(host_column));
        continue;
      }
      for (const HostId host : snapshot_.hosts.ids()) add(row, host);
    }
    // One upgrade would be run twice.
    if (const auto cause = spelt_alike(types, "types")) throw InputError(table_.file(), *cause);
    for (PendingUpgrade& row : rows_) {
      if (row.prerequisites) part_at_spaces(*row.prerequisites, types);
      if (row.subsumes) part_at_spaces(*row.subsumes, types);
    }
    return std::move(rows_);
  }

 private:
  std::optional<std::size_t> filled(std::string_view name) const { return table_.filled(columns_.at(name)); }

  HostId read_host(std::size_t column) const {
    const auto host = hosts_.find(table_.text(column));
    if (!host)
      table_.fail(column, in_quotes(table_.text(column)) + " is not a host of the cluster" +
                              id_hint(table_.text(column), hosts_));
    return HostId(*host);
  }

  Millis read_date(std::size_t column) {
    const Millis time = table_.time(column);
    if (could_be_day_numbers(time, time))
      table_.fail(column, in_quotes(table_.text(column)) +
                              " looks like a spreadsheet's day number; save it as a date");
    return time;
  }

  PendingUpgrade read_row() {
    PendingUpgrade row{.type = std::string(table_.name(table_.column("type"))),
                       .version = std::string(table_.name(table_.column("version"))),
                       .line = table_.line()};
    if (const auto column = filled("model")) row.model = table_.text(*column);
    if (const auto column = filled("priority"))
      row.priority = static_cast<int>(table_.whole_number(*column, -kMostPriority, kMostPriority));
    if (const auto column = filled("prerequisites")) row.prerequisites = type_lists(table_, *column);
    if (const auto column = filled("subsumes")) row.subsumes = type_lists(table_, *column);
    if (const auto column = filled("deadline")) row.deadline = read_date(*column);
    if (const auto column = filled("last_run")) row.last_run = read_date(*column);
    if (const auto column = filled("reboot")) row.reboot = table_.boolean(*column);
    for (const auto& [name, column] : features_) {
      if (table_.has_value(column)) row.features.emplace_back(name, table_.text(column));
    }
    return row;
  }

  void add(PendingUpgrade row, HostId host) {
    row.host = snapshot_.hosts[host].spec.name;
    for (const std::size_t index : rows_of_[host]) {
      const PendingUpgrade& earlier = rows_[index];
      if (earlier.type == row.type && earlier.version == row.version) {
        throw InputError(table_.place(), fmt::format("{} {} is already listed for {}, on line {}", row.type,
                                                     row.version, in_quotes(row.host), earlier.line));
      }
      if (!earlier.model.empty() && !row.model.empty() && earlier.model != row.model) {
        throw InputError(table_.place(), fmt::format("{} has the model {} on line {}", in_quotes(row.host),
                                                     in_quotes(earlier.model), earlier.line));
      }
    }
    if (rows_of_[host].size() == kMostUpgradesPerHost) {
      throw InputError(table_.place(), fmt::format("{} has more than {} upgrades", in_quotes(row.host),
                                                   kMostUpgradesPerHost));
    }
    rows_of_[host].push_back(rows_.size());
    rows_.push_back(std::move(row));
  }

  TableReader table_;
  const Snapshot& snapshot_;
  NameIndex hosts_;
  std::map<std::string_view, std::optional<std::size_t>> columns_;
  std::vector<std::pair<std::string, std::size_t>> features_;
  IdVector<HostId, std::vector<std::size_t>> rows_of_;
  std::vector<PendingUpgrade> rows_;
};

}  // namespace

std::vector<PendingUpgrade> read_pending_upgrades(const std::filesystem::path& path, const Snapshot& snapshot,
                                                  std::vector<std::string>& warnings) {
  return PendingReader(path, snapshot, warnings).read();
}

}  // namespace berth
