#include "predict/load/gp/gap_filling.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace berth {
namespace {

constexpr double kMostMissing = 0.1;
constexpr std::size_t kLongestShortGap = 3;
constexpr std::size_t kLatestRows = 96;

// A straight line across a long gap would flatten the daily pattern.
double from_nearest_day(const Samples& samples, std::size_t row) {
  const std::size_t day = steps_in(kDay, samples.step_ms);
  for (std::size_t distance = day; distance < samples.size(); distance += day) {
    if (distance <= row && is_known(samples.values[row - distance])) return samples.values[row - distance];
    if (row + distance < samples.size() && is_known(samples.values[row + distance])) {
      return samples.values[row + distance];
    }
  }
  return std::numeric_limits<double>::quiet_NaN();
}

void fill_gap(const Samples& samples, std::size_t first, std::size_t end, std::vector<double>& filled) {
  const bool is_short = end - first <= kLongestShortGap && end < samples.size();
  for (std::size_t row = first; row < end; ++row) {
    if (is_short) {
      const double before = samples.values[first == 0 ? end : first - 1];
      filled[row] = std::lerp(before, samples.values[end], ratio(row + 1 - first, end + 1 - first));
    } else if (row + kLatestRows < samples.size()) {
      filled[row] = from_nearest_day(samples, row);
    }
  }
}

}  // namespace

std::vector<double> with_minor_gaps_filled(const Samples& samples) {
  std::vector<double> filled(samples.values.begin(), samples.values.end());
  const auto missing = std::ranges::count_if(filled, [](double sample) { return !is_known(sample); });
  if (missing == 0 || ratio(missing, filled.size()) > kMostMissing) return filled;
  for (std::size_t first = 0; first < samples.size(); ++first) {
    std::size_t end = first;
    while (end < samples.size() && !is_known(samples.values[end])) ++end;
    fill_gap(samples, first, end, filled);
    first = end;
  }
  return filled;
}

}  // namespace berth
