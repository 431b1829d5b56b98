#include "app/scale/service_loop.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/remote_error.h"
#include "decide/scale/demand.h"

namespace berth {
namespace {

// Load is never spread quite evenly, so some replicas reach their limit before the mean does.
constexpr double kSaturatedShare = 0.9;
// A workload's version also changes whenever one of its pods does.
constexpr int kMostWrites = 4;
constexpr Millis kRehearsal = 2 * kHour;

void note_failure(ServiceReport& report, const std::string& problem) {
  report.problems.push_back(problem);
  report.remote_failed = true;
}

MetricSample judge(const MetricReading& reading, const ScaleMetric& metric, Millis stale_after_ms,
                   ServiceReport& report) {
  const auto flawed = [&](SampleState state, const std::string& flaw) {
    report.problems.push_back(metric.name + ' ' + flaw);
    return MetricSample{reading.value.value_or(0), state};
  };
  if (!reading.value) return flawed(SampleState::kMissing, "has no value: its query gives nothing, or NaN");
  if (*reading.value < 0 && metric.capacity) return flawed(SampleState::kMissing, "is negative");
  if (!reading.sampled) {
    return flawed(
        SampleState::kStale,
        "counts as stale, since its first series has no recent sample; if that is usual, set time_query");
  }
  if (report.time - *reading.sampled > stale_after_ms) {
    return flawed(SampleState::kStale,
                  fmt::format("is stale: its newest sample is over {} old", duration_text(stale_after_ms)));
  }
  if (*reading.sampled - report.time > stale_after_ms)
    return flawed(SampleState::kStale, "counts as stale, since its time_query gives a time in the future");
  if (reading.unscraped && metric.capacity) {
    return flawed(SampleState::kPartial,
                  fmt::format("may be too low, since Prometheus cannot scrape {}", *reading.unscraped));
  }
  return {*reading.value, SampleState::kFresh};
}

std::vector<std::string> queries_of(const ScaledService& service) {
  std::vector<std::string> queries;
  for (const MetricSource& source : service.sources) queries.push_back(source.query);
  return queries;
}

bool has_sample(const ServiceObservation& seen, SampleState state) {
  return std::ranges::count(seen.samples, state, &MetricSample::state) > 0;
}

// Where there is no real count to start from.
int count_for(const ScaleSettings& settings, const std::vector<MetricSample>& samples) {
  double count = settings.min_replicas;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (const auto capacity = settings.metrics[index].capacity)
      count = std::max(count, std::ceil(samples[index].value / *capacity / settings.reactive_target));
  }
  return static_cast<int>(std::min<double>(count, settings.max_replicas));
}

}  // namespace

ServiceLoop::ServiceLoop(ScaledService service, bool is_trial)
    : service_(std::move(service)), is_trial_(is_trial), scaler_(service_.policy, service_.settings) {}

SavedScaler ServiceLoop::save() const {
  SavedScaler saved = scaler_.save();
  saved.queries = queries_of(service_);
  return saved;
}

// Another query may be in another unit, in which the model's forecasts would be nonsense.
void ServiceLoop::restore(const SavedScaler& saved) {
  if (saved.queries != queries_of(service_)) throw InputError("saved model", "it is for other queries");
  scaler_.restore(saved);
}

void ServiceLoop::rehearse(const Series& past) {
  const ScaleSettings& settings = service_.settings;
  const auto wanted = static_cast<std::size_t>((kRehearsal + settings.stabilization_ms) / settings.step_ms);
  Series earlier = past;
  for (std::vector<double>& values : earlier.metrics)
    values.resize(past.rows() - std::min(wanted, past.rows()));
  scaler_.remember(earlier);
  if (const auto job = scaler_.training_job()) scaler_.adopt(train_scale_model(*job));
  for (std::size_t row = earlier.rows(); row < past.rows(); ++row) {
    ServiceObservation seen{.time = past.time_of(row)};
    for (std::size_t metric = 0; metric < past.metrics.size(); ++metric) {
      const double value = usable_sample(past.metrics[metric][row], settings.metrics[metric]);
      seen.samples.push_back(is_known(value) ? MetricSample{value, SampleState::kFresh} : MetricSample());
    }
    decide_alone(seen);
  }
}

