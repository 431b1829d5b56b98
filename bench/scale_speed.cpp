// Measures training, deciding and memory on a synthetic service, and prints JSON for bench/scale.py.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "base/error.h"
#include "base/random.h"
#include "decide/scale/scaler.h"

namespace berth {
namespace {

constexpr std::size_t kHistoryRows = 14 * kDay / kMinute;
constexpr std::size_t kDayRows = kDay / kMinute;

double cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + ratio(now.tv_nsec, 1e9);
}

// A daily wave, give or take 5%.
double sample_at(std::size_t metric, std::size_t row) {
  const double wave = 100 + 60 * std::sin(angle_of(static_cast<Millis>(row + 20 * metric) * kMinute, kDay));
  return wave * (0.95 + 0.1 * Random(metric, "noise").for_item(row).uniform());
}

ScaleDecision decide_row(Scaler& scaler, ServiceObservation& seen, std::size_t row) {
  seen.time = static_cast<Millis>(row) * kMinute;
  for (std::size_t metric = 0; metric < seen.samples.size(); ++metric) {
    seen.samples[metric] = {sample_at(metric, row), SampleState::kFresh};
  }
  ScaleDecision decision = scaler.decide(seen);
  seen.ready = seen.replicas = decision.replicas;
  return decision;
}

double time_training(Scaler& scaler) {
  const double began = cpu_seconds();
  if (const auto job = scaler.training_job()) scaler.adopt(train_scale_model(*job));
  return cpu_seconds() - began;
}

void measure(const std::string& policy, std::size_t metrics, std::size_t services) {
  ScaleSettings settings;
  Series history{.step_ms = kMinute, .metrics = std::vector<std::vector<double>>(metrics)};
  for (std::size_t metric = 0; metric < metrics; ++metric) {
    // A capacity for every metric is the most work.
    settings.metrics.push_back({.name = std::to_string(metric), .capacity = 4});
    for (std::size_t row = 0; row < kHistoryRows; ++row)
      history.metrics[metric].push_back(sample_at(metric, row));
  }
  Scaler scaler(policy, settings);
  scaler.remember(history);
  const double first_training = time_training(scaler);
  const SavedScaler saved = scaler.save();

  ServiceObservation seen{.samples = std::vector<MetricSample>(metrics), .replicas = 30, .ready = 30};
  std::vector<double> decisions;
  for (std::size_t row = kHistoryRows; row < kHistoryRows + kDayRows; ++row) {
    const double began = cpu_seconds();
    const ScaleMode mode = decide_row(scaler, seen, row).mode;
    decisions.push_back(cpu_seconds() - began);
    ensure(mode == ScaleMode::kPredictive, "the timed decisions use the model");
  }
  std::ranges::sort(decisions);
  const double retraining = time_training(scaler);

  // Each has its own history and its own copy of the model.
  std::vector<Scaler> others;
  while (others.size() + 1 < services) {
    Scaler& other = others.emplace_back(policy, settings);
    other.remember(history);
    other.restore(saved);
    decide_row(other, seen, kHistoryRows);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(R"({{"training_s": {}, "retraining_s": {}, "median_s": {}, "slowest_s": {}, "peak_mib": {}}})",
             first_training, retraining, decisions[decisions.size() / 2], decisions.back(),
             usage.ru_maxrss / 1024);
}

}  // namespace
}  // namespace berth

int main(int count, char** words) {
  try {
    if (count != 4) throw berth::InputError("usage: scale_speed POLICY METRICS SERVICES");
    berth::measure(words[1], std::stoul(words[2]), std::stoul(words[3]));
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
