// Reads cpu.csv.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "formats/trace_tables.h"

namespace berth {
namespace {

// Finds a VM by its exact id or, if no other id differs from it only in case, in any case.
class VmFinder {
 public:
  explicit VmFinder(const NameIndex& ids) : ids_(ids) {}

  std::optional<std::uint32_t> find(const std::string& heading) {
    if (const auto exact = ids_.find(heading)) return exact;
    if (by_lower_case_.empty()) {
      for (std::uint32_t vm = 0; vm < ids_.size(); ++vm) {
        const auto [entry, is_new] = by_lower_case_.emplace(lower_case(trimmed(ids_.name(vm))), vm);
        if (!is_new) entry->second.reset();
      }
    }
    const auto found = by_lower_case_.find(lower_case(heading));
    return found == by_lower_case_.end() ? std::nullopt : found->second;
  }

 private:
  const NameIndex& ids_;
  std::unordered_map<std::string, std::optional<std::uint32_t>> by_lower_case_;
};

// Fills `usage.vms`, and returns the table's column for each.
std::vector<std::size_t> match_columns(const TableReader& table, std::size_t time, TraceDraft& draft) {
  VmFinder finder(draft.vm_ids.rows());
  std::vector<bool> has_column(draft.trace.vms.size());
  std::vector<std::size_t> columns;
  std::vector<std::string_view> unknown;
  for (std::size_t column = 0; column < table.headings().size(); ++column) {
    const std::string& heading = table.headings()[column];
    if (column == time || heading.empty()) continue;
    const std::optional<std::uint32_t> vm = finder.find(heading);
    if (!vm) {
      unknown.push_back(heading);
      continue;
    }
    if (has_column[*vm]) throw InputError(table.place(), "two columns are named " + in_quotes(heading));
    has_column[*vm] = true;
    columns.push_back(column);
    draft.trace.usage.vms.push_back(*vm);
  }
  if (columns.empty())
    throw InputError(table.place(), "no column names a VM; after time, give one column per id in vms.csv");
  if (!unknown.empty()) {
    draft.warnings.push_back(fmt::format("{}: ignored {} naming no VM in vms.csv, starting with {}",
                                         table.place(), count_text(unknown.size(), "column"),
                                         in_quotes(unknown.front())));
  }
  if (columns.size() < has_column.size()) {
    const auto first = std::ranges::find(std::as_const(has_column), false) - has_column.cbegin();
    draft.warnings.push_back(fmt::format("{}: there is no column for {}, starting with {}", table.place(),
                                         count_text(has_column.size() - columns.size(), "VM"),
                                         in_quotes(draft.trace.vms[first].spec.name)));
  }
  return columns;
}

// Monitoring tools often export the newest row first.
void sort_by_time(UsageTable& usage) {
  if (std::ranges::is_sorted(usage.times)) return;
  std::vector<std::size_t> rows(usage.times.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](std::size_t row) { return usage.times[row]; });
  std::vector<float> sorted;
  sorted.reserve(usage.percents.size());
  for (const std::size_t row : rows) {
    const auto cells = std::span(usage.percents).subspan(row * usage.vms.size(), usage.vms.size());
    sorted.insert(sorted.end(), cells.begin(), cells.end());
  }
  usage.percents = std::move(sorted);
  std::ranges::sort(usage.times);
}

void repeat_last_values(UsageTable& usage) {
  for (std::size_t cell = usage.vms.size(); cell < usage.percents.size(); ++cell) {
    if (std::isnan(usage.percents[cell])) usage.percents[cell] = usage.percents[cell - usage.vms.size()];
  }
}

}  // namespace

void read_usage_table(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"time"}});
  const std::size_t time = table.column("time");
  const std::vector<std::size_t> columns = match_columns(table, time, draft);

  UsageTable& usage = draft.trace.usage;
  std::unordered_map<Millis, std::size_t> line_of_time;
  bool warned_of_excess = false;
  while (table.next()) {
    if (usage.percents.size() + columns.size() > limits::kCells)
      throw InputError(table.place(), fmt::format("the table exceeds the limit of {} cells", limits::kCells));
    usage.times.push_back(draft.span.read(table, time));
    if (const auto [seen, is_new] = line_of_time.emplace(usage.times.back(), table.line()); !is_new)
      table.fail(time,
                 fmt::format("{} is a duplicate of the time on line {}", table.text(time), seen->second));
    for (const std::size_t column : columns) {
      const float percent = table.has_value(column) ? static_cast<float>(table.percent(column))
                                                    : std::numeric_limits<float>::quiet_NaN();
      usage.percents.push_back(percent);
      if (percent > 100 && !std::exchange(warned_of_excess, true)) {
        draft.warnings.push_back(
            fmt::format("{}: {} is above 100; a cell is the percent of all of the VM's cpus",
                        table.place(column), percent));
      }
    }
  }
  if (usage.times.size() < 2) throw InputError(table.file(), "needs at least two rows, to show its step");

  sort_by_time(usage);
  repeat_last_values(usage);
  usage.end = 2 * usage.times.back() - usage.times[usage.times.size() - 2];
  try {
    draft.span.include(usage.end);
  } catch (const InputError& error) {
    throw InputError(table.file(), fmt::format("the last row's step {}", error.what()));
  }
  draft.trace.dated = draft.trace.dated || table.has_dates();
}

}  // namespace berth
