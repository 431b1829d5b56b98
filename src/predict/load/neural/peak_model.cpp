#include "predict/load/neural/peak_model.h"

#include <numeric>

#include "predict/load/neural/periods.h"
#include "predict/load/quantiles.h"
#include "predict/load/spacing.h"

namespace berth {
namespace {

using Curve = PeakForecast::Curve;

constexpr std::size_t kCurves = kMixtureOutputs / 3;
constexpr double kNarrowest = 0.05;  // In strides. Repeated values would otherwise shrink a curve to nothing.
constexpr double kLargestLog = 12;
constexpr std::size_t kLeastSamples = 16;
constexpr std::size_t kHiddenUnits = 16;

constexpr std::size_t kLatestRows = 4;
constexpr std::array<std::size_t, 4> kWindows{4, 12, 48, 256};
constexpr std::size_t kRecentRows = 64;
constexpr std::size_t kGapBridged = 4;
constexpr std::array<std::size_t, 3> kCyclesRecalled{12, 7, 2};  // Short cycles, days and weeks.
constexpr std::size_t kCycleInputs = 10;
constexpr std::array kClockPeriods{kDay, kDay / 2, kHour};
constexpr std::array<std::size_t, 3> kBranchInputs{
    kCycleInputs * kCyclesRecalled.size(), 2 * kClockPeriods.size(), 1 + kLatestRows + 4 * kWindows.size()};

// Untrained, the curves are ever wider and rarer.
std::array<Curve, kCurves> curves_of(std::span<const double> output) {
  std::array<Curve, kCurves> curves;
  const double likeliest = std::ranges::max(output.first(kCurves));
  double total = 0;
  for (std::size_t index = 0; index < kCurves; ++index) {
    const auto rank = static_cast<double>(index);
    curves[index] = {
        .weight = std::exp(output[index] - likeliest - rank),
        .centre = output[kCurves + index],
        .scale = kNarrowest + std::exp(std::min(output[2 * kCurves + index] + 0.8 * rank - 1, kLargestLog))};
    total += curves[index].weight;
  }
  for (Curve& curve : curves) curve.weight /= total;
  return curves;
}

double weighted_density(const Curve& curve, double value) {
  constexpr double kFurthest = 200;  // So that no density is zero.
  const double tail = std::exp(-std::min(std::abs(value - curve.centre) / curve.scale, kFurthest));
  return curve.weight * tail / ((1 + tail) * (1 + tail) * curve.scale);
}

double mean_of(std::span<const double> values) {
  return values.empty() ? 0 : ratio(std::accumulate(values.begin(), values.end(), 0.0), values.size());
}

// The mean distance between values that are `gap` apart.
double mean_change(std::span<const double> values, std::size_t gap) {
  gap = std::min(gap, values.size() / 2);
  double sum = 0;
  for (std::size_t index = gap; index < values.size(); ++index)
    sum += std::abs(values[index] - values[index - gap]);
  return values.empty() ? 0 : ratio(sum, values.size() - gap);
}

std::vector<double> known_of(std::span<const double> values) {
  std::vector<double> known;
  std::ranges::copy_if(values, std::back_inserter(known), is_known);
  return known;
}

}  // namespace

double mixture_loss(std::span<const double> output, double change, std::span<double> slope) {
  const std::array<Curve, kCurves> curves = curves_of(output);
  std::array<double, kCurves> densities{};
  std::ranges::transform(curves, densities.begin(),
                         [&](const Curve& curve) { return weighted_density(curve, change); });
  const double density = std::accumulate(densities.begin(), densities.end(), 0.0);
  for (std::size_t index = 0; index < kCurves; ++index) {
    const Curve& curve = curves[index];
    const double credit = densities[index] / density;
    const double distance = (change - curve.centre) / curve.scale;
    const double pull = 1 - 2 / (1 + std::exp(distance));
    slope[index] = curve.weight - credit;
    slope[kCurves + index] = -credit * pull / curve.scale;
    slope[2 * kCurves + index] = credit * (1 - distance * pull) * (1 - kNarrowest / curve.scale);
  }
  return -std::log(density);
}

double PeakForecast::chance_above(double peak) const {
  const double root = std::sqrt(peak / typical);
  double chance = 0;
  for (const Curve& curve : curves)
    chance += curve.weight / (1 + std::exp((root - curve.centre) / curve.scale));
  return chance;
}

double PeakForecast::quantile(double level) const {
  constexpr int kHalvings = 20;
  double low = 0;
  double high = 0;
  for (const Curve& curve : curves)
    high = std::max(high, curve.centre + curve.scale * std::log(level / (1 - level)));
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (low + high) / 2;
    (chance_above(typical * middle * middle) > 1 - level ? low : high) = middle;
  }
  return typical * high * high;
}

