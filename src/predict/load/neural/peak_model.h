// The whole distribution of a metric's highest sample in the next few rows. One network weighs all the
// evidence that STARIXNet's branches see apart, and two simple forecasts stand by for what it never met.
#pragma once

#include <optional>
#include <vector>

#include "predict/load/neural/branches.h"
#include "predict/load/neural/network.h"
#include "predict/load/series.h"

namespace berth {

// A mixture of logistic curves over the square root of the peak, on which noise varies less with load.
struct PeakForecast {
  struct Curve {
    double weight = 0;
    double centre = 0;
    double scale = 1;
  };

  double typical = 1;  // The peak whose root is 1.
  std::vector<Curve> curves;

  double chance_above(double peak) const;
  double quantile(double level) const;
  double density_at_root(double root) const;
};

// The weight of each forecast, by its recent record: the network, the network with wider errors, the
// range of recent peaks, and the latest sample.
using PeakRecord = std::array<double, 4>;
inline constexpr PeakRecord kFreshRecord{0.85, 0.05, 0.05, 0.05};

struct PeakSettings {
  std::size_t metric = 0;  // It is never negative.
  std::vector<std::size_t> related;
  std::size_t lead = 1;      // The rows that the peak is taken over.
  double least_typical = 1;  // Stands in for the mean of a metric that has stayed near zero.
  Branches branches = kAllBranches;
};

// Immutable once trained.
class PeakModel {
 public:
  // Absent if the metric has too few samples. `last` is a start, if it has the same settings.
  static std::optional<PeakModel> train(const Series& series, const PeakSettings& settings,
                                        const PeakModel* last);

  // Absent unless the latest row has a sample, and enough recent ones do.
  std::optional<PeakForecast> predict(const Series& series, const PeakRecord& record) const;

  // Shifts weight to the forecasts that best foresaw the peak which the latest row completes.
  void judge(const Series& series, PeakRecord& record) const;

  // The usual rise in the peak over which its chance falls by a factor of e, around a chance of 1%.
  double tail_length() const { return tail_length_; }

  void save(std::vector<double>& parameters) const;
  static PeakModel restore(ParameterReader& parameters, const PeakSettings& settings);

 private:
  class Evidence;
  using Forecasts = std::array<PeakForecast, kFreshRecord.size()>;

  explicit PeakModel(PeakSettings settings);
  void measure(const Series& series);
  std::optional<Forecasts> forecasts_at(const Series& series, std::size_t row) const;
  double root_of(double value) const { return std::sqrt(value / typical_); }
  double peak_root(const Series& series, std::size_t row) const;

  PeakSettings settings_;
  double typical_ = 1;
  double spread_ = 1;            // Of the roots.
  double stride_ = 1;            // The roots' mean change over the lead.
  std::vector<double> strides_;  // Each related metric's mean change in a row.
  Millis cycle_ms_ = kHour;      // The strongest cycle that is shorter than a few hours.
  double tail_length_ = 0;
  Network network_;
};

// The network's loss: minus the log of the density that `output` gives to `change`. Sets its slopes.
double mixture_loss(std::span<const double> output, double change, std::span<double> slope);
inline constexpr std::size_t kMixtureOutputs = 9;

}  // namespace berth
