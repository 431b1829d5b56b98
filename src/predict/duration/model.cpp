#include "predict/duration/model.h"

#include <fmt/core.h>

#include <algorithm>

#include "predict/duration/type_model.h"

namespace berth {
namespace {

// In logarithms. Runs that all took the same time still leave a little doubt.
constexpr double kLeastWidth = 0.01;
// A version or a model with fewer runs is named in the estimate's caveat.
constexpr std::size_t kFewRuns = 5;

Millis whole_time(double seconds) {
  constexpr double kLongest = 1e11;
  return from_seconds(std::clamp(seconds, 1.0, kLongest));
}

struct Prediction {
  double median = 0;
  double bound = 0;
  std::string caveat;
};

Prediction walk_trees(const TypeModel& model, std::span<const FeatureValue> values) {
  std::vector<float> inputs;
  const auto guessed = model.encoder.encode(values, FeatureEncoder::Guess::kLow, inputs);
  Prediction low{.median = model.median.sum(inputs), .bound = model.bound.sum(inputs)};
  if (!guessed) return low;
  inputs.clear();
  model.encoder.encode(values, FeatureEncoder::Guess::kHigh, inputs);
  const Prediction high{.median = model.median.sum(inputs), .bound = model.bound.sum(inputs)};
  if (high.bound == low.bound) return low;
  Prediction slower = high.bound > low.bound ? high : low;
  slower.caveat = "no number is given for " + model.columns[*guessed];
  return slower;
}

// Logarithms of ratios to the median, where the bound is `width` above it. `doubt` is the variance of a
// further, normal error.
std::vector<float> outcomes(const ErrorShape& errors, double width, double doubt) {
  std::vector<float> logs;
  logs.reserve(errors.normal.size());
  const auto add = [&](double error) {
    const double normal = errors.normal[logs.size()];
    logs.push_back(
        static_cast<float>(std::copysign(std::sqrt(error * error + doubt * normal * normal), normal)));
  };
  for (const float share : errors.body) add(share * width);
  for (const float excess : errors.tail) add(width + excess);
  return logs;
}

DurationEstimate with_spread(const TypeModel& model, std::span<const FeatureValue> values,
                             Prediction predicted) {
  constexpr float kFarthest = 20;
  const Levels::Level hardware = model.models.of(model.key(values, kModelFeature));
  const Levels::Level version = model.versions.of(model.key(values, kVersionFeature));
  const double doubt = hardware.variance + version.variance;
  const double bound = std::min<double>(predicted.bound, model.longest);
  const double median = std::min(predicted.median, bound - kLeastWidth);

  DurationSpread spread{.ratios = outcomes(model.errors, bound - median, doubt)};
  for (float& outcome : spread.ratios) outcome = std::exp(std::clamp(outcome, -kFarthest, kFarthest));
  // An error in a version's level is common to every host.
  const std::size_t at_bound = model.errors.body.size() - 1;
  const double variance = std::pow((bound - median) / std::max(model.errors.normal[at_bound], 1.0F), 2);
  spread.rack_share = (model.summary.rack_share * variance + doubt) / (variance + doubt);

  const double typical_s = std::exp(median + hardware.offset + version.offset);
  return {.bound_ms = whole_time(typical_s * spread.ratios[at_bound]),
          .typical_ms = whole_time(typical_s),
          .spread = std::make_shared<const DurationSpread>(std::move(spread)),
          .caveat = std::move(predicted.caveat)};
}

std::string_view text_of(const NamedFeatures& features, std::string_view name) {
  const auto found = std::ranges::find(features, name, &NamedFeatures::value_type::first);
  return found == features.end() ? std::string_view() : found->second;
}

std::string novelty(const Levels& levels, const NamedFeatures& features, std::string_view name) {
  const std::string_view text = text_of(features, name);
  const Levels::Level level = levels.of(feature_value(name, text).key);
  if (level.variance == 0 || level.runs >= kFewRuns) return "";
  if (text.empty()) return fmt::format("no {} is given", name);
  if (level.runs == 0) return fmt::format("{} {} has no history", name, text);
  return fmt::format("{} {} has only {}", name, text, count_text(level.runs, "run"));
}

}  // namespace

const std::vector<std::string>& duration_method_names() {
  static const std::vector<std::string> names{"berth", "acela", "worst-case", "mean", "squared-loss"};
  return names;
}

DurationMethod duration_method(const std::string& name) {
  const std::vector<std::string>& names = duration_method_names();
  return static_cast<DurationMethod>(std::ranges::find(names, name) - names.begin());
}

std::uint32_t TypeModel::key(std::span<const FeatureValue> values, std::string_view feature) const {
  const auto column = std::ranges::find(columns, feature);
  return column == columns.end() ? 0 : values[column - columns.begin()].key;
}

DurationEstimate TypeModel::estimate(std::span<const FeatureValue> values, Millis worst_case_ms) const {
  Prediction predicted = walk_trees(*this, values);
  if (kind == Kind::kSpread) return with_spread(*this, values, std::move(predicted));
  const Millis time = whole_time(
      kind == Kind::kSeconds ? predicted.bound : std::exp(std::min<double>(predicted.bound, longest)));
  if (kind != Kind::kTooFew) return {.bound_ms = time, .typical_ms = time, .caveat = predicted.caveat};
  return {.bound_ms = std::max(time, worst_case_ms), .typical_ms = whole_time(std::exp(predicted.median))};
}

DurationEstimate DurationModel::estimate(const std::string& type, const NamedFeatures& features,
                                         Millis worst_case_ms) const {
  const auto found = types_.find(type);
  if (found == types_.end()) {
    return {.bound_ms = worst_case_ms,
            .typical_ms = worst_case_ms,
            .caveat = "it has no history, so the worst case is assumed"};
  }
  const TypeModel& model = *found->second;
  std::vector<FeatureValue> values;
  values.reserve(model.columns.size());
  for (const std::string& name : model.columns)
    values.push_back(feature_value(name, text_of(features, name)));
  DurationEstimate estimate = model.estimate(values, worst_case_ms);
  for (const std::string& caveat : {model.summary.caveat, novelty(model.versions, features, kVersionFeature),
                                    novelty(model.models, features, kModelFeature)}) {
    if (!caveat.empty()) estimate.caveat += (estimate.caveat.empty() ? "" : "; ") + caveat;
  }
  return estimate;
}

std::vector<DurationSummary> DurationModel::summaries() const {
  std::vector<DurationSummary> summaries;
  summaries.reserve(types_.size());
  for (const auto& [type, model] : types_) summaries.push_back(model->summary);
  return summaries;
}

}  // namespace berth
