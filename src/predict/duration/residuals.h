// What a model's errors say about its next ones. Errors are in logarithms, positive for a slow run, in
// order of time, and never empty.
#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "predict/duration/type_model.h"

namespace berth {

double quantile_of(std::vector<double> sample, double level);

// The level to aim for, so that later runs are still covered as often as `slo` asks. It is the higher, the
// fewer the errors are, and the more their coverage has varied over time.
double cautious_level(const std::vector<double>& errors, double slo);

// From errors against the median and against the calibrated bound, which covers `level` of them.
ErrorShape measured_shape(std::vector<double> of_median, std::vector<double> of_bound, double level,
                          double slo);

struct AssumedErrors {
  ErrorShape shape;
  double width = 0;  // From the median to the bound.
};

// For few runs: Student's t, with an assumed deviation beside theirs, or their own errors where worse.
AssumedErrors assumed_errors(std::vector<double> of_median, double slo);

// The correlation between the errors of one rack on one day, taken by rank so that stragglers do not rule it.
double rack_share(const RunSample& sample, const std::vector<double>& errors, Random random);

}  // namespace berth
