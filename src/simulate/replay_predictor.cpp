#include "simulate/replay_predictor.h"

namespace berth {
namespace {

LifetimeSettings settings_for(const PolicyInfo& policy, LifetimeSettings settings) {
  if (!policy.own_edges.empty()) settings.classes.edges = policy.own_edges;
  settings.remaining_model = settings.remaining_model && policy.predicts == Predicts::kRepeatedly;
  return settings;
}

}  // namespace

ReplayPredictor::ReplayPredictor(const Schedule& schedule, const History& history, const PolicyInfo& policy,
                                 const ReplaySettings& settings)
    : schedule_(schedule),
      policy_(policy),
      use_oracle_(settings.oracle),
      lifetimes_(settings_for(policy, settings.lifetimes)),
      oracle_(schedule, settings.lifetimes.classes, settings.oracle_recall, settings.seed),
      learned_(history, lifetimes_.cache),
      learner_(history),
      cycle_(learner_, learned_,
             {.settings = lifetimes_, .until = schedule.trace().begin, .seed = settings.seed},
             policy.relearning_growth) {}

SurvivalCurve ReplayPredictor::predict(VmId vm, Millis now) {
  const SurvivalCurve curve = use_oracle_ ? oracle_.predict(vm, now) : learned_.predict(vm, now);
  const TraceVm& truth = schedule_.vm(vm);
  (truth.start == now ? initial_ : remaining_)
      .add(classes(), {.predicted = curve.median(),
                       .lived = truth.end.value_or(schedule_.trace().finish) - now,
                       .time_to_tell = schedule_.trace().finish - now});
  return curve;
}

Millis ReplayPredictor::step(Millis now) {
  return policy_.predicts == Predicts::kNothing || use_oracle_ ? kNever : cycle_.step(now);
}

std::optional<PredictionResult> ReplayPredictor::result() const {
  if (policy_.predicts == Predicts::kNothing) return std::nullopt;
  // A policy with classes of its own is never asked which VMs are long-lived.
  const bool names_long_lived = policy_.uses_configured_classes();
  const LearnedPredictor::Counts& counts = learned_.counts();
  return PredictionResult{.oracle = use_oracle_,
                          .initial = initial_.score(names_long_lived),
                          .remaining = remaining_.score(names_long_lived),
                          .cache_hit_share = share_of(counts.cache_hits, counts.predictions),
                          .fallback_share = share_of(counts.fallbacks, counts.predictions),
                          .models_trained = counts.models};
}

}  // namespace berth
