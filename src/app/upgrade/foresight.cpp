#include "app/upgrade/foresight.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>

#include "app/export/parts.h"
#include "app/export/stints.h"
#include "predict/lifetime/learned_predictor.h"
#include "predict/lifetime/learning.h"
#include "predict/load/forecaster.h"

namespace berth {
namespace {

constexpr Millis kLifetimesPast = 90 * kDay;
constexpr Millis kLoadPast = 14 * kDay;
constexpr Millis kLeastLoadPast = 2 * kDay;  // A daily pattern has to have come round twice.
constexpr Millis kLoadAhead = 14 * kDay;
constexpr std::size_t kMostVmsWithLoad = 20'000;
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

// `series` is in multiples of the snapshot's load.
LoadOutlook forecast_factors(const Series& series, Millis now, std::vector<std::string>& warnings) {
  const auto known =
      std::ranges::count_if(series.metrics.front(), [](double load) { return !std::isnan(load); });
  const Millis age = now - series.time_of(series.rows());
  if (known * series.step_ms < kLeastLoadPast || std::abs(age) > kLoadAhead) {
    warnings.push_back(fmt::format("there is under {} of recent load history, so troughs are not sought",
                                   duration_text(kLeastLoadPast)));
    return {};
  }
  const auto forecaster = make_forecaster(kDefaultForecaster, {.horizon_ms = kDay});
  forecaster->fit(series);
  const auto steps = static_cast<std::size_t>((std::max<Millis>(age, 0) + kLoadAhead) / series.step_ms);
  const std::optional<Forecast> forecast = forecaster->predict(series, steps, std::array{0.5});
  if (!forecast) return {};
  return {.begin = forecast->first_time,
          .step_ms = forecast->step_ms,
          .factors = forecast->values.front().front()};
}

// The load of the VMs that have a sample, over what the same VMs use in the snapshot.
Series relative_load(const Snapshot& snapshot, const LoadByVm& samples, Millis now) {
  Series series{.begin = now - kLoadPast, .step_ms = std::max(kHour, sample_step(samples).value_or(0))};
  const auto rows = static_cast<std::size_t>(kLoadPast / series.step_ms);
  std::vector<double> then(rows);
  std::vector<double> present(rows);
  double all_present = 0;
  for (const SnapshotVm& vm : snapshot.vms) {
    const auto found = samples.find(vm.spec.name);
    if (!vm.cpu_used || found == samples.end()) continue;
    const double used = to_cpus(*vm.cpu_used);
    all_present += used;
    for (const LoadSample& sample : found->second) {
      const auto row = static_cast<std::size_t>((sample.time - 1 - series.begin) / series.step_ms);
      if (!sample.use.cpu || row >= rows) continue;
      then[row] += to_cpus(*sample.use.cpu);
      present[row] += used;
    }
  }
  std::ranges::transform(then, present, then.begin(), [all_present](double load, double now_load) {
    return now_load > all_present / 2 ? load / now_load : kUnknown;
  });
  series.metrics = {std::move(then)};
  return series;
}

}  // namespace

std::map<std::string, SurvivalCurve> foresee_lifetimes(const LiveCluster& live, const Snapshot& snapshot,
                                                       Millis now, std::vector<std::string>& warnings) {
  Sightings sightings = read_sightings(*live.records, live.name);
  if (sightings.watches.empty()) return {};
  bridge_lapses(sightings);
  Deletions deletions;
  try {
    if (live.cluster.lifetimes) deletions = live.cluster.lifetimes->deletions(now - kLifetimesPast);
  } catch (const RemoteError& error) {
    warnings.push_back(
        fmt::format("deleted VMs cannot be listed, so no VM is expected to end: {}", error.what()));
    return {};
  }
  std::vector<Stint> stints = join_stints(snapshot, sightings, deletions);
  const auto first_seen = [&](const Stint& stint) {
    return stint.life.begin == -kNever ? sightings.watches.front().first : stint.life.begin;
  };
  std::ranges::stable_sort(stints, {}, first_seen);

  History history(1, 0);
  std::map<std::string, Category> tenants;
  std::map<std::string, VmId> running;
  for (const Stint& stint : stints) {
    Trait tenant;
    if (!stint.tenant.empty())
      tenant.category = tenants.try_emplace(stint.tenant, tenants.size()).first->second;
    const VmId vm = history.add_request({.first_seen = first_seen(stint),
                                         .end = stint.life.finish,
                                         .size = stint.spec.size,
                                         .age_known = stint.life.begin != -kNever,
                                         .ran = true},
                                        std::span(&tenant, 1));
    if (stint.life.finish == kNever) running[stint.spec.name] = vm;
  }
  LearnedPredictor predictor(history, true);
  predictor.adopt(std::make_shared<LifetimeModel>(learn_lifetimes(history, {.until = now})));
  std::map<std::string, SurvivalCurve> curves;
  for (const auto& [name, vm] : running) curves.emplace(name, predictor.predict(vm, now));
  return curves;
}

LoadOutlook foresee_load(const Series& series, Millis now, std::vector<std::string>& warnings) {
  const std::vector<double>& loads = series.metrics.front();
  const auto latest = std::ranges::find_if(loads | std::views::reverse, [](double load) { return load > 0; });
  const double present = latest.base() == loads.begin() ? kUnknown : *latest;
  // Means of about an hour, which is as fine as a window needs.
  const auto rows = static_cast<std::size_t>(std::max<Millis>(kHour / series.step_ms, 1));
  Series relative{.begin = series.time_of(loads.size() % rows),
                  .step_ms = static_cast<Millis>(rows) * series.step_ms,
                  .metrics = {{}}};
  for (std::size_t first = loads.size() % rows; first < loads.size(); first += rows) {
    double sum = 0;
    std::size_t known = 0;
    for (const double load : std::span(loads).subspan(first, rows)) {
      sum += std::isnan(load) ? 0 : load;
      known += std::isnan(load) ? 0 : 1;
    }
    relative.metrics.front().push_back(share_of(sum / present, known).value_or(kUnknown));
  }
  return forecast_factors(relative, now, warnings);
}

LoadOutlook foresee_load(const LiveCluster& live, const Snapshot& snapshot, Millis now,
                         std::vector<std::string>& warnings) {
  if (!live.cluster.load_history) return {};
  if (snapshot.vms.size() > kMostVmsWithLoad) {
    warnings.push_back(fmt::format(
        "the load history of more than {} VMs is not read; give the total with --load", kMostVmsWithLoad));
    return {};
  }
  try {
    const LoadByVm samples = live.cluster.load_history->load(snapshot, now - kLoadPast, now, kHour);
    return forecast_factors(relative_load(snapshot, samples, now), now, warnings);
  } catch (const RemoteError& error) {
    warnings.push_back(
        fmt::format("the load history cannot be read, so troughs are not sought: {}", error.what()));
    return {};
  }
}

}  // namespace berth
