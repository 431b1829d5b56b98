// Runs a scaling policy over a recorded series, one row at a time, and scores what it decided.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decide/scale/scaler.h"

namespace berth {

struct ScaleRun {
  std::string policy;
  // By row, from the first that is replayed.
  std::vector<int> replicas;
  std::vector<double> forecasts;  // NaN where there was none.
  std::vector<bool> fell_short;

  double replica_hours = 0;
  // Both leave out rows without a sample, and the first start-up time, which no decision could affect.
  std::optional<double> shortfall;  // The share of rows in which demand exceeded ready capacity.
  std::optional<double> unserved;   // The share of demand that was above it.
  std::size_t changes = 0;
  std::size_t reversals = 0;
  std::size_t reactive_rows = 0;
  std::size_t holding_rows = 0;
  std::string last_reason;
};

// The replicas that the most demanding metric would fill. NaN if none has a usable sample.
double need_at(const Series& series, const ScaleSettings& settings, std::size_t row);

// The rows before `first_row` are history. A model is adopted as soon as its training is due.
ScaleRun replay_scaling(std::string_view policy, const ScaleSettings& settings, const Series& series,
                        std::size_t first_row);

}  // namespace berth
