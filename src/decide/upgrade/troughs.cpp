#include "decide/upgrade/troughs.h"

#include <algorithm>

namespace berth {
namespace {

// A smaller gain is within a forecast's error, and not worth the time held in reserve.
constexpr double kClearlyLess = 0.9;

Millis end_of(const LoadOutlook& load) {
  return load.begin + static_cast<Millis>(load.factors.size()) * load.step_ms;
}

double load_at(const LoadOutlook& load, Millis time) {
  return time < load.begin || time >= end_of(load) ? 1 : load.factors[(time - load.begin) / load.step_ms];
}

Millis next_step(const LoadOutlook& load, Millis time) {
  if (time >= end_of(load)) return kNever;
  return time < load.begin ? load.begin : time + load.step_ms - (time - load.begin) % load.step_ms;
}

double mean_load(const LoadOutlook& load, const Stretch& stretch) {
  double sum = 0;
  for (Millis time = stretch.begin; time < stretch.end; time = next_step(load, time))
    sum += load_at(load, time) * ratio(std::min(next_step(load, time), stretch.end) - time, stretch.length());
  return sum;
}

}  // namespace

double peak_load(const LoadOutlook& load, const Stretch& stretch) {
  double peak = load_at(load, stretch.begin);
  for (Millis time = stretch.begin; time < stretch.end; time = next_step(load, time))
    peak = std::max(peak, load_at(load, time));
  return peak;
}

std::optional<Millis> next_lull(const LoadOutlook& load, Millis time, Millis until) {
  for (Millis later = next_step(load, time); later < until; later = next_step(load, later)) {
    if (load_at(load, later) < load_at(load, time)) return later;
  }
  return std::nullopt;
}

std::optional<Millis> quieter_start(const LoadOutlook& load, const Stretch& window, Millis length_ms) {
  std::optional<Millis> best;
  double least = kClearlyLess * mean_load(load, {window.begin, window.begin + length_ms});
  for (Millis start = next_step(load, window.begin); start + length_ms <= window.end;
       start = next_step(load, start)) {
    if (const double mean = mean_load(load, {start, start + length_ms}); mean < least) {
      least = mean;
      best = start;
    }
  }
  return best;
}

}  // namespace berth
