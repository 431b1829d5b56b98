#include "control/learning_cycle.h"

#include <algorithm>
#include <utility>

namespace berth {
namespace {

// Jobs run an hour before each whole day, so that daily decisions find a fresh model.
constexpr Millis kLeadMs = kHour;

// A young history is worth another look each time it doubles.
Millis next_job_age(Millis age, double growth) {
  const Millis rest = std::min(static_cast<Millis>(growth * static_cast<double>(age)), 6 * kDay);
  const Millis daily = round_down(age + rest + kLeadMs, kDay) + kDay - kLeadMs;
  return std::min(std::max(2 * age, 90 * kMinute), daily);
}

}  // namespace

LearningCycle::LearningCycle(Learner& learner, LearnedPredictor& predictor, const LifetimeJob& job,
                             double growth)
    : learner_(learner),
      predictor_(predictor),
      job_(job),
      growth_(growth),
      begin_(job.until),
      next_job_at_(begin_ + next_job_age(0, growth)) {}

Millis LearningCycle::step(Millis now) {
  if (auto model = learner_.take_model(now)) predictor_.adopt(std::move(model));
  if (now >= next_job_at_ && learner_.poll_at() == kNever) {
    job_.until = now;
    ++job_.version;
    learner_.start(job_);
    next_job_at_ = begin_ + next_job_age(now - begin_, growth_);
  }
  return learner_.poll_at() == kNever ? next_job_at_ : learner_.poll_at();
}

}  // namespace berth