std::vector<MetricSample> ServiceLoop::observe(ServiceMetrics& metrics, ServiceReport& report) const {
  std::vector<MetricSample> samples(service_.sources.size());
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const ScaleMetric& metric = service_.settings.metrics[index];
    try {
      samples[index] =
          judge(metrics.read(service_.sources[index], report.time), metric, service_.stale_after_ms, report);
    } catch (const RemoteError& error) {
      note_failure(report, fmt::format("{} cannot be read: {}", metric.name, error.what()));
    }
  }
  if (samples.front().is_current()) report.load = samples.front().value;
  return samples;
}

bool ServiceLoop::is_blind(const ServiceObservation& seen) const {
  for (std::size_t index = 0; index < seen.samples.size(); ++index) {
    if (service_.settings.metrics[index].capacity && !seen.samples[index].is_current()) return true;
  }
  // What pods report of themselves sinks to nothing in an outage.
  return seen.ready == 0;
}

bool ServiceLoop::may_miss_load(const ServiceObservation& seen) const {
  return is_blind(seen) || has_sample(seen, SampleState::kPartial);
}

// Where another sets the count, each decision builds on Berth's last one. Building on the real count
// would repeat that other's choices, and stall wherever an HPA's tolerance swallows a small change.
void ServiceLoop::follow_own_course(ServiceObservation& seen, bool unsure) {
  if (course_.empty() || (unsure && course_.back().second < seen.replicas))
    course_ = {{seen.time, seen.replicas}};
  while (course_.size() > 1 && course_[1].first + service_.settings.startup_ms <= seen.time)
    course_.pop_front();
  seen.replicas = course_.back().second;
  // It is the real replicas that are full. Relieving imagined ones would raise the count without end.
  if (seen.ready == 0 || has_sample(seen, SampleState::kSaturated)) return;
  seen.ready = std::ranges::min(course_, {}, &std::pair<Millis, int>::second).second;
}

void ServiceLoop::check_writer(const WorkloadState& state) {
  if (!last_write_) return;
  const Write write = *last_write_;
  if (state.replicas == write.to && state.uid == write.uid) {
    last_write_->certain = true;
  } else if (state.uid != write.uid || state.replicas == 0) {
    last_write_.reset();
  } else if (write.certain || state.replicas != write.from) {
    stopped_ = fmt::format(
        "another writer changed the count from {} to {}, so Berth has stopped writing; take replicas out of "
        "any manifest that is applied, then restart Berth",
        write.to, state.replicas);
    last_write_.reset();
  }
}

// An autoscaler takes its time to follow a published count, so that one may be partly made already.
std::optional<int> ServiceLoop::approved_count(const WorkloadState& state,
                                               const ScaleDecision& decision) const {
  const std::optional<ScaleChange>& change = hold_.approved;
  if (hold_.paused || !change || decision.mode == ScaleMode::kHolding || !change->suits(decision.replicas))
    return std::nullopt;
  if (service_.mode == ServiceMode::kWrite && state.replicas != change->from) return std::nullopt;
  return change->is_reached(state.replicas) ? std::nullopt : std::optional(change->to);
}

void ServiceLoop::publish(const WorkloadState& state, const ScaleDecision& decision, bool unsure,
                          ServiceReport& report) const {
  if (!hold_.holds()) {
    // An HPA that lacks one of its metrics scales only up, which is just what blindness calls for.
    if (!unsure || decision.replicas > state.replicas)
      report.action = is_trial_ ? ScaleAction::kRecommended : ScaleAction::kPublished;
    return;
  }
  report.instead = approved_count(state, decision);
  report.action = report.instead ? ScaleAction::kPublished : ScaleAction::kHeld;
  // The present count asks for no change, and keeps the autoscaler from falling.
  if (!hold_.needs_approval) report.instead = state.replicas;
}

