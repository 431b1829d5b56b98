#pragma once

#include "base/ids.h"
#include "predict/lifetime/survival_curve.h"

namespace berth {

// How policies ask about lifetimes. One policy's thread uses it at a time.
class LifetimePredictor {
 public:
  virtual ~LifetimePredictor() = default;

  // What is left of the life of a VM that is running, or being requested, at `now`.
  virtual SurvivalCurve predict(VmId vm, Millis now) = 0;
};

}  // namespace berth
