#include "predict/load/neural/peak_evidence.h"

#include <algorithm>
#include <numeric>

#include "predict/load/neural/periods.h"
#include "predict/load/quantiles.h"

namespace berth {
namespace {

constexpr std::size_t kLatestRows = 4;
constexpr std::array<std::size_t, 4> kWindows{4, 12, 48, 256};
constexpr std::size_t kRecentRows = 64;
constexpr std::size_t kGapBridged = 4;
constexpr std::array<std::size_t, 3> kCyclesRecalled{12, 7, 2};  // Short cycles, days and weeks.
constexpr std::size_t kCycleInputs = 10;
constexpr std::array kClockPeriods{kDay, kDay / 2, kHour};
constexpr std::array<std::size_t, 3> kBranchInputs{
    kCycleInputs * kCyclesRecalled.size(), 2 * kClockPeriods.size(), 1 + kLatestRows + 4 * kWindows.size()};

// The mean distance between values that are `gap` apart.
double mean_change(std::span<const double> values, std::size_t gap) {
  gap = std::min(gap, values.size() / 2);
  double sum = 0;
  for (std::size_t index = gap; index < values.size(); ++index)
    sum += std::abs(values[index] - values[index - gap]);
  return values.empty() ? 0 : ratio(sum, values.size() - gap);
}

}  // namespace

PeakScales measure_scales(const Series& series, const PeakSettings& settings) {
  constexpr double kLeastChange = 1e-3;
  PeakScales scales;
  std::vector<double> roots = known_of(series.metrics[settings.metric]);
  scales.typical = std::max(sample_mean(roots), settings.least_typical);
  double squares = 0;
  for (double& value : roots) {
    value = scales.root_of(value);
    squares += (value - 1) * (value - 1);
  }
  scales.spread = std::max(kLeastChange, std::sqrt(ratio(squares, roots.size())));
  scales.stride = std::max(kLeastChange, mean_change(roots, settings.lead));
  for (const std::size_t metric : settings.related) {
    scales.strides.push_back(mean_change(known_of(series.metrics[metric]), 1));
    if (scales.strides.back() == 0) scales.strides.back() = 1;
  }
  // Cycles that divide an hour or a day are recalled already.
  constexpr Millis kLongestShortCycle = 6 * kHour;
  for (const Millis period :
       strongest_periods({series.metrics[settings.metric], series.begin, series.step_ms}, 1)) {
    if (period <= kLongestShortCycle && kHour % period != 0) scales.cycle_ms = period;
  }
  return scales;
}

PeakEvidence::PeakEvidence(const PeakSettings& settings, const PeakScales& scales, const Series& series,
                           std::size_t row)
    : settings_(settings),
      scales_(scales),
      series_(series),
      values_(series.metrics[settings.metric]),
      row_(row) {
  const std::size_t wanted = std::max(kWindows.back(), kRecentRows + lead()) + 1;
  recent_.reserve(wanted);
  for (std::size_t age = 0; age <= row && age < kGapBridged * wanted && recent_.size() < wanted; ++age) {
    if (is_known(values_[row - age])) recent_.push_back(scales_.root_of(values_[row - age]));
  }
  constexpr double kFollowing = 0.7;
  unit_ = scales_.stride * std::pow(roughness(mean_change(latest(kWindows[2] + lead()), lead())), kFollowing);
}

double PeakEvidence::highest() const { return std::ranges::max(recent_); }

std::size_t PeakEvidence::input_count(const PeakSettings& settings) {
  return std::accumulate(kBranchInputs.begin(), kBranchInputs.end(), 2 * settings.related.size());
}

std::vector<double> PeakEvidence::inputs() {
  const Branches& used = settings_.branches;
  inputs_.reserve(input_count(settings_));
  const std::array periods{scales_.cycle_ms, kDay, 7 * kDay};
  for (std::size_t index = 0; used[kSeasonal] && index < periods.size(); ++index) {
    add_cycles(periods[index], kCyclesRecalled[index]);
  }
  inputs_.resize(kBranchInputs[kSeasonal]);
  if (used[kTemporal]) add_clock();
  inputs_.resize(kBranchInputs[kSeasonal] + kBranchInputs[kTemporal]);
  if (used[kAutoregressive]) add_recent();
  inputs_.resize(kBranchInputs[kSeasonal] + kBranchInputs[kTemporal] + kBranchInputs[kAutoregressive]);
  if (used[kExogenous]) add_related();
  inputs_.resize(input_count(settings_));
  return std::move(inputs_);
}

std::array<std::vector<PeakForecast::Curve>, 2> PeakEvidence::simple_forecasts() const {
  const std::size_t span = std::min(lead(), recent_.size() / 2);
  std::vector<double> peaks;
  double change = 0;
  for (std::size_t age = 0; age < kRecentRows && age + span < recent_.size(); ++age) {
    peaks.push_back(std::ranges::max(std::span(recent_).subspan(age, span)));
    change += std::abs(peaks.back() - recent_[age + span]);
  }
  change = ratio(change, peaks.size());
  const double mean = sample_mean(peaks);
  for (double& peak : peaks) peak = std::abs(peak - mean);
  const double least = kNarrowestCurve * scales_.stride;
  // A logistic curve's scale is 0.72 of its mean deviation.
  return {{{{1, mean, least + 0.72 * sample_mean(peaks)}},
           {{0.9, present(), least + 0.55 * change}, {0.1, present() + change, least + 1.5 * change}}}};
}

void PeakEvidence::add_clock() {
  for (const Millis period : kClockPeriods) {
    const double angle = angle_of(series_.time_of(row_), period);
    inputs_.insert(inputs_.end(), {std::sin(angle), std::cos(angle)});
  }
}

void PeakEvidence::add_recent() {
  inputs_.push_back(softened((present() - 1) / scales_.spread));
  for (std::size_t age = 1; age <= kLatestRows; ++age) add_change(recent_[age] - present());
  for (const std::size_t window : kWindows) {
    const std::span<const double> before = latest(window + 1).subspan(1);
    const auto [least, most] = std::ranges::minmax(before);
    for (const double value : {sample_mean(before), least, most}) add_change(value - present());
    inputs_.push_back(std::log(roughness(mean_change(latest(window + 1), 1))));
  }
}

// What followed this moment in earlier cycles.
void PeakEvidence::add_cycles(Millis period, std::size_t cycles) {
  constexpr std::size_t kMargin = 3;  // Rows, since few events are punctual.
  const std::size_t reach = lead() + kMargin;
  std::vector<double> rises;
  std::vector<double> peaks;
  std::vector<double> roots(2 * reach);
  const auto before = std::span(roots).first(reach);
  const auto after = std::span(roots).last(reach);
  std::array<double, 4> sums{};
  for (std::size_t cycle = 1; cycle <= cycles; ++cycle) {
    const auto age = static_cast<std::size_t>((static_cast<Millis>(cycle) * period + series_.step_ms / 2) /
                                              series_.step_ms);
    if (age < reach || age + reach > row_) continue;
    for (std::size_t index = 0; index < roots.size(); ++index) {
      roots[index] = scales_.root_of(latest_known(values_, row_ - age - reach + 1 + index, kGapBridged));
    }
    if (!std::ranges::all_of(roots, is_known)) continue;
    peaks.push_back(std::ranges::max(after.first(lead())));
    rises.push_back(peaks.back() - before.back());
    sums[0] += sample_mean(after) - sample_mean(before);
    sums[1] += std::ranges::max(after) - before.back();
    sums[2] += before.back() - sample_mean(before.last(kMargin + 1).first(kMargin));
    sums[3] += mean_change(std::span(roots).last(reach + 1), 1);
  }
  if (rises.empty()) return inputs_.resize(inputs_.size() + kCycleInputs);
  for (double& sum : sums) sum = ratio(sum, rises.size());
  for (const double change :
       {rises.front(), sample_mean(rises), std::ranges::max(rises), sample_mean(peaks) - present(),
        std::ranges::max(peaks) - present(), sums[0], sums[1], sums[2]}) {
    add_change(change);
  }
  add_change(sample_quantile(rises, 0.5));
  inputs_.push_back(std::log(roughness(sums[3])));
}

void PeakEvidence::add_related() {
  constexpr std::size_t kRows = 8;
  // A metric that lay still in training may leap by thousands of its strides.
  constexpr double kLoudest = 2;
  for (std::size_t index = 0; index < scales_.strides.size(); ++index) {
    const std::vector<double>& values = series_.metrics[settings_.related[index]];
    const auto aged = [&](std::size_t age) {
      return latest_known(values, row_ - std::min(row_, age), kGapBridged);
    };
    double usual = 0;
    for (std::size_t age = 1; age <= kRows; ++age) usual += aged(age) / kRows;
    for (const double earlier : {aged(1), usual}) {
      inputs_.push_back(
          std::clamp(softened((aged(0) - earlier) / scales_.strides[index]) / 2, -kLoudest, kLoudest));
    }
  }
}

}  // namespace berth
