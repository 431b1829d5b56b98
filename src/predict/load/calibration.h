// Replaces a model's normal errors with the ones that it has made, which are skewed and heavy-tailed.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "predict/load/parameter_reader.h"

namespace berth {

// Errors are in units of the deviation that the model stated. With no lead added, it changes nothing.
class Calibration {
 public:
  // Leads are added in rising order. A few errors move the quantiles only part of the way.
  void add_lead(std::size_t lead, std::vector<double> errors);

  // The error at the quantile where a normal one is `normal_error`. It rises with `normal_error`.
  double error_at(std::size_t lead, double normal_error) const;

  void save(std::vector<double>& parameters) const;
  void restore(ParameterReader& parameters);

 private:
  // The knots are the normal errors from -2.5 to 2.5.
  static constexpr std::size_t kKnots = 11;

  struct Curve {
    std::size_t lead = 0;
    std::array<double, kKnots> errors{};

    double at(double normal_error) const;
  };

  std::vector<Curve> curves_;
};

}  // namespace berth
