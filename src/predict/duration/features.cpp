#include "predict/duration/features.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_set>

#include "predict/load/quantiles.h"
#include "predict/trees/forest.h"

namespace berth {
namespace {

struct Group {
  std::uint32_t key = 0;
  std::vector<double> labels;
  double middle = 0;

  // Of its median, which varies more than a mean would.
  double noise(double run_variance) const {
    return ratio(std::numbers::pi / 2 * run_variance, labels.size());
  }
};

// In order of first appearance.
std::vector<Group> groups_of(std::span<const std::uint32_t> keys, std::span<const float> labels) {
  std::vector<Group> groups;
  std::unordered_map<std::uint32_t, std::size_t> places;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const auto [place, is_new] = places.try_emplace(keys[row], groups.size());
    if (is_new) groups.push_back({.key = keys[row]});
    groups[place->second].labels.push_back(labels[row]);
  }
  for (Group& group : groups) group.middle = sample_quantile(group.labels, 0.5);
  return groups;
}

// From absolute deviations, which stragglers disturb less than squared ones.
double variance_within(const std::vector<Group>& groups) {
  constexpr double kAssumedDeviation = 0.3;
  constexpr double kAssumedRuns = 4;
  double deviations = kAssumedDeviation * kAssumedRuns;
  double freedom = kAssumedRuns;
  for (const Group& group : groups) {
    for (const double label : group.labels) deviations += std::abs(label - group.middle);
    freedom += static_cast<double>(group.labels.size() - 1);
  }
  return std::numbers::pi / 2 * std::pow(deviations / freedom, 2);
}

// A history holds few versions, so an assumption carries some weight: that they differ by about 35%.
double variance_between(const std::vector<Group>& groups, double centre, double within) {
  constexpr double kAssumedVariance = 0.3 * 0.3;
  constexpr double kAssumedGroups = 2;
  double excess = 0;
  for (const Group& group : groups) excess += std::pow(group.middle - centre, 2) - group.noise(within);
  return (std::max(excess, 0.0) + kAssumedVariance * kAssumedGroups) /
         (static_cast<double>(groups.size() - 1) + kAssumedGroups);
}

}  // namespace

std::vector<FeatureValue> RunSample::values(std::size_t at) const {
  std::vector<FeatureValue> values;
  values.reserve(all->columns.size());
  for (const DurationHistory::Column& column : all->columns) values.push_back(column.values[rows[at]]);
  return values;
}

std::vector<std::uint32_t> RunSample::keys(std::string_view feature) const {
  std::vector<std::uint32_t> keys(size());
  const auto column = std::ranges::find(all->columns, feature, &DurationHistory::Column::name);
  if (column == all->columns.end()) return keys;
  for (std::size_t at = 0; at < size(); ++at) keys[at] = column->values[rows[at]].key;
  return keys;
}

void FeatureEncoder::Moments::add(double label) {
  ++count;
  sum += label;
  squares += label * label;
}

FeatureEncoder::FeatureEncoder(const RunSample& sample, std::span<const float> labels,
                               std::vector<float>& inputs) {
  for (std::size_t column = 0; column < sample.all->columns.size(); ++column) choose_kind(sample, column);
  for (const float label : labels) overall_.add(label);
  for (std::size_t at = 0; at < sample.size(); ++at) {
    const std::vector<FeatureValue> values = sample.values(at);
    encode(values, Guess::kLow, inputs);
    for (TextColumn& text : texts_) text.seen[values[text.column].key].add(labels[at]);
  }
}

void FeatureEncoder::choose_kind(const RunSample& sample, std::size_t column) {
  constexpr double kOften = 0.02;
  constexpr double kOutlying = 0.05;
  std::vector<double> numbers;
  std::size_t texts = 0;
  std::unordered_set<std::uint32_t> distinct;
  for (const std::uint32_t row : sample.rows) {
    const FeatureValue value = sample.all->columns[column].values[row];
    distinct.insert(value.key);
    if (!std::isnan(value.number)) {
      numbers.push_back(value.number);
    } else if (value.key != 0) {
      ++texts;
    }
  }
  if (distinct.size() < 2) return;
  if (numbers.size() > texts) {
    numbers_.push_back({.column = column,
                        .often_missing = ratio(numbers.size(), sample.size()) < 1 - kOften,
                        .low = static_cast<float>(sample_quantile(numbers, kOutlying)),
                        .high = static_cast<float>(sample_quantile(numbers, 1 - kOutlying))});
  } else if (distinct.size() < sample.size()) {
    texts_.push_back({.column = column});
  }
}

std::optional<std::size_t> FeatureEncoder::encode(std::span<const FeatureValue> values, Guess guess,
                                                  std::vector<float>& inputs) const {
  std::optional<std::size_t> guessed;
  for (const NumberColumn& numbers : numbers_) {
    const float number = values[numbers.column].number;
    if (!std::isnan(number)) {
      inputs.push_back(number);
    } else if (numbers.often_missing) {
      inputs.push_back(kMissingFeature);
    } else {
      inputs.push_back(guess == Guess::kLow ? numbers.low : numbers.high);
      guessed = numbers.column;
    }
  }
  // A rare text counts as having also had a few average runs.
  constexpr double kAverageRuns = 3;
  for (const TextColumn& text : texts_) {
    const auto found = text.seen.find(values[text.column].key);
    const Moments own = found == text.seen.end() ? Moments() : found->second;
    const double count = own.count + kAverageRuns;
    const double mean = (own.sum + kAverageRuns * overall_.sum / overall_.count) / count;
    const double square = (own.squares + kAverageRuns * overall_.squares / overall_.count) / count;
    inputs.push_back(static_cast<float>(mean));
    inputs.push_back(static_cast<float>(std::sqrt(std::max(square - mean * mean, 0.0))));
  }
  return guessed;
}

Levels::Levels(std::span<const std::uint32_t> keys, std::span<float> labels, bool in_succession) {
  if (std::ranges::all_of(keys, [](std::uint32_t key) { return key == 0; })) return;
  const std::vector<Group> groups = groups_of(keys, labels);
  double centre = 0;
  for (const Group& group : groups) centre += ratio(group.middle, groups.size());
  const double within = variance_within(groups);
  const double between = variance_between(groups, centre, within);
  for (const Group& group : groups) {
    const double trust = between / (between + group.noise(within));
    known_[group.key] = {.offset = trust * (group.middle - centre),
                         .variance = (1 - trust) * between,
                         .runs = group.labels.size()};
  }
  unknown_ = {.offset = in_succession ? std::max(of(groups.back().key).offset, 0.0) : 0,
              .variance = between + ratio(between, groups.size())};
  for (std::size_t row = 0; row < keys.size(); ++row) labels[row] -= static_cast<float>(of(keys[row]).offset);
}

Levels::Level Levels::of(std::uint32_t key) const {
  const auto found = known_.find(key);
  return found == known_.end() ? unknown_ : found->second;
}

}  // namespace berth
