// A host's watts against its load, from whatever readings there are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/units.h"

namespace berth {

struct PowerSample {
  double load = 0;  // The share of the host's cpus in use.
  double watts = 0;
};

struct PowerCurve {
  enum class Source : std::uint8_t {
    kGiven,    // By the operator.
    kFitted,   // To readings that cover enough of the range.
    kScaled,   // A typical shape, through readings that do not.
    kTypical,  // A typical shape, sized by the host's cpus.
  };

  std::vector<double> watts;  // At even steps from idle to full load.
  Source source = Source::kTypical;
  std::size_t readings = 0;

  bool estimated() const { return source == Source::kScaled || source == Source::kTypical; }
};

// The point of a fitted curve that is nearest to a load: 0 for idle, up to 10.
std::size_t load_band(double load);

// It never falls as load rises. Samples without a load of zero or more and watts above zero are ignored.
PowerCurve fit_power_curve(std::span<const PowerSample> samples, MilliCpus cpus);

}  // namespace berth
