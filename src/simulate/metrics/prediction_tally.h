// Scores predicted lifetime classes against a trace that ends before many VMs do.
#pragma once

#include "predict/lifetime/classes.h"
#include "simulate/results.h"

namespace berth {

struct PredictionOutcome {
  Millis predicted = 0;
  Millis lived = 0;         // From the prediction to the VM's end, or else the trace's.
  Millis time_to_tell = 0;  // From the prediction to the trace's end.
};

class PredictionTally {
 public:
  void add(const LifetimeClasses& classes, const PredictionOutcome& outcome);
  PredictionScore score(bool with_long_lived) const;

 private:
  std::size_t scored_ = 0;
  std::size_t right_ = 0;
  std::size_t long_lived_ = 0;
  std::size_t called_long_lived_ = 0;
  std::size_t found_long_lived_ = 0;
};

}  // namespace berth
