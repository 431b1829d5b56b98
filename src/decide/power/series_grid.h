// Puts observations made at any times on the even steps that forecasters need.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "decide/state_archive.h"
#include "predict/load/forecaster.h"

namespace berth {

inline constexpr Millis kGridStep = 5 * kMinute;
inline constexpr std::size_t kGridRows = 7 * kDay / kGridStep;

class SeriesGrid {
 public:
  // How many rows an observation at `now` fills: none if its step has one, several after a long step.
  std::size_t advance(Millis now) {
    if (next_ == -kNever) next_ = now;
    if (now < next_) return 0;
    const Millis rows = (now - next_) / kGridStep + 1;
    next_ += rows * kGridStep;
    return std::min(static_cast<std::size_t>(rows), kGridRows);
  }

  // The time of the first of the latest `rows`.
  Millis begin(std::size_t rows) const { return next_ - static_cast<Millis>(rows) * kGridStep; }

  void exchange_state(StateArchive& archive) { archive.field("grid", next_); }

 private:
  Millis next_ = -kNever;
};

// Fits when the history has doubled, and later once a day. Returns when to ask again.
inline Millis fit_when_due(Forecaster& forecaster, const Series& series, Millis due, Millis now) {
  constexpr std::size_t kLeastRows = 36;
  if (now < due || series.rows() < kLeastRows) return due;
  forecaster.fit(series);
  return now + std::min(static_cast<Millis>(series.rows()) * series.step_ms, kDay);
}

}  // namespace berth
