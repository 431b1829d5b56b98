// Gaussian-process regression as a model of one metric.
#include <algorithm>
#include <array>

#include "predict/load/calibration.h"
#include "predict/load/each_model.h"
#include "predict/load/gp/gap_filling.h"
#include "predict/load/gp/likelihood_search.h"
#include "predict/load/gp/sizes.h"
#include "predict/load/quantiles.h"
#include "predict/load/spacing.h"

namespace berth {
namespace {

constexpr std::size_t kLeastSamplesToFit = 24;

constexpr Millis kCalibrationSpan = 7 * kDay;
constexpr std::size_t kCalibrationOrigins = 256;
// Each origin whose window has gaps needs a filter of its own, so only one in this many is used.
constexpr std::size_t kGappedOriginsPerUse = 6;

constexpr std::array kKernelFields{
    &Kernel::rbf_deviation,    &Kernel::rbf_hours,     &Kernel::daily_deviation, &Kernel::daily_length,
    &Kernel::weekly_deviation, &Kernel::weekly_length, &Kernel::noise_deviation};

// 1, 2, 4 and so on, then `longest`.
std::vector<std::size_t> doubling_leads(std::size_t longest) {
  std::vector<std::size_t> leads;
  for (std::size_t lead = 1; lead < longest; lead *= 2) leads.push_back(lead);
  leads.push_back(longest);
  return leads;
}

class GpModel : public MetricModel {
 public:
  GpModel(bool sparse, const ForecastSettings& settings)
      : sparse_(sparse), most_samples_(sparse ? kSparseGpSamples : kExactGpSamples), settings_(settings) {}

  void fit(const Samples& samples) override {
    if (samples.size() < kLeastSamplesToFit) return;
    const Samples latest = within_reach(samples);
    const std::size_t wanted = std::clamp(latest.size() / 3, kLeastFitSamples, kMostFitSamples);
    const Window window = window_of(latest, std::min(most_samples_, wanted));
    if (window.values.size() < kLeastSamplesToFit || window.deviation == 0) return;
    for (int left = kernel_ == Kernel() ? kFirstSearches : 1; left > 0; --left) {
      kernel_ = most_likely_kernel(*solver(window.grid, kernel_), window, kernel_, kEvaluationsPerSearch);
    }
    if (settings_.calibrate) calibrate(samples);
  }

  void save(std::vector<double>& parameters) const override {
    for (const auto field : kKernelFields) parameters.push_back(kernel_.*field);
    calibration_.save(parameters);
  }

  void restore(ParameterReader& parameters) override {
    for (const auto field : kKernelFields) {
      kernel_.*field = parameters.number();
      ParameterReader::require(kernel_.*field > 0);
    }
    calibration_.restore(parameters);
  }

 private:
  // A filter, with all that it depends on.
  struct CachedFilter {
    Kernel kernel;
    Grid grid;
    std::vector<std::size_t> leads;
    LinearFilter filter;
  };

  QuantilePaths extend(const Samples& samples, Leads leads, std::span<const double> levels) override {
    const std::vector<double> filled = with_minor_gaps_filled(within_reach(samples));
    const Window window = window_of({.values = filled, .step_ms = samples.step_ms}, most_samples_);
    if (window.deviation == 0) return QuantilePaths(levels.size(), std::vector(leads.size(), window.mean));
    const LinearFilter& filter = filter_for(window.grid, leads);
    const std::vector<double> means = filter.means(window.values);
    QuantilePaths paths(levels.size(), means);
    for (std::size_t level = 0; level < levels.size(); ++level) {
      const double normal_error = normal_quantile(levels[level]);
      for (std::size_t index = 0; index < leads.size(); ++index) {
        const double error = filter.deviations[index] * calibration_.error_at(leads[index], normal_error);
        paths[level][index] = window.mean + window.deviation * (means[index] + error);
      }
    }
    return paths;
  }

