// The lifetime predictions of one replay, learned or true, scored against the trace as they are made.
#pragma once

#include "control/learning_cycle.h"
#include "decide/policies/registry.h"
#include "simulate/delayed_learner.h"
#include "simulate/metrics/prediction_tally.h"
#include "simulate/oracle.h"
#include "simulate/settings.h"

namespace berth {

class ReplayPredictor : public LifetimePredictor {
 public:
  ReplayPredictor(const Schedule& schedule, const History& history, const PolicyInfo& policy,
                  const ReplaySettings& settings);

  const LifetimeClasses& classes() const { return lifetimes_.classes; }
  SurvivalCurve predict(VmId vm, Millis now) override;

  // Lets learning go on. Returns when to step again.
  Millis step(Millis now);

  // Absent for a policy that uses no predictions.
  std::optional<PredictionResult> result() const;

 private:
  const Schedule& schedule_;
  const PolicyInfo& policy_;
  bool use_oracle_;
  LifetimeSettings lifetimes_;
  Oracle oracle_;
  LearnedPredictor learned_;
  DelayedLearner learner_;
  LearningCycle cycle_;
  PredictionTally initial_;
  PredictionTally remaining_;
};

}  // namespace berth
