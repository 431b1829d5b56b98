#include "decide/alerts/host_forecasts.h"

#include <algorithm>
#include <array>
#include <utility>

#include "decide/power/hosts.h"

namespace berth {
namespace {

constexpr Millis kLasting = 30 * kMinute;
constexpr Millis kHorizon = kHour;
constexpr Millis kForecastEvery = 15 * kMinute;

}  // namespace

double lasting_level(std::span<const double> forecast, Millis step_ms) {
  const std::size_t window = std::clamp<std::size_t>(kLasting / step_ms, 1, forecast.size());
  double level = 0;
  for (std::size_t first = 0; first + window <= forecast.size(); ++first)
    level = std::max(level, std::ranges::min(forecast.subspan(first, window)));
  return level;
}

HostForecasts::HostForecasts(const Fleet& fleet, std::string model)
    : fleet_(fleet),
      model_(std::move(model)),
      use_(fleet, kGridRows),
      forecasters_(fleet.host_count()),
      fit_at_(fleet.host_count(), -kNever) {}

void HostForecasts::add_samples(std::span<const VmId> vms, Millis now) {
  for (std::size_t rows = grid_.advance(now); rows > 0; --rows) {
    for (const VmId vm : vms) use_.add(vm);
  }
}

double HostForecasts::vm_load(VmId vm) const { return use_.mean(vm, kLasting / kGridStep); }

double HostForecasts::host_load(HostId host) const {
  double load = 0;
  for_each_staying(fleet_, host, [&](VmId vm) { load += coming_load(vm); });
  return load;
}

// A VM counts at its mean for the time before its first sample, lest its arrival look like a trend.
Series HostForecasts::past_of(HostId host) const {
  std::size_t rows = 0;
  for_each_staying(fleet_, host, [&](VmId vm) { rows = std::max(rows, use_.of(vm).size()); });
  std::vector<double> load(rows);
  for_each_staying(fleet_, host, [&](VmId vm) {
    const std::span<const float> samples = use_.of(vm);
    const std::size_t first = rows - samples.size();
    const double mean = first > 0 ? use_.mean(vm, kGridRows) : 0;
    for (std::size_t row = 0; row < first; ++row) load[row] += mean;
    for (std::size_t row = first; row < rows; ++row) load[row] += samples[row - first];
  });
  return {.begin = grid_.begin(rows), .step_ms = kGridStep, .metrics = {std::move(load)}};
}

void HostForecasts::forecast(HostId host, Millis now) {
  const Series past = past_of(host);
  if (past.rows() == 0) return;
  if (!forecasters_[host]) forecasters_[host] = make_forecaster(model_, {.horizon_ms = kHorizon});
  fit_at_[host] = fit_when_due(*forecasters_[host], past, fit_at_[host], now);
  const auto forecast = forecasters_[host]->predict(past, kHorizon / kGridStep, std::array{0.5});
  double recent = 0;
  for_each_staying(fleet_, host, [&](VmId vm) { recent += vm_load(vm); });
  if (!forecast || recent <= 0) return;
  const double growth = lasting_level(forecast->values.front().front(), kGridStep) / recent;
  for_each_staying(fleet_, host, [&](VmId vm) { growth_[vm] = growth; });
}

void HostForecasts::refresh(Millis now) {
  if (now < forecast_at_ || !fleet_.use().knows_any_cpu()) return;
  forecast_at_ = now + kForecastEvery;
  for (const HostId host : fleet_.hosts()) forecast(host, now);
}

void HostForecasts::exchange_state(StateArchive& archive) {
  grid_.exchange_state(archive);
  use_.exchange_state(archive);
  archive.list("fit_at", fit_at_);
  archive.list("growth", growth_);
  archive.field("forecast_at", forecast_at_);
  IdVector<HostId, std::vector<double>> parameters;
  for (const auto& forecaster : forecasters_)
    parameters.add(forecaster ? forecaster->parameters() : std::vector<double>());
  archive.lists("forecasters", parameters);
  for (const HostId host : fleet_.hosts()) {
    if (forecasters_[host] || parameters.at(host.index()).empty()) continue;
    forecasters_[host] = make_forecaster(model_, {.horizon_ms = kHorizon});
    forecasters_[host]->restore(parameters[host]);
  }
}

}  // namespace berth
