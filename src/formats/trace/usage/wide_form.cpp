// Reads usage that has a column per VM.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "formats/trace/usage/cell_reader.h"
#include "formats/trace/usage/forms.h"
#include "formats/trace/usage/vm_finder.h"

namespace berth {
namespace {

struct VmColumn {
  std::size_t column;
  std::uint32_t vm;
};

std::vector<VmColumn> match_columns(const TableReader& table, UsageKind kind, TraceDraft& draft) {
  const std::size_t time = table.column("time");
  VmFinder finder(draft.vm_ids.rows());
  std::vector<bool> has_column(draft.trace.vms.size());
  std::vector<VmColumn> columns;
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
    columns.push_back({column, *vm});
  }
  if (columns.empty()) {
    throw InputError(table.place(),
                     fmt::format("no column names a VM; after time, give one column per id in vms.csv{}",
                                 kind == UsageKind::kPercents ? ", or the columns vm and cpu" : ""));
  }
  if (!unknown.empty()) {
    draft.warnings.push_back(fmt::format("{}: ignored {} naming no VM in vms.csv, starting with {}",
                                         table.place(), count_text(unknown.size(), "column"),
                                         in_quotes(unknown.front())));
  }
  return columns;
}

// Monitoring tools often export the newest row first.
void sort_by_time(std::vector<Millis>& times, std::vector<float>& cells) {
  if (std::ranges::is_sorted(times)) return;
  const std::size_t width = cells.size() / times.size();
  std::vector<std::size_t> rows(times.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](std::size_t row) { return times[row]; });
  std::vector<float> sorted;
  sorted.reserve(cells.size());
  for (const std::size_t row : rows) {
    const auto row_cells = std::span(cells).subspan(row * width, width);
    sorted.insert(sorted.end(), row_cells.begin(), row_cells.end());
  }
  cells = std::move(sorted);
  std::ranges::sort(times);
}

}  // namespace

UsageTable read_wide_usage(TableReader& table, UsageKind kind, TraceDraft& draft) {
  const std::size_t time = table.column("time");
  const std::vector<VmColumn> columns = match_columns(table, kind, draft);
  const bool is_cpu = kind == UsageKind::kPercents;

  UsageTable usage;
  for (const VmColumn& column : columns) usage.vms.push_back(column.vm);
  std::vector<float>& cells = is_cpu ? usage.percents : usage.memory_gib;
  // Untouched memory is free, whereas growing copies every cell into fresh pages.
  constexpr std::size_t kManyCells = 8'000'000;
  cells.reserve(kManyCells);
  UsageCellReader reader(table, draft.warnings);
  std::unordered_map<Millis, std::size_t> line_of_time;
  while (table.next()) {
    if (cells.size() + columns.size() > limits::kCells)
      throw InputError(table.place(), fmt::format("the table exceeds the limit of {} cells", limits::kCells));
    usage.times.push_back(is_cpu ? draft.span.read(table, time) : table.time(time));
    if (const auto [seen, is_new] = line_of_time.emplace(usage.times.back(), table.line()); !is_new)
      table.fail(time,
                 fmt::format("{} is a duplicate of the time on line {}", table.text(time), seen->second));
    for (const auto& [column, vm] : columns) {
      cells.push_back(is_cpu ? reader.percent(column)
                             : reader.memory_gib(column, draft.trace.vms[vm].spec.size.memory));
    }
  }
  sort_by_time(usage.times, cells);
  return usage;
}

}  // namespace berth
