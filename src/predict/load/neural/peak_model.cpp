#include "predict/load/neural/peak_model.h"

#include <numeric>

#include "base/random.h"
#include "predict/load/quantiles.h"
#include "predict/load/spacing.h"

namespace berth {
namespace {

using Curve = PeakForecast::Curve;

constexpr std::size_t kHiddenUnits = 16;

}  // namespace

PeakModel::PeakModel(PeakSettings settings)
    : settings_(std::move(settings)),
      network_(PeakEvidence::input_count(settings_),
               {{.kind = LayerKind::kReluBesideInput, .units = kHiddenUnits}, {.units = kMixtureOutputs}}) {}

// NaN if none of the lead's rows after `row` has a sample.
double PeakModel::peak_root(const Series& series, std::size_t row) const {
  double peak = std::numeric_limits<double>::quiet_NaN();
  for (const double value : std::span(series.metrics[settings_.metric]).subspan(row + 1, settings_.lead)) {
    peak = std::fmax(peak, value);
  }
  return scales_.root_of(peak);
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
  model.scales_ = measure_scales(series, settings);

  std::vector<std::size_t> rows;
  std::vector<std::vector<double>> inputs;
  std::vector<double> changes;
  for (const std::size_t row : scatter_over(0, values.size() - settings.lead - 1, kMostExamples)) {
    const double peak = model.peak_root(series, row);
    if (!is_known(values[row]) || !is_known(peak)) continue;
    PeakEvidence evidence(settings, model.scales_, series, row);
    if (!evidence.is_enough()) continue;
    rows.push_back(row);
    changes.push_back((peak - evidence.present()) / evidence.unit());
    inputs.push_back(evidence.inputs());
  }
  if (rows.size() < kLeastPeakSamples) return std::nullopt;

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
  model.tail_length_ = std::max(0.0, sample_mean(tails));
  return model;
}

std::optional<PeakModel::Forecasts> PeakModel::forecasts_at(const Series& series, std::size_t row) const {
  constexpr double kWider = 2.5;
  constexpr double kFurthestCentre = 4;
  constexpr double kWidestScale = 0.25;
  PeakEvidence evidence(settings_, scales_, series, row);
  if (!evidence.is_enough()) return std::nullopt;
  auto [like_recent, like_present] = evidence.simple_forecasts();
  Forecasts forecasts{{{scales_.typical},
                       {scales_.typical},
                       {scales_.typical, std::move(like_recent)},
                       {scales_.typical, std::move(like_present)}}};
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
  PeakForecast blend{.typical = scales_.typical};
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
  parameters.insert(parameters.end(), {scales_.typical, scales_.spread, scales_.stride, tail_length_,
                                       static_cast<double>(scales_.cycle_ms)});
  parameters.insert(parameters.end(), scales_.strides.begin(), scales_.strides.end());
  network_.save(parameters);
}

PeakModel PeakModel::restore(ParameterReader& parameters, const PeakSettings& settings) {
  constexpr double kLargest = 1e150;
  PeakModel model(settings);
  for (double* size : {&model.scales_.typical, &model.scales_.spread, &model.scales_.stride})
    *size = parameters.within(1 / kLargest, kLargest);
  model.tail_length_ = parameters.within(0, kLargest);
  model.scales_.cycle_ms = std::llround(parameters.within(1, kDay));
  while (model.scales_.strides.size() < settings.related.size())
    model.scales_.strides.push_back(parameters.within(0, kLargest));
  model.network_.restore(parameters);
  return model;
}

}  // namespace berth
