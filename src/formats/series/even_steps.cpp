#include "formats/series/even_steps.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace berth {
namespace {

// In the largest unit that moves it by no more than `doubt_ms`.
Millis rounded(double step_ms, double doubt_ms) {
  for (const Millis unit : {kDay, kHour, 5 * kMinute, kMinute, 5 * kSecond, kSecond, Millis{100}}) {
    const Millis round = std::llround(ratio(step_ms, unit)) * unit;
    if (round > 0 && std::abs(static_cast<double>(round) - step_ms) <= doubt_ms) return round;
  }
  return std::llround(step_ms);
}

Millis find_step(std::span<const Millis> times) {
  std::vector<Millis> gaps;
  for (std::size_t row = 1; row < times.size(); ++row) gaps.push_back(times[row] - times[row - 1]);
  std::ranges::sort(gaps);
  // Missing rows lengthen gaps and stray ones shorten them, so a single step is a short gap but not the
  // shortest.
  const Millis rough = gaps[(gaps.size() - 1) / 4];
  const std::span<const Millis> single(std::ranges::upper_bound(gaps, rough / 2),
                                       std::ranges::upper_bound(gaps, rough * 7 / 4));
  const Millis median = single[(single.size() - 1) / 2];
  const auto exact = std::ranges::equal_range(single, median).size();
  if (exact > 1 && 4 * exact >= 3 * single.size()) return median;
  const double mean = ratio(std::accumulate(single.begin(), single.end(), Millis{0}), single.size());
  const double doubt = ratio(single.back() - single.front(), std::sqrt(single.size()));
  return rounded(mean, std::min(doubt, mean / 10));
}

// From -step / 2 up to step / 2.
Millis past_step(Millis elapsed, Millis step_ms) {
  const Millis half = step_ms / 2;
  return ((elapsed + half) % step_ms + step_ms) % step_ms - half;
}

}  // namespace

EvenSteps find_even_steps(std::span<const Millis> times) {
  const Millis step_ms = find_step(times);
  // Any one time may be off, so the steps are placed amid them all.
  const Millis anchor = times[times.size() / 2];
  std::vector<Millis> offsets;
  for (const Millis time : times) offsets.push_back(past_step(time - anchor, step_ms));
  std::ranges::sort(offsets);
  Millis phase = anchor + offsets[offsets.size() / 2];
  // Times that scatter around the clock's round steps were aimed at those.
  const Millis scatter = std::min(offsets.back() - offsets.front(), step_ms / 10);
  if (std::abs(past_step(phase, step_ms)) <= scatter) phase = 0;
  return {.begin = times.front() - past_step(times.front() - phase, step_ms), .step_ms = step_ms};
}

}  // namespace berth
