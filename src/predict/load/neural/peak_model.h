// The whole distribution of a metric's highest sample in the next few rows. One network weighs all the
// evidence that STARIXNet's branches see apart, and two simple forecasts stand by for what it never met.
#pragma once

#include <optional>
#include <vector>

#include "predict/load/neural/network.h"
#include "predict/load/neural/peak_evidence.h"

namespace berth {

// The weight of each forecast, by its recent record: the network, the network with wider errors, the
// range of recent peaks, and the latest sample.
using PeakRecord = std::array<double, 4>;
inline constexpr PeakRecord kFreshRecord{0.85, 0.05, 0.05, 0.05};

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
  using Forecasts = std::array<PeakForecast, kFreshRecord.size()>;

  explicit PeakModel(PeakSettings settings);
  std::optional<Forecasts> forecasts_at(const Series& series, std::size_t row) const;
  double peak_root(const Series& series, std::size_t row) const;

  PeakSettings settings_;
  PeakScales scales_;
  double tail_length_ = 0;
  Network network_;
};

}  // namespace berth
