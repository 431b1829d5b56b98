// Metrics sampled at even steps.
#pragma once

#include <cstddef>
#include <vector>

#include "base/units.h"

namespace berth {

struct Series {
  Millis begin = 0;  // The time of the first row.
  Millis step_ms = 0;
  // One list per metric, all of one length, with NaN where a sample is missing. The first is the load.
  std::vector<std::vector<double>> metrics;

  std::size_t rows() const { return metrics.empty() ? 0 : metrics.front().size(); }
  Millis time_of(std::size_t row) const { return begin + static_cast<Millis>(row) * step_ms; }
};

}  // namespace berth
