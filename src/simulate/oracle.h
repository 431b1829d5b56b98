// Tells policies the true lifetimes, to show how much better prediction could earn.
#pragma once

#include "base/random.h"
#include "predict/lifetime/classes.h"
#include "predict/lifetime/predictor.h"
#include "simulate/schedule.h"

namespace berth {

class Oracle : public LifetimePredictor {
 public:
  // All but a share `recall` of the long-lived VMs are passed off, for all their life, as
  // belonging to one of the shorter classes.
  Oracle(const Schedule& schedule, LifetimeClasses classes, double recall, std::uint64_t seed)
      : schedule_(schedule), classes_(std::move(classes)), recall_(recall), misses_(seed, "oracle misses") {}

  SurvivalCurve predict(VmId vm, Millis now) override {
    const Millis end = schedule_.end(vm);
    Random random = misses_.for_item(vm.index());
    if (end - schedule_.start(vm) > classes_.long_lived_ms() && !random.chance(recall_)) {
      return SurvivalCurve::ending_after(classes_.edges[random.below(classes_.first_long_lived() - 1)]);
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
