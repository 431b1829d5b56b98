// STARIXNet: four small, independent branches each forecast every metric, and a quantile across them
// joins their answers. Immutable once trained.
#pragma once

#include <optional>
#include <vector>

#include "predict/load/metric_model.h"
#include "predict/load/neural/branches.h"
#include "predict/load/neural/network.h"

namespace berth {

struct StarixSettings {
  std::size_t horizon = 15;          // In steps.
  std::vector<double> levels{0.95};  // The quantiles that it learns, rising.
  // The metrics, never the first, that are not forecast and feed the exogenous branch alone. Without any,
  // that branch sits out.
  std::vector<std::size_t> outside;
  Branches branches = kAllBranches;
  double aggregation = 0.5;
};

class Starix {
 public:
  // Absent if the load has too few samples. `last` is a start, if it has the same settings.
  static std::optional<Starix> train(const Series& series, const StarixSettings& settings,
                                     const Starix* last);

  // Whether `series` has the step and the number of metrics that it learned from.
  bool suits(const Series& series) const;

  // By metric, then level, then step. Empty for an outside metric, one that never varied in training, and
  // one without a recent sample.
  std::vector<QuantilePaths> predict(const Series& series, std::size_t steps) const;

  void save(std::vector<double>& parameters) const;
  static Starix restore(ParameterReader& parameters, const StarixSettings& settings, Millis step_ms);

  // An example is the latest row that has been seen. The lesson refers to `series` and to this object.
  Lesson lesson(Branch branch, const Series& series) const;
  const Network& network(Branch branch) const { return networks_[branch]; }

 private:
  // Puts a metric between 0 and 1.
  struct Range {
    double least = 0;
    double width = 0;
    double stride = 1;  // The mean change in a step, once scaled.

    double scaled(double value) const { return width > 0 ? (value - least) / width : value * 0; }
  };

  Starix(StarixSettings settings, Millis step_ms, std::vector<Range> ranges, std::vector<Millis> periods);
  static Range range_of(std::span<const double> values);
  bool can_start(const Series& series, std::span<const Range> ranges) const;
  Network untrained(Branch branch) const;

  double level_at(const Series& series, std::size_t metric, std::size_t row) const;
  void fill(Branch branch, const Series& series, std::size_t row, std::span<double> input) const;
  void fill_calendar(Branch branch, Millis time, std::span<double> input) const;
  double loss(Branch branch, const Series& series, std::size_t row, std::span<const double> output,
              std::span<double> slope) const;
  double growth(std::size_t metric, std::size_t lead_index) const;
  std::vector<double> scaled_paths(Branch branch, const Series& series, std::size_t steps) const;

  StarixSettings settings_;
  Millis step_ms_;
  std::vector<Range> ranges_;  // By metric.
  std::vector<Millis> periods_;
  std::vector<std::size_t> own_;    // The metrics that are not outside.
  std::vector<std::size_t> leads_;  // Those that are learned. The ones between are interpolated.
  std::array<Network, kBranchNames.size()> networks_;
};

}  // namespace berth
