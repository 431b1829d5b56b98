// Tells policies the true lifetimes, to show how much better prediction could earn.
#pragma once

#include "base/random.h"
#include "predict/lifetime/classes.h"
#include "predict/lifetime/predictor.h"
#include "simulate/schedule.h"

namespace berth {

class Oracle : public LifetimePredictor {
 public:
  // All but a share `recall` of the long-lived requests are passed off as belonging to a shorter
  // class, until they outlive it. A VM that outlasts the trace never ends.
  Oracle(const Schedule& schedule, LifetimeClasses classes, double recall, std::uint64_t seed)
      : schedule_(schedule), classes_(std::move(classes)), recall_(recall), misses_(seed, "oracle misses") {}

  SurvivalCurve predict(VmId vm, Millis now) override {
    const Millis end = schedule_.end(vm);
    Random random = misses_.for_item(vm.index());
    const std::optional<Millis> start = schedule_.vm(vm).start;
    if (start && end - *start > classes_.long_lived_ms() && !random.chance(recall_)) {
      const Millis false_end = *start + classes_.edges[random.below(classes_.first_long_lived() - 1)];
      if (now < false_end) return SurvivalCurve::ending_after(false_end - now);
    }
    return end == kNever ? SurvivalCurve() : SurvivalCurve::ending_after(end - now);
  }

 private:
  const Schedule& schedule_;
  LifetimeClasses classes_;
  double recall_;
  Random misses_;
};

}  // namespace berth
