#include "decide/scale/scaler.h"

#include <fmt/format.h>

#include <utility>

#include "base/phrases.h"
#include "decide/scale/course.h"
#include "decide/scale/demand.h"
#include "decide/scale/restraint.h"
#include "decide/scale/rule.h"

namespace berth {
namespace {

constexpr double kHpaTolerance = 0.1;
constexpr std::size_t kLeastTrainingRows = 64;
// A rollout that is stuck must not starve the service.
constexpr Millis kLongestRolloutHold = 15 * kMinute;

}  // namespace

class Scaler::Machine {
 public:
  Machine(std::string_view policy, ScaleSettings settings)
      : policy_(policy),
        maker_(maker_of(policy)),
        settings_(std::move(settings)),
        history_(settings_),
        course_(settings_, maker_) {
    if (maker_ == nullptr && !settings_.rise) settings_.rise = kHpaRise;
  }

  void remember(const Series& past) {
    if (past.rows() == 0) return;
    ensure(past.step_ms == settings_.step_ms && past.metrics.size() == settings_.metrics.size(),
           "a history has the settings' step and metrics");
    // The two are merged in order of time, and where both have a sample, the one that was observed stays.
    const Series& own = history_.series();
    RollingSeries merged(settings_);
    std::vector<double> samples(past.metrics.size());
    for (std::size_t from_past = 0, from_own = 0; from_past < past.rows() || from_own < own.rows();) {
      const bool is_past = from_own == own.rows() ||
                           (from_past < past.rows() && past.time_of(from_past) <= own.time_of(from_own));
      const Series& source = is_past ? past : own;
      const std::size_t row = is_past ? from_past++ : from_own++;
      for (std::size_t metric = 0; metric < samples.size(); ++metric) {
        samples[metric] = usable_sample(source.metrics[metric][row], settings_.metrics[metric]);
      }
      merged.record(source.time_of(row), samples);
    }
    history_ = std::move(merged);
  }

  ScaleDecision decide(ServiceObservation seen) {
    seen.replicas = std::clamp(seen.replicas, 0, kMostReplicas);
    const Millis elapsed_ms = pass_time(seen);
    const ServiceDemand demand = demand_of(seen, settings_);
    const bool unsettled = is_unsettled(seen);
    const bool waits =
        unsettled && seen.time - course_.rollout_began < kLongestRolloutHold + settings_.startup_ms;
    history_.record(seen.time, waits || seen.replicas == 0 ? std::span<const double>() : demand.samples);
    course_.actual.add(seen.time, seen.replicas);
    // Nothing says how far a lower bound is below the demand, or what a rollout will need.
    const bool may_fall = demand.fault.empty() && !demand.saturated && !demand.partial && !unsettled;
    if (!may_fall) course_.needed.add(seen.time, seen.replicas);

    ScaleDecision decision{.replicas = seen.replicas};
    if (seen.replicas == 0) {
      decision.reason = "Leaving the service alone, as it has been scaled to zero";
    } else if (waits) {
      decision =
          hold(seen, {}, seen.rolling_out ? "a rollout is under way" : "a rollout has only just ended");
    } else if (!demand.fault.empty()) {
      decision = hold(seen, demand, demand.fault);
    } else {
      decision = follow(seen, demand);
      if (!may_fall) decision.replicas = std::max(decision.replicas, seen.replicas);
    }
    if (seen.replicas > 0) {
      limit_rates(settings_, course_.actual, seen, std::min(elapsed_ms, settings_.step_ms), decision);
      // Not even the maximum takes replicas from a service whose load is unknown.
      limit_count(settings_.min_replicas, std::max(settings_.max_replicas, may_fall ? 0 : seen.replicas),
                  decision);
    }
    decision.reason += '.';

    if (course_.rule && decision.replicas != course_.standing)
      course_.rule->moved(decision.replicas > course_.standing);
    course_.standing = decision.replicas;
    course_.decided.add(seen.time, decision.replicas);
    return decision;
  }

  std::optional<TrainingJob> training_job() {
    const Series& series = history_.series();
    const Millis now = series.time_of(series.rows());
    if (maker_ == nullptr || now < course_.next_training) return std::nullopt;
    const Millis known = known_ms();
    if (known < least_history_ms()) return std::nullopt;
    course_.next_training = now + std::min(settings_.retrain_ms, known / 4);
    return TrainingJob{.policy = policy_,
                       .settings = settings_,
                       .history = without_glitches(series, settings_),
                       .last = model_};
  }

  void adopt(std::shared_ptr<const ScaleModel> model) {
    // A training that found too little to learn from takes nothing away.
    if (model && (model->starix || !model->peaks.empty())) model_ = std::move(model);
  }