void ServiceLoop::write(Workloads& workloads, const WorkloadId& workload, WorkloadState state,
                        const ScaleDecision& decision, const std::function<ScaleHold()>& hold,
                        ServiceReport& report) {
  // While Berth is held, people may well set the count themselves.
  if (hold_.holds()) last_write_.reset();
  if (const auto owner = workloads.autoscaler_of(workload)) {
    last_write_.reset();
    report.problems.push_back(
        fmt::format(R"(the HPA {} owns {}, so Berth writes nothing; set mode = "publish", or delete the HPA)",
                    *owner, workload.text()));
    return;
  }
  check_writer(state);
  if (stopped_) {
    report.problems.push_back(*stopped_);
    return;
  }
  const std::optional<int> approved = approved_count(state, decision);
  const int wanted = approved.value_or(decision.replicas);
  if (is_trial_ || wanted == state.replicas) {
    report.action = is_trial_ ? ScaleAction::kRecommended : ScaleAction::kKept;
    return;
  }
  const Write intent{.uid = state.uid, .from = state.replicas, .to = wanted};
  for (int attempt = 0; attempt < kMostWrites; ++attempt) {
    if ((hold_.holds() && !approved) || (hold && hold() != hold_) ||
        (journal_ && !journal_(service_.name, {intent.from, intent.to}))) {
      report.action = ScaleAction::kHeld;
      return;
    }
    try {
      if (workloads.write(workload, state.version, wanted)) {
        last_write_ = {intent.uid, intent.from, intent.to, true};
        report.action = ScaleAction::kWritten;
        report.instead = approved;
        return;
      }
    } catch (const RemoteError& error) {
      if (!error.did_nothing()) last_write_ = intent;
      throw;
    }
    state = workloads.read(workload);
    if (state.replicas != intent.from || state.uid != intent.uid ||
        (state.rolling_out && report.time > settled_at_))
      break;
  }
  report.problems.push_back(workload.text() + " changed while Berth decided, so it decides again");
}

void ServiceLoop::add_workload(const WorkloadState& state, ServiceObservation& seen) {
  seen.replicas = std::min(state.replicas, kMostReplicas);
  seen.ready = std::min(state.ready, kMostReplicas);
  if (state.rolling_out) settled_at_ = seen.time + service_.rollout_settle_ms;
  // The clock may have been set back.
  settled_at_ = std::min(settled_at_, seen.time + service_.rollout_settle_ms);
  seen.rolling_out = seen.time <= settled_at_;
  for (std::size_t index = 0; index < seen.samples.size(); ++index) {
    MetricSample& sample = seen.samples[index];
    const std::optional<double> limit = service_.sources[index].limit;
    if (limit && state.ready > 0 && sample.is_current() &&
        sample.value >= kSaturatedShare * *limit * state.ready)
      sample.state = SampleState::kSaturated;
  }
}

ScaleDecision ServiceLoop::decide(ServiceObservation seen) {
  const bool unsure = may_miss_load(seen);
  const bool follows_own =
      (service_.mode != ServiceMode::kWrite || is_trial_ || hold_.holds()) && seen.replicas > 0;
  if (follows_own) {
    follow_own_course(seen, unsure);
  } else {
    course_.clear();
  }
  ScaleDecision decision = scaler_.decide(seen);
  // These hold whatever the policy, and whatever the bounds.
  if (unsure) decision.replicas = std::max(decision.replicas, seen.replicas);
  if (seen.replicas == 0) decision.replicas = 0;
  if (follows_own && decision.replicas != seen.replicas) course_.emplace_back(seen.time, decision.replicas);
  return decision;
}

std::optional<ScaleDecision> ServiceLoop::decide_alone(ServiceObservation seen) {
  if (course_.empty() && is_blind(seen)) return std::nullopt;
  seen.replicas = course_.empty() ? count_for(service_.settings, seen.samples) : course_.back().second;
  return decide(std::move(seen));
}

ServiceReport ServiceLoop::step(Millis now, ServiceMetrics& metrics, Workloads* workloads,
                                const std::function<ScaleHold()>& hold) {
  ServiceReport report{.time = now};
  ServiceObservation seen{.time = now, .samples = observe(metrics, report)};
  if (!service_.workload) {
    report.decision = decide_alone(seen);
    if (report.decision) report.action = ScaleAction::kRecommended;
    return report;
  }
  try {
    const WorkloadState state = workloads->read(*service_.workload);
    report.replicas = state.replicas;
    report.ready = state.ready;
    add_workload(state, seen);
    hold_ = hold ? hold() : ScaleHold();
    const ScaleDecision& decision = report.decision.emplace(decide(seen));
    if (state.replicas == 0) {
      last_write_.reset();
      // Without pods, no load is to be expected.
      if (!report.remote_failed) report.problems.clear();
    } else if (service_.mode == ServiceMode::kWrite) {
      write(*workloads, *service_.workload, state, decision, hold, report);
    } else if (service_.mode == ServiceMode::kRecommend) {
      report.action = ScaleAction::kRecommended;
    } else {
      publish(state, decision, may_miss_load(seen), report);
    }
  } catch (const RemoteError& error) {
    note_failure(report, error.what());
  }
  return report;
}

}  // namespace berth
