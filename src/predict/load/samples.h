// A view of one metric of a series.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

#include "base/units.h"

namespace berth {

inline bool is_known(double sample) { return std::isfinite(sample); }

inline std::vector<double> known_of(std::span<const double> samples) {
  std::vector<double> known;
  std::ranges::copy_if(samples, std::back_inserter(known), is_known);
  return known;
}

// How many steps cover `duration`. At least one.
inline std::size_t steps_in(Millis duration, Millis step_ms) {
  return static_cast<std::size_t>(std::max<Millis>(1, (duration + step_ms - 1) / step_ms));
}

struct Samples {
  std::span<const double> values;
  Millis begin = 0;
  Millis step_ms = 0;

  std::size_t size() const { return values.size(); }
  Millis end() const { return begin + static_cast<Millis>(size()) * step_ms; }
  // `age` rows before the latest.
  double aged(std::size_t age) const { return values[size() - 1 - age]; }

  Samples first(std::size_t count) const { return {values.first(count), begin, step_ms}; }
  Samples last(std::size_t count) const {
    return {values.last(count), end() - static_cast<Millis>(count) * step_ms, step_ms};
  }

  // Without the gaps at either end.
  Samples trimmed() const {
    Samples rest = last(static_cast<std::size_t>(values.end() - std::ranges::find_if(values, is_known)));
    while (rest.size() > 0 && !is_known(rest.values.back())) rest = rest.first(rest.size() - 1);
    return rest;
  }
};

}  // namespace berth
