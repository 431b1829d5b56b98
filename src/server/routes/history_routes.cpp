// The series, the forecast and the savings.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/serve/learning/forecast_review.h"
#include "app/serve/learning/savings_meter.h"
#include "app/serve/supervisor.h"
#include "formats/limits.h"
#include "predict/load/backtest.h"
#include "server/routes/parameters.h"
#include "server/routes/reply.h"
#include "server/routes/routes.h"
#include "store/host_series.h"

namespace berth::serve {
namespace {

// More digits would be noise, and most of the reply.
Json figure(std::optional<double> value) {
  constexpr double kScale = 1e4;
  return value ? Json(std::round(*value * kScale) / kScale) : Json();
}

Millis duration_within(const Request& request, const std::string& key, Millis usual, Millis most) {
  const Millis duration = request.duration(key).value_or(usual);
  if (duration < kHour || duration > most)
    throw InputError(key, fmt::format("must be from 1h to {}", duration_text(most)));
  return duration;
}

Millis span_of(const Request& request) { return duration_within(request, "span", kDay, limits::kSpan); }

// One point for each step from the first that is known, so that a chart shows gaps as gaps.
template <typename Value, typename Describe>
Json even_points(const std::map<Millis, Value>& known, Millis step_ms, Millis last,
                 const Describe& describe) {
  Json points = Json::array();
  if (known.empty()) return points;
  for (Millis time = known.begin()->first; time <= last; time += step_ms) {
    const auto found = known.find(time);
    points.push_back(describe(time, found == known.end() ? Value() : found->second));
  }
  return points;
}

Json point_json(Millis time, const Gauges& gauges) {
  static constexpr std::array<const char*, kMeasureCount> kKeys{"cpus_used",
                                                                "cpus_allocated",
                                                                "cpus_on",
                                                                "memory_used_gib",
                                                                "memory_allocated_gib",
                                                                "memory_on_gib",
                                                                "vms",
                                                                "hosts_on",
                                                                "hosts_off",
                                                                "watts"};
  Json point = object_with_room(kMeasureCount + 3);
  point["time"] = time_json(time);
  for (std::size_t index = 0; index < kMeasureCount; ++index)
    point[kKeys.at(index)] = figure(gauges.each.at(index).mean());
  point["cpus_used_peak"] = figure(gauges[Measure::kCpusUsed].peak());
  point["memory_used_gib_peak"] = figure(gauges[Measure::kMemoryUsed].peak());
  return point;
}

// As it is where looks used to be further apart than a step.
bool is_dotted(const std::map<Millis, Gauges>& steps, Millis step_ms) {
  constexpr int kMostLoneSteps = 12;
  return std::ranges::count_if(steps, [&](const auto& step) {
           return !steps.contains(step.first - step_ms) && !steps.contains(step.first + step_ms);
         }) > kMostLoneSteps;
}

Response series(const Supervisor& supervisor, const Request& request) {
  const auto board = named_cluster(supervisor, request);
  const Millis span = span_of(request);
  const Millis now = supervisor.clock().now();
  Millis step_ms = 0;
  std::map<Millis, Gauges> steps;
  for (const SeriesTier& tier : kSeriesTiers) {
    const bool is_coarsest = &tier == &kSeriesTiers.back();
    if (!is_coarsest && (span > tier.keep_ms || tier.step_ms < board->settings().every_ms)) continue;
    step_ms = tier.step_ms;
    steps = supervisor.records().use([&](Database& records) {
      return ClusterSeries(records, board->name()).steps(tier, tier.start_of(now - span), now + 1);
    });
    if (!is_dotted(steps, step_ms)) break;
  }
  return reply({{"cluster", board->name()},
                {"step_s", to_seconds(step_ms)},
                {"points", even_points(steps, step_ms, now, point_json)}});
}

Response host_series(const Supervisor& supervisor, const Request& request) {
  const auto board = named_cluster(supervisor, request);
  const std::string& host = request.path.at("host");
  const Millis now = supervisor.clock().now();
  const Millis from = now - span_of(request) - kHour;
  const auto hours = supervisor.records().use(
      [&](Database& records) { return host_hours(records, board->name(), host, from); });
  // One that has left the cluster still has its past.
  if (hours.empty()) named_host(*latest_view(*board), request);
  const auto describe = [](Millis time, const HostHour& load) {
    return Json{{"time", time_json(time)},
                {"cpu_used_share", figure(load.cpu)},
                {"cpu_used_share_peak", figure(load.cpu_peak)},
                {"memory_used_share", figure(load.memory)}};
  };
  return reply({{"cluster", board->name()},
                {"host", host},
                {"step_s", to_seconds(kHour)},
                {"points", even_points(hours, kHour, now - kHour, describe)}});
}

Json band_json(Millis time, const std::optional<ForecastBand>& band) {
  return {{"time", time_json(time)},
          {"lower", band ? figure(band->lower) : Json()},
          {"median", band ? figure(band->median) : Json()},
          {"upper", band ? figure(band->upper) : Json()}};
}

Json past_json(const PastStep& step) {
  Json point = band_json(step.time, step.forecast);
  point["actual"] = figure(step.actual);
  return point;
}

Json accuracy_json(const ForecastAccuracy& accuracy) {
  return {{"outcomes", accuracy.outcomes},
          {"error", figure(accuracy.error)},
          {"error_share", figure(share_of(accuracy.error, accuracy.load))},
          {"band_held", figure(accuracy.band_held)},
          {"no_change_error", figure(accuracy.no_change_error)}};
}

Json ahead_json(const IssuedForecast& forecast, Millis now) {
  Json points = Json::array();
  for (std::size_t step = 0; step < forecast.steps.size(); ++step) {
    if (forecast.time_of(step + 1) > now)
      points.push_back(band_json(forecast.time_of(step), forecast.steps[step]));
  }
  return points;
}

std::string why_no_forecast(const Gauges& present) {
  if (present[Measure::kVms].mean() && !present[Measure::kCpusUsed].mean())
    return "The cpu use of too many VMs is unknown, so there is no load to forecast.";
  return fmt::format("A forecast needs {} hours of load, up to the last hour.", kLeastLoadToForecast / kHour);
}

Response forecast(const Supervisor& supervisor, const Request& request) {
  const auto board = named_cluster(supervisor, request);
  const Millis now = supervisor.clock().now();
  const Millis from = now - span_of(request);
  const Millis lead = duration_within(request, "lead", kHour, kLongestLead);
  const auto [current, review] = supervisor.records().use([&](Database& records) {
    return std::pair(current_forecast(records, board->name(), now),
                     review_forecasts(records, board->name(), from, now, lead));
  });
  const auto view = board->view();
  const Gauges present = view ? reading_of(*view).totals : Gauges();
  return reply({{"cluster", board->name()},
                {"step_s", to_seconds(IssuedForecast::kTier.step_ms)},
                {"band_share", kBandShare},
                {"issued", current ? time_json(current->issued) : Json()},
                {"model", current ? Json(current->model) : Json()},
                {"note", current ? Json() : Json(why_no_forecast(present))},
                {"cpus_on", figure(present[Measure::kCpusOn].mean())},
                {"ahead", current ? ahead_json(*current, now) : Json::array()},
                {"lead_s", to_seconds(lead)},
                {"past", array_json(review.steps, past_json)},
                {"accuracy", review.accuracy ? accuracy_json(*review.accuracy) : Json()}});
}

Json saving_json(const Saving& saving, std::optional<double> price) {
  return {{"host_hours", figure(saving.host_hours)},
          {"kwh", figure(saving.kwh)},
          {"estimated_kwh", figure(saving.estimated_kwh)},
          {"money", price ? figure(saving.kwh * *price) : Json()},
          {"host_hours_without_curve", figure(saving.host_hours_without_curve)}};
}

Response savings(const Supervisor& supervisor, const Request& request) {
  const auto board = named_cluster(supervisor, request);
  const auto view = board->view();
  const LoopSettings& settings = board->settings();
  Json hosts_off;
  const auto by_day = supervisor.records().use([&](Database& records) {
    if (view) hosts_off = hosts_put_to_sleep(records, board->name(), view->snapshot).size();
    return daily_savings(records, board->name());
  });
  Saving total;
  Json days = Json::array();
  for (const auto& [day, saving] : by_day) {
    total += saving;
    const std::string time = iso_time_text(day);
    days.emplace_back(saving_json(saving, settings.price_per_kwh))["day"] = time.substr(0, time.find('T'));
  }
  return reply({{"cluster", board->name()},
                {"method", kSavingsMethod},
                {"price_per_kwh", or_null(settings.price_per_kwh)},
                {"currency", text_or_null(settings.currency)},
                {"hosts_off", hosts_off},
                {"total", saving_json(total, settings.price_per_kwh)},
                {"days", std::move(days)}});
}

}  // namespace

std::vector<Route> history_routes(const Supervisor& supervisor) {
  using enum Clearance;
  return {route(supervisor, "GET", of_cluster("series"), kViewer, series, {"span"}),
          route(supervisor, "GET", of_cluster("hosts/{host}/series"), kViewer, host_series, {"span"}),
          route(supervisor, "GET", of_cluster("forecast"), kViewer, forecast, {"span", "lead"}),
          route(supervisor, "GET", of_cluster("savings"), kViewer, savings)};
}

}  // namespace berth::serve