double PeakForecast::density_at_root(double root) const {
  double density = 0;
  for (const Curve& curve : curves) density += weighted_density(curve, root);
  return density;
}

// What is known at one row, as roots. Changes are given to the network in a unit that follows the recent
// ones, so that what it learned in calm times carries over to rough ones.
class PeakModel::Evidence {
 public:
  Evidence(const PeakModel& model, const Series& series, std::size_t row)
      : model_(model), series_(series), values_(series.metrics[model.settings_.metric]), row_(row) {
    const std::size_t wanted = std::max(kWindows.back(), kRecentRows + lead()) + 1;
    recent_.reserve(wanted);
    for (std::size_t age = 0; age <= row && age < kGapBridged * wanted && recent_.size() < wanted; ++age) {
      if (is_known(values_[row - age])) recent_.push_back(model.root_of(values_[row - age]));
    }
    constexpr double kFollowing = 0.7;
    unit_ =
        model.stride_ * std::pow(roughness(mean_change(latest(kWindows[2] + lead()), lead())), kFollowing);
  }

  bool is_enough() const { return is_known(values_[row_]) && recent_.size() >= kLeastSamples; }
  double present() const { return recent_.front(); }
  double highest() const { return std::ranges::max(recent_); }
  double unit() const { return unit_; }

  // A branch that is left out gives zeros.
  std::vector<double> inputs() {
    const Branches& used = model_.settings_.branches;
    inputs_.reserve(model_.network_.inputs());
    const std::array periods{model_.cycle_ms_, kDay, 7 * kDay};
    for (std::size_t index = 0; used[kSeasonal] && index < periods.size(); ++index) {
      add_cycles(periods[index], kCyclesRecalled[index]);
    }
    inputs_.resize(kBranchInputs[kSeasonal]);
    if (used[kTemporal]) add_clock();
    inputs_.resize(kBranchInputs[kSeasonal] + kBranchInputs[kTemporal]);
    if (used[kAutoregressive]) add_recent();
    inputs_.resize(kBranchInputs[kSeasonal] + kBranchInputs[kTemporal] + kBranchInputs[kAutoregressive]);
    if (used[kExogenous]) add_related();
    inputs_.resize(model_.network_.inputs());
    return std::move(inputs_);
  }

  // The next peak is like the recent ones; or it is as far from the present as they were from their past.
  std::array<std::vector<Curve>, 2> simple_forecasts() const {
    const std::size_t span = std::min(lead(), recent_.size() / 2);
    std::vector<double> peaks;
    double change = 0;
    for (std::size_t age = 0; age < kRecentRows && age + span < recent_.size(); ++age) {
      peaks.push_back(std::ranges::max(std::span(recent_).subspan(age, span)));
      change += std::abs(peaks.back() - recent_[age + span]);
    }
    change = ratio(change, peaks.size());
    const double mean = mean_of(peaks);
    for (double& peak : peaks) peak = std::abs(peak - mean);
    const double least = kNarrowest * model_.stride_;
    // A logistic curve's scale is 0.72 of its mean deviation.
    return {{{{1, mean, least + 0.72 * mean_of(peaks)}},
             {{0.9, present(), least + 0.55 * change}, {0.1, present() + change, least + 1.5 * change}}}};
  }

