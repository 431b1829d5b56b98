#include "formats/upgrade/duration_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "formats/near_names.h"
#include "formats/numbers.h"
#include "formats/table/table_reader.h"
#include "formats/table/time_span.h"

namespace berth {
namespace {

constexpr std::size_t kMostRuns = 5'000'000;
constexpr std::size_t kMostRequests = 1'000'000;
constexpr std::size_t kMostTypes = 1000;
constexpr std::size_t kMostFeatures = 32;
constexpr std::size_t kMostRequestCells = 20'000'000;

void refuse_past(std::size_t count, std::size_t limit, const char* things, const TableReader& table) {
  if (count > limit)
    throw InputError(table.place(), fmt::format("exceeds the limit of {} {}", limit, things));
}

// Reads some of a table's columns as features.
class FeatureReader {
 public:
  explicit FeatureReader(const TableReader& table, const auto& is_wanted) {
    for (std::size_t column = 0; column < table.headings().size(); ++column) {
      std::string name = column_key(table.headings()[column]);
      if (name.empty() || !is_wanted(name)) continue;
      if (has(name)) throw InputError(table.place(), "two columns are named " + in_quotes(name));
      columns_.push_back(column);
      features_.emplace_back(std::move(name), "");
      refuse_past(columns_.size(), kMostFeatures, "features", table);
    }
  }

  bool has(const std::string& name) const {
    return std::ranges::count(features_, name, &NamedFeatures::value_type::first) > 0;
  }

  const NamedFeatures& read(TableReader& table) {
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      auto& [name, value] = features_[at];
      const std::size_t column = columns_[at];
      value = table.has_value(column) ? trimmed(table.text(column)) : "";
      const bool is_plain = std::ranges::all_of(value, is_digit);
      if (!is_plain && !holds_names(name) && written_number(value))
        value = fmt::to_string(table.number(column));
    }
    return features_;
  }

 private:
  std::vector<std::size_t> columns_;
  NamedFeatures features_;
};

}  // namespace

void read_past_upgrades(const std::filesystem::path& path, std::vector<std::string>& warnings,
                        const std::function<void(const PastUpgrade&)>& take) {
  TableReader table(path, {.columns = {"start", "type", "duration_s"}});
  const std::size_t start = table.column("start");
  const std::size_t type = table.column("type");
  const std::size_t duration = table.column("duration_s");
  FeatureReader features(table, [](const std::string& name) {
    return name != "start" && name != "type" && name != "duration_s" && name != "predicted_s";
  });
  PastUpgrade run;
  std::size_t runs = 0;
  std::set<std::string> types;
  std::size_t unfinished = 0;
  std::string first_unfinished;
  Millis first_start = kNever;
  Millis last_start = -kNever;
  while (table.next()) {
    if (!table.has_value(duration)) {
      if (unfinished++ == 0) first_unfinished = table.place();
      continue;
    }
    run.start = table.time(start);
    first_start = std::min(first_start, run.start);
    last_start = std::max(last_start, run.start);
    run.type = trimmed(table.name(type));
    run.duration_ms = table.duration(duration);
    run.features = features.read(table);
    types.insert(run.type);
    refuse_past(++runs, kMostRuns, "runs", table);
    refuse_past(types.size(), kMostTypes, "types", table);
    take(run);
  }
  warn_of_day_numbers(table.file(), first_start, last_start, warnings);
  if (unfinished > 0) {
    warnings.push_back(
        fmt::format("{}: left out {} without a duration", first_unfinished, count_text(unfinished, "row")));
  }
}

DurationHistory read_duration_history(const std::filesystem::path& path, std::vector<std::string>& warnings) {
  DurationHistory history;
  read_past_upgrades(path, warnings, [&history](const PastUpgrade& run) {
    history.add(run.start, run.type, run.duration_ms, run.features);
  });
  return history;
}

DurationRequests read_duration_requests(const std::filesystem::path& path, const DurationHistory& history,
                                        std::vector<std::string>& warnings) {
  TableReader table(path, {.columns = {"type"}});
  std::set<std::string> learned;
  for (const auto& [type, runs] : history.types()) {
    for (const DurationHistory::Column& column : runs.columns) learned.insert(column.name);
  }
  FeatureReader features(table, [&](const std::string& name) { return learned.contains(name); });
  for (const std::string& name : learned) {
    if (!features.has(name))
      warnings.push_back(fmt::format("{}: lacks the history's column {}", table.place(), in_quotes(name)));
  }

  DurationRequests requests{.file = table.file()};
  NameIndex types;
  for (const auto& [name, runs] : history.types()) types.add(name);
  const std::size_t type = table.column("type");
  std::vector<std::size_t> kept;
  for (std::size_t column = 0; column < table.headings().size(); ++column) {
    if (column_key(table.headings()[column]) == "predicted_s") continue;
    kept.push_back(column);
    requests.headings.push_back(table.headings()[column]);
  }
  while (table.next()) {
    refuse_past(requests.rows.size() + 1, kMostRequests, "requests", table);
    refuse_past((requests.rows.size() + 1) * kept.size(), kMostRequestCells, "cells", table);
    DurationRequests::Row row{.type = std::string(trimmed(table.name(type))),
                              .features = features.read(table)};
    types.add(row.type);
    row.cells.reserve(kept.size());
    for (const std::size_t column : kept) row.cells.emplace_back(table.text(column));
    requests.rows.push_back(std::move(row));
  }
  if (const auto warning = spelt_alike(types, "types")) warnings.push_back(*warning);
  return requests;
}

}  // namespace berth
