// Learns at once, but hands the model over a fixed simulated time later, so that a replay does
// not depend on how fast this computer is.
#pragma once

#include <memory>
#include <utility>

#include "control/learning_cycle.h"

namespace berth {

class DelayedLearner : public Learner {
 public:
  explicit DelayedLearner(const History& history) : history_(history) {}

  void start(const LifetimeJob& job) override {
    model_ = std::make_shared<const LifetimeModel>(learn_lifetimes(history_, job));
    ready_at_ = job.until + kDelayMs;
  }

  Millis poll_at() const override { return model_ ? ready_at_ : kNever; }

  std::shared_ptr<const LifetimeModel> take_model(Millis now) override {
    return now >= poll_at() ? std::exchange(model_, nullptr) : nullptr;
  }

 private:
  static constexpr Millis kDelayMs = 10 * kMinute;

  const History& history_;
  std::shared_ptr<const LifetimeModel> model_;
  Millis ready_at_ = kNever;
};

}  // namespace berth