  SavedScaler save() const {
    SavedScaler saved{.policy = policy_, .step_ms = settings_.step_ms, .startup_ms = settings_.startup_ms};
    for (const ScaleMetric& metric : settings_.metrics) saved.metrics.push_back(metric.name);
    course_.save(saved.state);
    if (!model_) return saved;
    if (const std::optional<Starix>& starix = model_->starix) starix->save(saved.model);
    for (const std::optional<PeakModel>& peaks : model_->peaks) {
      if (peaks) peaks->save(saved.model);
    }
    return saved;
  }

  void restore(const SavedScaler& saved) {
    const auto require = [](bool holds, const std::string& cause) {
      if (!holds) throw InputError("saved model", cause);
    };
    require(saved.policy == policy_, "it is for another policy");
    require(saved.step_ms == settings_.step_ms, "it is for another step");
    require(saved.startup_ms == settings_.startup_ms, "it is for another start-up time");
    require(std::ranges::equal(saved.metrics, settings_.metrics, {}, {}, &ScaleMetric::name),
            "it is for other metrics");
    ScaleCourse course(settings_, maker_);
    std::shared_ptr<const ScaleModel> model;
    ParameterReader state(saved.state);
    ParameterReader parameters(saved.model);
    course.restore(state);
    if (maker_ != nullptr && !parameters.done()) {
      model = std::make_shared<const ScaleModel>(maker_->restore(parameters, settings_));
    }
    ParameterReader::require(state.done() && parameters.done());
    if (!model) course.next_training = kLongAgo;
    course_ = std::move(course);
    model_ = std::move(model);
    last_count_.reset();
  }

 private:
  // Returns the time since the last observation. After a break, or a change by someone else, it starts from
  // the count that it finds.
  Millis pass_time(ServiceObservation& seen) {
    const Millis longest_pause = 2 * settings_.step_ms + kMinute;
    if (seen.time < course_.last_seen - longest_pause) {
      // The clock was set back, so what was timed by it no longer holds.
      course_ = ScaleCourse(settings_, maker_);
      if (seen.time < history_.series().time_of(history_.series().rows()))
        history_ = RollingSeries(settings_);
    }
    seen.time = std::max(seen.time, course_.last_seen);
    const Millis elapsed_ms = seen.time - std::exchange(course_.last_seen, seen.time);
    const bool changed = std::exchange(last_count_, seen.replicas) != seen.replicas;
    const bool overruled = changed && seen.replicas != course_.standing;
    if (elapsed_ms <= longest_pause && course_.standing > 0 && !overruled) return elapsed_ms;
    course_.standing = seen.replicas;
    course_.needed.add(seen.time, seen.replicas);
    return 0;
  }

  // New pods' spikes linger in rates for a while after a rollout.
  bool is_unsettled(const ServiceObservation& seen) {
    const bool lingers = seen.time <= course_.rollout_seen + settings_.startup_ms;
    if (!seen.rolling_out) return lingers;
    if (seen.time > course_.rollout_seen + settings_.startup_ms + 2 * settings_.step_ms)
      course_.rollout_began = seen.time;
    course_.rollout_seen = seen.time;
    return true;
  }

  // For replicas that are full. One more at the least, or a target of 100% would keep them so.
  int relief(const ServiceObservation& seen, const ServiceDemand& demand) const {
    const double served = std::max<double>(demand.need, seen.ready);
    return whole_replicas(std::max(served / settings_.reactive_target, seen.ready + 1.0));
  }

  // Never falls, and rises only if the ready replicas are full.
  ScaleDecision hold(const ServiceObservation& seen, const ServiceDemand& demand,
                     const std::string& cause) const {
    const bool full = demand.saturated || demand.need > seen.ready;
    if (!full || relief(seen, demand) <= seen.replicas) {
      return {.replicas = seen.replicas, .reason = "Holding still, as " + cause};
    }
    return {.replicas = relief(seen, demand),
            .mode = ScaleMode::kReactive,
            .reason = "Rising reactively for the load that can be seen, though " + cause};
  }

