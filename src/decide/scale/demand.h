// Which samples can be trusted, and how many replicas they would fill.
#pragma once

#include <string>
#include <vector>

#include "decide/scale/scaler.h"

namespace berth {

struct ServiceDemand {
  std::vector<double> samples;  // NaN where unusable.
  double need = 0;              // By the usable ones.
  std::size_t deciding = 0;
  bool saturated = false;
  bool partial = false;
  std::string fault;  // A clause that says why `need` may be too low. Empty if it can be trusted.
};

ServiceDemand demand_of(const ServiceObservation& seen, const ScaleSettings& settings);

// `value`, or NaN if it cannot be a sample of `metric`.
double usable_sample(double value, const ScaleMetric& metric);

// `history`, with gaps in place of a few samples that dwarf all the others, as a mistaken rate() gives. One
// would otherwise set a model's scale for as long as it stays in the history.
Series without_glitches(Series history, const ScaleSettings& settings);

}  // namespace berth
