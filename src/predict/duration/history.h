// How long past upgrades took. Runs that failed or were cut short do not belong in it.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/units.h"

namespace berth {

// Names, in lower case with underscores, and values. An empty value is an unknown one.
using NamedFeatures = std::vector<std::pair<std::string, std::string>>;

// The features that Berth's own records carry.
inline constexpr const char* kVersionFeature = "version";
inline constexpr const char* kRackFeature = "rack";
inline constexpr const char* kModelFeature = "model";
inline constexpr const char* kHostFeature = "host";

// Whether a feature's values are text even where they look like numbers: version 2.10 is not 2.1.
bool holds_names(std::string_view feature);

// A number, a hash of a text, or neither.
struct FeatureValue {
  std::uint32_t key = 0;  // The same for equal values, and zero for an unknown one.
  float number = std::numeric_limits<float>::quiet_NaN();
};

FeatureValue feature_value(std::string_view feature, std::string_view text);

class DurationHistory {
 public:
  struct Run {
    Millis start = 0;
    Millis duration_ms = 0;
  };
  struct Column {
    std::string name;
    std::vector<FeatureValue> values;  // One for each run.
  };
  // One type's runs, in the order added.
  struct Runs {
    std::vector<Run> runs;
    std::vector<Column> columns;
  };

  // In any order of time. Rows need not have the same features.
  void add(Millis start, const std::string& type, Millis duration_ms, const NamedFeatures& features);

  std::size_t size() const { return size_; }
  const std::map<std::string, Runs, std::less<>>& types() const { return types_; }

 private:
  std::map<std::string, Runs, std::less<>> types_;
  std::size_t size_ = 0;
};

}  // namespace berth