  ScaleDecision follow(const ServiceObservation& seen, const ServiceDemand& demand) {
    const Millis window_began = seen.time - settings_.stabilization_ms;
    const int recently_needed = course_.needed.range(window_began, 1).max;
    std::optional<Proposal> proposal = predict(seen, demand, recently_needed);
    const ScaleMode mode = proposal && !demand.saturated ? ScaleMode::kPredictive : ScaleMode::kReactive;
    if (!proposal) proposal = react(seen, demand);
    if (demand.saturated && maker_ != nullptr) {
      proposal->needed = proposal->replicas =
          std::max({proposal->replicas, relief(seen, demand), seen.replicas});
      proposal->reason = "Acting reactively, as the replicas are saturated and hide the true demand";
    }
    course_.needed.add(seen.time, proposal->needed);

    const int present = mode == ScaleMode::kPredictive ? course_.standing : seen.replicas;
    const int kept = std::min(present, recently_needed);
    if (demand.partial) {
      proposal->reason += "; the count cannot fall while part of the load is unseen";
    } else if (kept > proposal->replicas) {
      proposal->reason += fmt::format(", but the count stays at {} until it has been too high for {}", kept,
                                      duration_text(settings_.stabilization_ms));
    }
    return {std::max(proposal->replicas, kept), mode, std::move(proposal->reason), proposal->forecast};
  }

  std::optional<Proposal> predict(const ServiceObservation& seen, const ServiceDemand& demand,
                                  int recently_needed) {
    if (!model_) return std::nullopt;
    const Series& series = history_.series();
    const Millis row = series.time_of(series.rows() - 1);
    // Judged by its own decisions, so that it also learns while it only recommends.
    const Millis starting_since =
        seen.time - static_cast<Millis>(lead_rows(settings_)) * settings_.step_ms - 1;
    const int ready = course_.decided.range(starting_since, course_.standing).min;
    return course_.rule->propose(
        *model_, {.settings = settings_,
                  .history = series,
                  .need = demand.need,
                  .standing = course_.standing,
                  .floor = std::max({whole_replicas(demand.need), std::min(course_.standing, recently_needed),
                                     settings_.min_replicas}),
                  .new_row = std::exchange(course_.last_row, row) != row,
                  .fell_short = demand.need > ready});
  }

  // The rule of the Horizontal Pod Autoscaler.
  Proposal react(const ServiceObservation& seen, const ServiceDemand& demand) const {
    const double use = demand.need / std::max(seen.ready, 1);
    const bool tolerated = std::abs(use / settings_.reactive_target - 1) <= kHpaTolerance;
    const int replicas = tolerated ? seen.replicas : whole_replicas(demand.need / settings_.reactive_target);
    std::string reason =
        fmt::format("Acting reactively{}: {} uses {} of ready capacity, against a target of {}",
                    why_reactive(), settings_.metrics[demand.deciding].name, percent_text(use, 0),
                    percent_text(settings_.reactive_target, 0));
    return {.replicas = replicas, .needed = replicas, .reason = std::move(reason)};
  }

  std::string why_reactive() const {
    if (maker_ == nullptr) return "";
    if (model_) return ", with too few recent samples to forecast";
    const Millis known = known_ms();
    if (known >= least_history_ms()) return " until the model is trained";
    return fmt::format(", with too little history to forecast ({} of {})", duration_text(known),
                       duration_text(least_history_ms()));
  }

  Millis known_ms() const {
    return std::ranges::count_if(history_.series().metrics.front(), is_known) * settings_.step_ms;
  }

  Millis least_history_ms() const {
    return std::max(std::min(kDay, settings_.history_ms / 2),
                    static_cast<Millis>(kLeastTrainingRows + lead_rows(settings_)) * settings_.step_ms);
  }

  std::string policy_;
  const RuleMaker* maker_;
  ScaleSettings settings_;
  RollingSeries history_;
  ScaleCourse course_;
  std::optional<int> last_count_;  // As observed.
  std::shared_ptr<const ScaleModel> model_;
};

std::string_view scale_mode_name(ScaleMode mode) {
  constexpr std::array<std::string_view, 3> kNames{"predictive", "reactive", "holding"};
  return kNames[static_cast<std::size_t>(mode)];
}

Scaler::Scaler(std::string_view policy, ScaleSettings settings) {
  check_scale_settings(settings);
  machine_ = std::make_unique<Machine>(policy, std::move(settings));
}

Scaler::Scaler(Scaler&& other) noexcept = default;
Scaler& Scaler::operator=(Scaler&& other) noexcept = default;
Scaler::~Scaler() = default;

void Scaler::remember(const Series& past) { machine_->remember(past); }
ScaleDecision Scaler::decide(const ServiceObservation& seen) { return machine_->decide(seen); }
std::optional<TrainingJob> Scaler::training_job() { return machine_->training_job(); }
void Scaler::adopt(std::shared_ptr<const ScaleModel> model) { machine_->adopt(std::move(model)); }
SavedScaler Scaler::save() const { return machine_->save(); }
void Scaler::restore(const SavedScaler& saved) { machine_->restore(saved); }

}  // namespace berth
