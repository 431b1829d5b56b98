// Learns at once, but hands the model over a fixed simulated time later, so that a replay does
// not depend on how fast this computer is.
#pragma once

#include <memory>
#include <utility>

#include "control/learning_cycle.h"

namespace berth {

class DelayedLearner : public Learner {
 public:
  DelayedLearner(const History& history, Millis delay_ms) : history_(history), delay_ms_(delay_ms) {}

  void start(const LifetimeJob& job) override {
    model_ = std::make_shared<const LifetimeModel>(learn_lifetimes(history_, job));
    ready_at_ = job.until + delay_ms_;
  }

  Millis poll_at() const override { return model_ ? ready_at_ : kNever; }

  std::shared_ptr<const LifetimeModel> take_model(Millis now) override {
    return now >= poll_at() ? std::exchange(model_, nullptr) : nullptr;
  }

 private:
  const History& history_;
  Millis delay_ms_;
  std::shared_ptr<const LifetimeModel> model_;
  Millis ready_at_ = kNever;
};

}  // namespace berth
