#include "predict/load/gp/window.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "predict/load/spacing.h"

namespace berth {
namespace {

// Two weeks show a weekly pattern twice. The cap on rows bounds the table of lags.
constexpr Millis kReach = 14 * kDay;
constexpr std::size_t kMostReachRows = 20'160;
constexpr std::size_t kJumpsPerDoubling = 8;

void standardise(Window& window) {
  double least = window.values.front();
  double most = least;
  for (const double value : window.values) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  // Working within -1 to 1 keeps squares from overflowing or vanishing.
  const double middle = least / 2 + most / 2;
  const double half_range = most / 2 - least / 2;
  if (half_range < std::numeric_limits<double>::min()) {
    window.mean = window.values.front();
    std::ranges::fill(window.values, 0);
    return;
  }
  const double shrink = 1 / half_range;
  double sum = 0;
  double squares = 0;
  for (double& value : window.values) {
    value = (value - middle) * shrink;
    sum += value;
    squares += value * value;
  }
  const double mean = ratio(sum, window.values.size());
  const double deviation = std::sqrt(ratio(squares, window.values.size()) - mean * mean);
  const double stretch = 1 / deviation;
  for (double& value : window.values) value = (value - mean) * stretch;
  window.mean = middle + mean * half_range;
  window.deviation = deviation * half_range;
}

}  // namespace

std::size_t window_reach(const Samples& samples, std::size_t most_samples) {
  const std::size_t rows = samples.size();
  const std::size_t longest = std::clamp(steps_in(kReach, samples.step_ms), most_samples, kMostReachRows);
  if (rows >= longest) return longest;
  const std::size_t jump = std::max<std::size_t>(1, std::bit_floor(rows) / kJumpsPerDoubling);
  const std::size_t week = steps_in(7 * kDay, samples.step_ms);
  return std::max(rows - rows % jump, rows >= week ? week : 0);
}

Window window_of(const Samples& samples, std::size_t most_samples) {
  Window window{.grid = {.step_ms = samples.step_ms}};
  std::vector<std::size_t>& ages = window.grid.ages;
  ages.resize(samples.size());
  std::size_t known = 0;
  for (std::size_t age = 0; age < samples.size(); ++age) {
    if (is_known(samples.aged(age))) ages[known++] = age;
  }
  if (known > most_samples) {
    const std::size_t latest = most_samples / 4;
    const std::vector<std::size_t> older = spread_over(latest, known - 1, most_samples - latest);
    for (std::size_t index = 0; index < older.size(); ++index) ages[latest + index] = ages[older[index]];
  }
  ages.resize(std::min(known, most_samples));
  window.values.resize(ages.size());
  std::ranges::transform(ages, window.values.begin(), [&](std::size_t age) { return samples.aged(age); });
  standardise(window);
  return window;
}

}  // namespace berth
