#include "app/serve/learning/forecast_issuer.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/serve/learning/forecast_review.h"
#include "app/serve/learning/load_forecaster.h"
#include "base/phrases.h"
#include "formats/values.h"
#include "predict/load/backtest.h"
#include "predict/load/samples.h"

namespace berth::serve {
namespace {

// A forecast is acted on only if those of the last days were seldom exceeded.
constexpr Millis kRecordSpan = 3 * kDay;
constexpr std::size_t kLeastOutcomes = 24;
constexpr double kLeastTopHeld = 0.85;

bool has_good_record(Database& records, const std::string& cluster, Millis now) {
  const auto accuracy = review_forecasts(records, cluster, now - kRecordSpan, now, kHour).accuracy;
  return accuracy && accuracy->outcomes >= kLeastOutcomes && accuracy->top_held >= kLeastTopHeld;
}

}  // namespace

void ForecastIssuer::issue_if_due(Database& records, const std::string& cluster, Millis now) {
  const Millis step = IssuedForecast::kTier.start_of(now);
  if (step == tried_) return;
  const ModelShelf shelf(records, cluster);
  const std::optional<StoredModel> model = shelf.in_use(ModelKind::kForecast);
  const std::int64_t id = model ? model->id : 0;
  const bool changed = !forecaster_ || id != model_;
  if (changed) {
    forecaster_ = stored_forecaster(shelf, model);
    model_ = id;
    model_name_ =
        model ? fmt::format("{} ({})", model->summary, model->label()) : std::string(kBuiltInForecaster);
  }
  if (changed || !current_ || current_->begin / kForecastEvery != now / kForecastEvery) {
    issue(records, cluster, now);
    current_ = current_forecast(records, cluster, now);
  }
  tried_ = step;
}

void ForecastIssuer::issue(Database& records, const std::string& cluster, Millis now) {
  const Series series = recent_peaks(records, cluster, now);
  const Samples known = Samples{series.metrics.front(), series.begin, series.step_ms}.trimmed();
  if (known_span(series) < kLeastLoadToForecast ||
      series.time_of(series.rows()) - known.end() >= kForecastEvery)
    return;
  IssuedForecast forecast{.begin = series.time_of(series.rows()),
                          .issued = now,
                          .model = model_name_,
                          .last_load = known.aged(0),
                          .reliable = has_good_record(records, cluster, now)};
  for (const LoadPoint& point :
       forecast_load(*forecaster_, series, steps_in(kForecastReach, series.step_ms), kBandShare))
    forecast.steps.push_back({point.lower, point.median, point.upper});
  store_forecast(records, cluster, forecast);
}

std::optional<Alert> ForecastIssuer::overload_alert(const ClusterView& view,
                                                    const LoopSettings& settings) const {
  if (!current_ || !current_->reliable) return std::nullopt;
  const auto ahead =
      std::span(current_->steps)
          .subspan(std::min<std::size_t>((view.time() - current_->begin) / IssuedForecast::kTier.step_ms,
                                         current_->steps.size()));
  if (ahead.empty()) return std::nullopt;
  const auto peak = std::ranges::max_element(ahead, {}, &ForecastBand::median);
  double on = 0;
  double asleep = 0;
  for (const SnapshotHost& host : view.snapshot.hosts) {
    const double cpus = view.settings.hot_cpu * to_cpus(host.spec.size.cpus);
    if (host.state == HostState::kOn || host.state == HostState::kBooting) on += cpus;
    if (host.state == HostState::kOff) asleep += cpus;
  }
  if (peak->median <= on) return std::nullopt;

  const bool sleepers_suffice = peak->median <= on + asleep;
  const bool wakes_them = view.can_switch_power && settings.of(Capability::kPower) == Autonomy::kAuto;
  return Alert{
      .kind = "forecast_overload",
      .severity = sleepers_suffice && wakes_them ? Alert::Severity::kInfo : Alert::Severity::kWarning,
      .text = fmt::format(
          "the load is forecast to reach {} cpus at {}, and the hosts that are on run hot "
          "above {}{}",
          number_text(peak->median, 1), iso_time_text(current_->time_of(&*peak - current_->steps.data())),
          number_text(on, 1), sleepers_suffice ? "; those that are off would make room" : "")};
}

}  // namespace berth::serve