  Samples within_reach(const Samples& samples) const {
    return samples.last(window_reach(samples, most_samples_));
  }

  std::unique_ptr<GpSolver> solver(const Grid& grid, const Kernel& kernel) const {
    return sparse_ ? sparse_solver(grid, kernel, kInducingPoints) : exact_solver(grid);
  }

  const LinearFilter& filter_for(const Grid& grid, Leads leads) {
    if (cache_.kernel != kernel_ || cache_.grid != grid || !std::ranges::equal(cache_.leads, leads)) {
      cache_ = {kernel_, grid, {leads.begin(), leads.end()}, build_filter(grid, leads)};
    }
    return cache_.filter;
  }

  LinearFilter build_filter(const Grid& grid, Leads leads) const {
    // The starting kernel is noisy enough for any grid.
    for (const Kernel& kernel : {kernel_, Kernel()}) {
      if (auto filter = solver(grid, kernel)->filter(kernel, leads)) return std::move(*filter);
    }
    fail_invariant("the starting kernel has a Cholesky factor", std::source_location::current());
  }

  // Forecasts the latest rows again, each from the rows before it, and keeps the errors' quantiles.
  void calibrate(const Samples& samples) {
    const std::size_t horizon = steps_in(settings_.horizon_ms, samples.step_ms);
    const std::size_t wanted =
        std::max({steps_in(kCalibrationSpan, samples.step_ms), kCalibrationOrigins, 4 * horizon});
    const std::size_t span = std::min(samples.size() / 2, wanted);
    const std::size_t first = samples.size() - span;
    // One reach for every origin lets them share a filter.
    const std::size_t reach = window_reach(samples.first(first), most_samples_);
    const std::vector<std::size_t> leads = doubling_leads(std::clamp<std::size_t>(span / 2, 1, horizon));

    std::vector<std::vector<double>> errors(leads.size());
    std::size_t gapped = 0;
    for (const std::size_t rows : scatter_over(first, samples.size() - 1, kCalibrationOrigins)) {
      if (!is_known(samples.values[rows - 1])) continue;
      const std::vector<double> filled = with_minor_gaps_filled(samples.first(rows).last(reach));
      if (!std::ranges::all_of(filled, is_known) && gapped++ % kGappedOriginsPerUse != 0) continue;
      add_errors(window_of({.values = filled, .step_ms = samples.step_ms}, most_samples_),
                 samples.values.subspan(rows), leads, errors);
    }
    calibration_ = {};
    for (std::size_t index = 0; index < leads.size(); ++index) {
      calibration_.add_lead(leads[index], std::move(errors[index]));
    }
  }

  void add_errors(const Window& window, std::span<const double> outcomes, Leads leads,
                  std::vector<std::vector<double>>& errors) {
    // A jump after a nearly flat window is any number of deviations, and says nothing of the next.
    constexpr double kWildest = 20;
    if (window.deviation == 0) return;
    const LinearFilter& filter = filter_for(window.grid, leads);
    const std::vector<double> means = filter.means(window.values);
    for (std::size_t index = 0; index < leads.size() && leads[index] <= outcomes.size(); ++index) {
      const double outcome = outcomes[leads[index] - 1];
      if (!is_known(outcome)) continue;
      const double error = (outcome - window.mean) / window.deviation - means[index];
      errors[index].push_back(std::clamp(error / filter.deviations[index], -kWildest, kWildest));
    }
  }

  bool sparse_;
  std::size_t most_samples_;
  ForecastSettings settings_;
  Kernel kernel_;
  Calibration calibration_;
  CachedFilter cache_;
};

}  // namespace

std::unique_ptr<MetricModel> exact_gp_model(const ForecastSettings& settings) {
  return std::make_unique<GpModel>(/*sparse=*/false, settings);
}

std::unique_ptr<MetricModel> sparse_gp_model(const ForecastSettings& settings) {
  return std::make_unique<GpModel>(/*sparse=*/true, settings);
}

}  // namespace berth
