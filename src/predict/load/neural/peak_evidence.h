// What the history says at one row about a metric's coming peak, in the form that a network takes.
#pragma once

#include <cmath>
#include <vector>

#include "predict/load/neural/branches.h"
#include "predict/load/neural/peak_forecast.h"
#include "predict/load/series.h"

namespace berth {

inline constexpr std::size_t kLeastPeakSamples = 16;

struct PeakSettings {
  std::size_t metric = 0;  // It is never negative.
  std::vector<std::size_t> related;
  std::size_t lead = 1;      // The rows that the peak is taken over.
  double least_typical = 1;  // Stands in for the mean of a metric that has stayed near zero.
  Branches branches = kAllBranches;
};

// The usual sizes in a series, by which inputs are scaled.
struct PeakScales {
  double typical = 1;
  double spread = 1;            // Of the roots.
  double stride = 1;            // The roots' mean change over the lead.
  std::vector<double> strides;  // Each related metric's mean change in a row.
  Millis cycle_ms = kHour;      // The strongest cycle that is shorter than a few hours.

  double root_of(double value) const { return std::sqrt(value / typical); }
};

PeakScales measure_scales(const Series& series, const PeakSettings& settings);

// All is in roots. Changes are given to the network in a unit that follows the recent ones, so that what it
// learned in calm times carries over to rough ones. Its arguments must outlive it.
class PeakEvidence {
 public:
  PeakEvidence(const PeakSettings& settings, const PeakScales& scales, const Series& series, std::size_t row);

  // Nothing else may be asked unless it is.
  bool is_enough() const { return is_known(values_[row_]) && recent_.size() >= kLeastPeakSamples; }
  double present() const { return recent_.front(); }
  double highest() const;
  double unit() const { return unit_; }

  static std::size_t input_count(const PeakSettings& settings);
  // A branch that is left out gives zeros.
  std::vector<double> inputs();

  // The next peak is like the recent ones; or it is as far from the present as they were from their past.
  std::array<std::vector<PeakForecast::Curve>, 2> simple_forecasts() const;

 private:
  std::size_t lead() const { return settings_.lead; }
  std::span<const double> latest(std::size_t count) const {
    return std::span(recent_).first(std::min(count, recent_.size()));
  }
  double roughness(double change) const { return 0.1 + change / scales_.stride; }
  void add_change(double change) { inputs_.push_back(softened(change / unit_)); }
  void add_clock();
  void add_recent();
  void add_cycles(Millis period, std::size_t cycles);
  void add_related();

  const PeakSettings& settings_;
  const PeakScales& scales_;
  const Series& series_;
  std::span<const double> values_;
  std::size_t row_;
  std::vector<double> recent_;  // The latest first, with the gaps closed.
  double unit_ = 1;
  std::vector<double> inputs_;
};

}  // namespace berth