 private:
  std::size_t lead() const { return model_.settings_.lead; }
  std::span<const double> latest(std::size_t count) const {
    return std::span(recent_).first(std::min(count, recent_.size()));
  }
  double roughness(double change) const { return 0.1 + change / model_.stride_; }
  void add_change(double change) { inputs_.push_back(softened(change / unit_)); }

  void add_clock() {
    for (const Millis period : kClockPeriods) {
      const double angle = angle_of(series_.time_of(row_), period);
      inputs_.insert(inputs_.end(), {std::sin(angle), std::cos(angle)});
    }
  }

  void add_recent() {
    inputs_.push_back(softened((present() - 1) / model_.spread_));
    for (std::size_t age = 1; age <= kLatestRows; ++age) add_change(recent_[age] - present());
    for (const std::size_t window : kWindows) {
      const std::span<const double> before = latest(window + 1).subspan(1);
      const auto [least, most] = std::ranges::minmax(before);
      for (const double value : {mean_of(before), least, most}) add_change(value - present());
      inputs_.push_back(std::log(roughness(mean_change(latest(window + 1), 1))));
    }
  }

  // What followed this moment in earlier cycles.
  void add_cycles(Millis period, std::size_t cycles) {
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
        roots[index] = model_.root_of(latest_known(values_, row_ - age - reach + 1 + index, kGapBridged));
      }
      if (!std::ranges::all_of(roots, is_known)) continue;
      peaks.push_back(std::ranges::max(after.first(lead())));
      rises.push_back(peaks.back() - before.back());
      sums[0] += mean_of(after) - mean_of(before);
      sums[1] += std::ranges::max(after) - before.back();
      sums[2] += before.back() - mean_of(before.last(kMargin + 1).first(kMargin));
      sums[3] += mean_change(std::span(roots).last(reach + 1), 1);
    }
    if (rises.empty()) return inputs_.resize(inputs_.size() + kCycleInputs);
    for (double& sum : sums) sum = ratio(sum, rises.size());
    for (const double change :
         {rises.front(), mean_of(rises), std::ranges::max(rises), mean_of(peaks) - present(),
          std::ranges::max(peaks) - present(), sums[0], sums[1], sums[2]}) {
      add_change(change);
    }
    add_change(sample_quantile(rises, 0.5));
    inputs_.push_back(std::log(roughness(sums[3])));
  }

  void add_related() {
    constexpr std::size_t kRows = 8;
    // A metric that lay still in training may leap by thousands of its strides.
    constexpr double kLoudest = 2;
    for (std::size_t index = 0; index < model_.strides_.size(); ++index) {
      const std::vector<double>& values = series_.metrics[model_.settings_.related[index]];
      const auto aged = [&](std::size_t age) {
        return latest_known(values, row_ - std::min(row_, age), kGapBridged);
      };
      double usual = 0;
      for (std::size_t age = 1; age <= kRows; ++age) usual += aged(age) / kRows;
      for (const double earlier : {aged(1), usual}) {
        inputs_.push_back(
            std::clamp(softened((aged(0) - earlier) / model_.strides_[index]) / 2, -kLoudest, kLoudest));
      }
    }
  }

  const PeakModel& model_;
  const Series& series_;
  std::span<const double> values_;
  std::size_t row_;
  std::vector<double> recent_;  // The latest first, with the gaps closed.
  double unit_ = 1;
  std::vector<double> inputs_;
};

PeakModel::PeakModel(PeakSettings settings)
    : settings_(std::move(settings)),
      network_(std::accumulate(kBranchInputs.begin(), kBranchInputs.end(), 2 * settings_.related.size()),
               {{.kind = LayerKind::kReluBesideInput, .units = kHiddenUnits}, {.units = kMixtureOutputs}}) {}

