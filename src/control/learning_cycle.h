// Decides when to learn, and adopts finished models between decisions.
#pragma once

#include <memory>

#include "predict/lifetime/learned_predictor.h"
#include "predict/lifetime/learning.h"

namespace berth {

// Runs one learning job at a time, without making its caller wait for the result.
class Learner {
 public:
  virtual ~Learner() = default;

  virtual void start(const LifetimeJob& job) = 0;
  // When to ask for the model next, or kNever while no job is under way.
  virtual Millis poll_at() const = 0;
  // The finished model, once; null until then.
  virtual std::shared_ptr<const LifetimeModel> take_model(Millis now) = 0;
};

class LearningCycle {
 public:
  // `job` is the pattern for each job, and its `until` is when observation began. Jobs are daily, or wait
  // up to a week for the history to grow by the share `growth`.
  LearningCycle(Learner& learner, LearnedPredictor& predictor, const LifetimeJob& job, double growth = 0);

  // Returns when to step again.
  Millis step(Millis now);

 private:
  Learner& learner_;
  LearnedPredictor& predictor_;
  LifetimeJob job_;
  double growth_;
  Millis begin_;
  Millis next_job_at_;
};

}  // namespace berth
