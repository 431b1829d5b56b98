// How alike two samples of standardised load are, by the time between them.
#pragma once

#include <cstddef>
#include <vector>

#include "base/units.h"

namespace berth {

// An RBF term, daily and weekly periodic terms, and noise. The defaults are where a first fit starts.
struct Kernel {
  double rbf_deviation = 0.8;
  double rbf_hours = 1.2;
  double daily_deviation = 0.5;
  double daily_length = 1.2;  // In radians of the period.
  double weekly_deviation = 0.3;
  double weekly_length = 1.2;
  double noise_deviation = 0.3;

  // Each without the noise.
  double rbf(double hours) const;
  double periodic(double hours) const;

  double noise_variance() const { return noise_deviation * noise_deviation; }

  bool operator==(const Kernel&) const = default;
};

// On an even grid a kernel is a list by lag, which is far shorter than its matrix.
struct LagTable {
  LagTable(const Kernel& kernel, Millis step_ms, std::size_t longest_lag);

  std::vector<double> periodic;
  std::vector<double> whole;  // Without the noise.
};

}  // namespace berth
