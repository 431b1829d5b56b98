// Finds the cycles in a metric.
#pragma once

#include <cstddef>
#include <vector>

#include "predict/load/samples.h"

namespace berth {

// Up to `most` periods at which the periodogram peaks well above its surroundings, the strongest first.
// Each has come round at least twice. One that could be a whole part of a day or week is taken as that.
std::vector<Millis> strongest_periods(const Samples& samples, std::size_t most);

}  // namespace berth
