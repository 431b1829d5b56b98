// The samples that a Gaussian process looks at, standardised.
#pragma once

#include <cstddef>
#include <vector>

#include "predict/load/samples.h"

namespace berth {

// Where samples lie. Kernels, and so predictions' weights, depend on nothing else.
struct Grid {
  Millis step_ms = 0;
  std::vector<std::size_t> ages;  // In rows before the latest, rising from 0.

  bool operator==(const Grid&) const = default;
};

struct Window {
  Grid grid;
  std::vector<double> values;  // By age, with mean 0 and deviation 1. All 0 if flat.
  double mean = 0;
  double deviation = 0;
};

// How many of the latest rows a window of `most_samples` is drawn from. It grows in jumps as rows
// arrive, so that the grid seldom changes.
std::size_t window_reach(const Samples& samples, std::size_t most_samples);

// Every known row if `most_samples` allows, or else the latest rows and an even spread of the rest.
// The latest sample is known.
Window window_of(const Samples& samples, std::size_t most_samples);

}  // namespace berth
