// Forecasts with whichever model has done best on rows that it had not been fitted to.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "predict/load/each_model.h"
#include "predict/load/quantiles.h"
#include "predict/load/spacing.h"

namespace berth {
namespace {

// The simpler model comes first, and wins a tie.
constexpr std::array<std::string_view, 3> kNames{"persistence", "seasonal-naive", "sparse-gp"};
constexpr std::size_t kGp = 2;

constexpr std::size_t kOriginsPerReview = 48;
constexpr std::size_t kLeadsPerOrigin = 12;
constexpr std::size_t kLeastRows = 12;
constexpr Millis kFirstReviewSpan = 2 * kDay;
constexpr Millis kRecordHalfLife = 4 * kDay;

using Losses = std::array<double, kNames.size()>;

class AutoModel : public MetricModel {
 public:
  explicit AutoModel(const ForecastSettings& settings)
      : horizon_ms_(settings.horizon_ms),
        models_{persistence_model(settings), seasonal_naive_model(settings), sparse_gp_model(settings)} {}

  void fit(const Samples& samples) override {
    if (samples.size() < kLeastRows) return;
    if (fitted_until_ > samples.begin && fitted_until_ <= samples.end()) {
      review(samples, static_cast<std::size_t>((samples.end() - fitted_until_) / samples.step_ms));
    } else {
      // No fit divides these rows into seen and unseen, so the latest are held back from one.
      const std::size_t wanted =
          std::max(steps_in(std::max(kFirstReviewSpan, 2 * horizon_ms_), samples.step_ms), kOriginsPerReview);
      const std::size_t unseen = std::min(samples.size() / 3, wanted);
      models_[kGp]->fit(samples.first(samples.size() - unseen).trimmed());
      review(samples, unseen);
    }
    models_[kGp]->fit(samples);
    fitted_until_ = samples.end();
  }

  void save(std::vector<double>& parameters) const override {
    parameters.push_back(fitted_until_ == kNever ? 0 : 1);
    parameters.push_back(fitted_until_ == kNever ? 0 : static_cast<double>(fitted_until_));
    parameters.push_back(static_cast<double>(forecasts_));
    parameters.insert(parameters.end(), record_.begin(), record_.end());
    models_[kGp]->save(parameters);
  }

  void restore(ParameterReader& parameters) override {
    const bool fitted = parameters.count() != 0;
    const double until = parameters.number();
    ParameterReader::require(std::abs(until) < static_cast<double>(kNever));
    fitted_until_ = fitted ? static_cast<Millis>(until) : kNever;
    forecasts_ = parameters.count();
    for (double& loss : record_) loss = parameters.number();
    models_[kGp]->restore(parameters);
  }

  std::optional<ModelChoice> choice() const override {
    return ModelChoice{.model = std::string(kNames[best_of(kNames.size())]), .reason = reason()};
  }

 private:
  QuantilePaths extend(const Samples& samples, Leads leads, std::span<const double> levels) override {
    return models_[best_of(kNames.size())]->predict(samples, leads, levels).value_or(QuantilePaths());
  }

  std::size_t best_of(std::size_t count) const {
    return static_cast<std::size_t>(std::min_element(record_.begin(), record_.begin() + count) -
                                    record_.begin());
  }

  std::string reason() const {
    if (forecasts_ == 0) return "there are too few samples to compare the models";
    const std::size_t naive = best_of(kGp);
    const std::string basis = fmt::format("over {} of unseen rows", count_text(forecasts_, "forecast"));
    if (record_[naive] == 0) return "it made no error " + basis;
    const double change = 100 * (record_[kGp] / record_[naive] - 1);
    if (record_[kGp] < record_[naive]) {
      return fmt::format("its pinball loss was {:.1f}% below that of {}, the better naive model, {}", -change,
                         kNames[naive], basis);
    }
    return fmt::format("{} did no better, with a pinball loss {:.1f}% higher {}", kNames[kGp], change, basis);
  }

  // Scores each model, as last fitted, on the latest `unseen` rows.
  void review(const Samples& samples, std::size_t unseen) {
    const auto leads = spread_over(1, steps_in(horizon_ms_, samples.step_ms), kLeadsPerOrigin);
    // A long horizon reaches the unseen rows from seen ones.
    const std::size_t first = samples.size() - std::min(unseen + leads.front() - 1, samples.size() - 1);
    if (unseen == 0 || leads.front() >= samples.size()) return;
    Losses losses{};
    for (const std::size_t rows : scatter_over(first, samples.size() - leads.front(), kOriginsPerReview)) {
      forecasts_ += add_losses(samples, rows, leads, losses) ? 1 : 0;
    }
    const double span_ms = static_cast<double>(unseen) * static_cast<double>(samples.step_ms);
    const double kept = std::exp2(-ratio(span_ms, std::max(kRecordHalfLife, 48 * samples.step_ms)));
    // Shares of the total, because the next series may be of another size.
    const double total = std::accumulate(losses.begin(), losses.end(), 0.0);
    if (total == 0 || !std::isfinite(total)) return;
    for (std::size_t model = 0; model < record_.size(); ++model) {
      record_[model] = std::lerp(losses[model] / total, record_[model], kept);
    }
  }

  // Forecasts from the first `rows`. Returns whether any outcome is known.
  bool add_losses(const Samples& samples, std::size_t rows, Leads leads, Losses& losses) {
    bool scored = false;
    for (std::size_t model = 0; model < models_.size(); ++model) {
      const auto paths = models_[model]->predict(samples.first(rows), leads, kScoredLevels);
      for (std::size_t index = 0; paths && index < leads.size(); ++index) {
        const std::size_t row = rows - 1 + leads[index];
        if (row >= samples.size() || !is_known(samples.values[row])) continue;
        scored = true;
        for (std::size_t level = 0; level < kScoredLevels.size(); ++level) {
          losses[model] += pinball_loss(kScoredLevels[level], (*paths)[level][index], samples.values[row]);
        }
      }
    }
    return scored;
  }

  Millis horizon_ms_;
  std::array<std::unique_ptr<MetricModel>, kNames.size()> models_;
  Millis fitted_until_ = kNever;
  Losses record_{};  // Older reviews fade.
  std::size_t forecasts_ = 0;
};

}  // namespace

std::unique_ptr<MetricModel> auto_model(const ForecastSettings& settings) {
  return std::make_unique<AutoModel>(settings);
}

}  // namespace berth
