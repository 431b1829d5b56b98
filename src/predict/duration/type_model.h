// The model of one type's durations. Only this folder uses it.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "predict/duration/features.h"
#include "predict/duration/model.h"
#include "predict/trees/forest.h"

namespace berth {

// The shape of the errors in logarithms, as equally likely outcomes.
struct ErrorShape {
  // Up to the bound: how far from the median, as a share of the bound's distance. The last is 1.
  std::vector<float> body;
  std::vector<float> tail;    // How far past the bound.
  std::vector<float> normal;  // The standard normal quantile of each outcome of both.
};

struct TypeModel {
  enum class Kind : std::uint8_t {
    kTooFew,   // `bound` is what the runs so far call for, and the worst case may be longer.
    kSeconds,  // `bound` gives seconds, not their logarithm.
    kBound,
    kSpread,
  };

  Kind kind = Kind::kBound;
  std::vector<std::string> columns;
  FeatureEncoder encoder;
  Forest median;
  Forest bound;
  float longest = HUGE_VALF;  // Trees add up, and may pass anything that was ever seen.
  Levels models;
  Levels versions;
  ErrorShape errors;
  DurationSummary summary;

  // `values` has one for each of `columns`.
  DurationEstimate estimate(std::span<const FeatureValue> values, Millis worst_case_ms) const;
  std::uint32_t key(std::span<const FeatureValue> values, std::string_view feature) const;
};

}  // namespace berth
