#include "report/comparison/metrics.h"

#include <algorithm>

#include "base/phrases.h"
#include "report/comparison/wording.h"

namespace berth {

void drop_absent(std::vector<Metric>& metrics, const Comparison& comparison) {
  std::erase_if(metrics, [&comparison](const Metric& metric) {
    return std::ranges::all_of(comparison.runs,
                               [&metric](const RunResult& run) { return metric.cell(run) == kAbsent; });
  });
}

Table table_of_runs(const Comparison& comparison, const std::vector<Metric>& metrics) {
  Table table{.columns = {policy_column()}};
  for (const Metric& metric : metrics) table.columns.push_back({.heading = metric.heading});
  for (const RunResult& run : comparison.runs) {
    Row row{.cells = {marked_label(run)}, .kind = is_comparable(run) ? RowKind::kPlain : RowKind::kFlagged};
    if (run.record) row.kind = RowKind::kReference;
    for (const Metric& metric : metrics) row.cells.push_back(metric.cell(run));
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table table_of_known(const Comparison& comparison, std::vector<Metric> metrics) {
  drop_absent(metrics, comparison);
  Table table = table_of_runs(comparison, metrics);
  std::erase_if(table.rows, [](const Row& row) {
    return std::all_of(row.cells.begin() + 1, row.cells.end(),
                       [](const auto& cell) { return cell == kAbsent; });
  });
  return table;
}

}  // namespace berth
