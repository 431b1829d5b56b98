// Making a table with a row for each run and a column for each metric.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/phrases.h"
#include "report/table.h"
#include "simulate/results.h"

namespace berth {

struct Metric {
  std::string heading;
  std::function<std::string(const RunResult&)> cell;
  std::string lower_bound;  // Its cell in that row, if it has one.
};

inline Column policy_column() { return {.heading = "Policy", .align = Align::kLeft}; }

// A record shows neither requests that waited or failed, nor how migrations went.
inline std::string if_replayed(const RunResult& run, const std::string& cell) {
  return run.record ? kAbsent : cell;
}

// Leaves out the metrics that no run has a figure for.
void drop_absent(std::vector<Metric>& metrics, const Comparison& comparison);

Table table_of_runs(const Comparison& comparison, const std::vector<Metric>& metrics);

// Without the columns and rows that have no figure.
Table table_of_known(const Comparison& comparison, std::vector<Metric> metrics);

}  // namespace berth
