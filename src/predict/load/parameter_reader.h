// Takes a forecaster's saved parameters in the order in which they were listed.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "base/error.h"

namespace berth {

class ParameterReader {
 public:
  explicit ParameterReader(std::span<const double> parameters) : rest_(parameters) {}

  double number() {
    require(!rest_.empty() && std::isfinite(rest_.front()));
    const double value = rest_.front();
    rest_ = rest_.subspan(1);
    return value;
  }

  double within(double least, double most) {
    const double value = number();
    require(value >= least && value <= most);
    return value;
  }

  std::size_t count() {
    const double value = number();
    require(value >= 0 && value <= 0x1p53 && value == std::floor(value));
    return static_cast<std::size_t>(value);
  }

  bool done() const { return rest_.empty(); }

  static void require(bool holds) {
    if (!holds) throw InputError("saved forecaster", "the parameters are not this model's");
  }

 private:
  std::span<const double> rest_;
};

}  // namespace berth
