#include "simulate/scale_replay.h"

#include "decide/scale/rule.h"

namespace berth {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

Series rows_before(Series series, std::size_t row) {
  for (std::vector<double>& values : series.metrics) values.resize(row);
  return series;
}

// Every policy takes over from an HPA that has settled on the latest load.
int starting_count(const Series& series, const ScaleSettings& settings, std::size_t row) {
  while (row > 0 && !is_known(need_at(series, settings, row))) --row;
  const double need = std::fmax(0.0, need_at(series, settings, row));
  return std::clamp(whole_replicas(need / settings.reactive_target), settings.min_replicas,
                    settings.max_replicas);
}

void score(const Series& series, const ScaleSettings& settings, std::span<const int> ready, ScaleRun& run) {
  const std::size_t first_row = series.rows() - ready.size();
  std::size_t judged = 0;
  double demand = 0;
  double unserved = 0;
  int direction = 0;
  run.fell_short.resize(ready.size());
  for (std::size_t index = 0; index < ready.size(); ++index) {
    run.replica_hours += run.replicas[index] * to_hours(series.step_ms);
    if (const int move = index == 0 ? 0 : run.replicas[index] - run.replicas[index - 1]; move != 0) {
      ++run.changes;
      run.reversals += move * direction < 0 ? 1 : 0;
      direction = move > 0 ? 1 : -1;
    }
    const double need = need_at(series, settings, first_row + index);
    if (index < lead_rows(settings) || !is_known(need)) continue;
    ++judged;
    run.fell_short[index] = need > ready[index];
    demand += need;
    unserved += std::max(0.0, need - ready[index]);
  }
  run.shortfall = share_of(std::count(run.fell_short.begin(), run.fell_short.end(), true), judged);
  run.unserved = share_of(unserved, demand);
}

}  // namespace

double need_at(const Series& series, const ScaleSettings& settings, std::size_t row) {
  double need = kUnknown;
  for (std::size_t metric = 0; metric < series.metrics.size(); ++metric) {
    const std::optional<double>& capacity = settings.metrics[metric].capacity;
    if (capacity && series.metrics[metric][row] >= 0)
      need = std::fmax(need, series.metrics[metric][row] / *capacity);
  }
  return need;
}

ScaleRun replay_scaling(std::string_view policy, const ScaleSettings& settings, const Series& series,
                        std::size_t first_row) {
  Scaler scaler(policy, settings);
  scaler.remember(rows_before(series, first_row));
  ScaleRun run{.policy = std::string(policy)};
  ServiceObservation seen{.samples = std::vector<MetricSample>(series.metrics.size()),
                          .replicas = starting_count(series, settings, first_row)};
  std::vector<int> starting(lead_rows(settings), seen.replicas);  // The latest decisions, as a ring.
  std::vector<int> ready;
  for (std::size_t row = first_row; row < series.rows(); ++row) {
    if (const std::optional<TrainingJob> job = scaler.training_job()) scaler.adopt(train_scale_model(*job));
    seen.time = series.time_of(row);
    seen.ready = ready.emplace_back(std::ranges::min(starting));
    for (std::size_t metric = 0; metric < series.metrics.size(); ++metric) {
      const double value = series.metrics[metric][row];
      seen.samples[metric] = {value, is_known(value) ? SampleState::kFresh : SampleState::kMissing};
    }
    ScaleDecision decision = scaler.decide(seen);
    starting[row % starting.size()] = seen.replicas = run.replicas.emplace_back(decision.replicas);
    run.forecasts.push_back(decision.forecast.value_or(kUnknown));
    run.reactive_rows += decision.mode == ScaleMode::kReactive ? 1 : 0;
    run.holding_rows += decision.mode == ScaleMode::kHolding ? 1 : 0;
    run.last_reason = std::move(decision.reason);
  }
  score(series, settings, ready, run);
  return run;
}

}  // namespace berth
