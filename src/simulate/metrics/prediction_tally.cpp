#include "simulate/metrics/prediction_tally.h"

#include <algorithm>

namespace berth {

void PredictionTally::add(const LifetimeClasses& classes, const PredictionOutcome& outcome) {
  const int predicted = classes.class_of(outcome.predicted);
  const int reached = classes.class_of(outcome.lived);

  // Classes that the rest of the trace is too short to tell apart count as one. Scoring only the VMs
  // that end would judge the model by its short-lived VMs alone.
  if (const int longest_visible = classes.class_of(outcome.time_to_tell); longest_visible > 1) {
    ++scored_;
    if (std::min(predicted, longest_visible) == reached) ++right_;
  }

  // Closer to the end, only short lives could be confirmed, which would skew precision.
  if (outcome.time_to_tell <= classes.long_lived_ms()) return;
  if (classes.is_long_lived(reached)) ++long_lived_;
  if (classes.is_long_lived(predicted)) ++called_long_lived_;
  if (classes.is_long_lived(reached) && classes.is_long_lived(predicted)) ++found_long_lived_;
}

PredictionScore PredictionTally::score(bool with_long_lived) const {
  PredictionScore score{.scored = scored_, .accuracy = share_of(right_, scored_)};
  if (with_long_lived) {
    score.long_lived_recall = share_of(found_long_lived_, long_lived_);
    score.long_lived_precision = share_of(found_long_lived_, called_long_lived_);
  }
  return score;
}

}  // namespace berth
