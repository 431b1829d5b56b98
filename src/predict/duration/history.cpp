#include "predict/duration/history.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/random.h"

namespace berth {

bool holds_names(std::string_view feature) {
  return feature == kRackFeature || feature == kModelFeature || feature == kHostFeature ||
         feature.find(kVersionFeature) != std::string_view::npos;
}

FeatureValue feature_value(std::string_view feature, std::string_view text) {
  // Larger numbers would not fit a float, or would pass for missing ones.
  constexpr double kLargest = 1e14;
  if (text.empty()) return {};
  const auto key_of = [](std::uint64_t hash) { return std::max(static_cast<std::uint32_t>(hash), 1U); };
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !(std::abs(number) <= kLargest) || holds_names(feature))
    return {.key = key_of(Random(0, text)())};
  return {.key = key_of(mix(0, std::bit_cast<std::uint64_t>(number))), .number = static_cast<float>(number)};
}

void DurationHistory::add(Millis start, const std::string& type, Millis duration_ms,
                          const NamedFeatures& features) {
  Runs& own = types_[type];
  own.runs.push_back({.start = start, .duration_ms = duration_ms});
  for (Column& column : own.columns) column.values.emplace_back();
  for (const auto& [name, text] : features) {
    auto column = std::ranges::find(own.columns, name, &Column::name);
    if (column == own.columns.end())
      column =
          own.columns.insert(column, {.name = name, .values = std::vector<FeatureValue>(own.runs.size())});
    column->values.back() = feature_value(name, text);
  }
  ++size_;
}

}  // namespace berth