void PeakModel::measure(const Series& series) {
  constexpr double kLeastChange = 1e-3;
  std::vector<double> roots = known_of(series.metrics[settings_.metric]);
  typical_ = std::max(mean_of(roots), settings_.least_typical);
  double squares = 0;
  for (double& value : roots) {
    value = root_of(value);
    squares += (value - 1) * (value - 1);
  }
  spread_ = std::max(kLeastChange, std::sqrt(ratio(squares, roots.size())));
  stride_ = std::max(kLeastChange, mean_change(roots, settings_.lead));
  for (const std::size_t metric : settings_.related) {
    strides_.push_back(mean_change(known_of(series.metrics[metric]), 1));
    if (strides_.back() == 0) strides_.back() = 1;
  }
  // Cycles that divide an hour or a day are recalled already.
  constexpr Millis kLongestShortCycle = 6 * kHour;
  for (const Millis period :
       strongest_periods({series.metrics[settings_.metric], series.begin, series.step_ms}, 1)) {
    if (period <= kLongestShortCycle && kHour % period != 0) cycle_ms_ = period;
  }
}

// NaN if none of the lead's rows after `row` has a sample.
double PeakModel::peak_root(const Series& series, std::size_t row) const {
  double peak = std::numeric_limits<double>::quiet_NaN();
  for (const double value : std::span(series.metrics[settings_.metric]).subspan(row + 1, settings_.lead)) {
    peak = std::fmax(peak, value);
  }
  return root_of(peak);
}

std::optional<PeakModel> PeakModel::train(const Series& series, const PeakSettings& settings,
                                          const PeakModel* last) {
  constexpr std::size_t kMostExamples = 24'000;
  constexpr std::size_t kColdDraws = 150'000;
  constexpr std::size_t kWarmDraws = 20'000;
  constexpr std::size_t kMostEpochs = 40;
  constexpr std::size_t kTailsMeasured = 512;
  const std::vector<double>& values = series.metrics[settings.metric];
  if (values.size() <= settings.lead || std::ranges::none_of(values, is_known)) return std::nullopt;
  PeakModel model(settings);
  model.measure(series);

  std::vector<std::size_t> rows;
  std::vector<std::vector<double>> inputs;
  std::vector<double> changes;
  for (const std::size_t row : scatter_over(0, values.size() - settings.lead - 1, kMostExamples)) {
    const double peak = model.peak_root(series, row);
    if (!is_known(values[row]) || !is_known(peak)) continue;
    Evidence evidence(model, series, row);
    if (!evidence.is_enough()) continue;
    rows.push_back(row);
    changes.push_back((peak - evidence.present()) / evidence.unit());
    inputs.push_back(evidence.inputs());
  }
  if (rows.size() < kLeastSamples) return std::nullopt;

  // Rare bursts are what matters, and too few to hold any out. Decay and averaging restrain it instead.
  if (last != nullptr) model.network_ = last->network_;
  model.network_.train(
      {.fill = [&](std::size_t example,
                   std::span<double> input) { std::ranges::copy(inputs[example], input.begin()); },
       .loss = [&](std::size_t example, std::span<const double> output,
                   std::span<double> slope) { return mixture_loss(output, changes[example], slope); }},
      {.examples = spread_over(0, rows.size() - 1, rows.size()),
       .draws = std::min(last != nullptr ? kWarmDraws : kColdDraws, kMostEpochs * rows.size()),
       .seed = mix(0, static_cast<std::uint64_t>(series.time_of(series.rows())))});

  std::vector<double> tails;
  for (const std::size_t example : scatter_over(0, rows.size() - 1, kTailsMeasured)) {
    const PeakForecast forecast = model.forecasts_at(series, rows[example]).value_or(Forecasts()).front();
    tails.push_back(forecast.quantile(0.99) - forecast.quantile(1 - 0.01 * std::numbers::e));
  }
  model.tail_length_ = std::max(0.0, mean_of(tails));
  return model;
}

std::optional<PeakModel::Forecasts> PeakModel::forecasts_at(const Series& series, std::size_t row) const {
  constexpr double kWider = 2.5;
  constexpr double kFurthestCentre = 4;
  constexpr double kWidestScale = 0.25;
  Evidence evidence(*this, series, row);
  if (!evidence.is_enough()) return std::nullopt;
  auto [like_recent, like_present] = evidence.simple_forecasts();
  Forecasts forecasts{
      {{typical_}, {typical_}, {typical_, std::move(like_recent)}, {typical_, std::move(like_present)}}};
  // On inputs unlike any that it learned from, a network may say anything.
  const double reach = std::max(1.0, evidence.highest());
  for (const Curve& curve : curves_of(network_.run(evidence.inputs()))) {
    const double centre =
        std::clamp(evidence.present() + curve.centre * evidence.unit(), 0.0, kFurthestCentre * reach);
    const double scale = std::min(curve.scale * evidence.unit(), kWidestScale * reach);
    forecasts[0].curves.push_back({curve.weight, centre, scale});
    forecasts[1].curves.push_back({curve.weight, centre, std::min(scale * kWider, kWidestScale * reach)});
  }
  return forecasts;
}

std::optional<PeakForecast> PeakModel::predict(const Series& series, const PeakRecord& record) const {
  const std::optional<Forecasts> forecasts = forecasts_at(series, series.rows() - 1);
  if (!forecasts) return std::nullopt;
  PeakForecast blend{.typical = typical_};
  for (std::size_t index = 0; index < record.size(); ++index) {
    for (const Curve& curve : (*forecasts)[index].curves) {
      blend.curves.push_back({curve.weight * record[index], curve.centre, curve.scale});
    }
  }
  return blend;
}

// One step of online expectation-maximisation.
void PeakModel::judge(const Series& series, PeakRecord& record) const {
  constexpr double kPace = 0.1;
  constexpr double kLeastWeight = 0.002;  // So that a forecast can always come back.
  if (series.rows() <= settings_.lead) return;
  const std::size_t row = series.rows() - 1 - settings_.lead;
  const double peak = peak_root(series, row);
  const std::optional<Forecasts> forecasts = forecasts_at(series, row);
  if (!forecasts || !is_known(peak)) return;
  PeakRecord credits{};
  for (std::size_t index = 0; index < record.size(); ++index) {
    credits[index] = record[index] * (*forecasts)[index].density_at_root(peak);
  }
  const double credited = std::accumulate(credits.begin(), credits.end(), 0.0);
  if (!std::isnormal(credited)) return;
  for (std::size_t index = 0; index < record.size(); ++index) {
    record[index] = std::max(kLeastWeight, std::lerp(record[index], credits[index] / credited, kPace));
  }
  const double total = std::accumulate(record.begin(), record.end(), 0.0);
  for (double& weight : record) weight /= total;
}

void PeakModel::save(std::vector<double>& parameters) const {
  parameters.insert(parameters.end(),
                    {typical_, spread_, stride_, tail_length_, static_cast<double>(cycle_ms_)});
  parameters.insert(parameters.end(), strides_.begin(), strides_.end());
  network_.save(parameters);
}

PeakModel PeakModel::restore(ParameterReader& parameters, const PeakSettings& settings) {
  constexpr double kLargest = 1e150;
  PeakModel model(settings);
  for (double* size : {&model.typical_, &model.spread_, &model.stride_})
    *size = parameters.within(1 / kLargest, kLargest);
  model.tail_length_ = parameters.within(0, kLargest);
  model.cycle_ms_ = std::llround(parameters.within(1, kDay));
  while (model.strides_.size() < settings.related.size())
    model.strides_.push_back(parameters.within(0, kLargest));
  model.network_.restore(parameters);
  return model;
}

}  // namespace berth
