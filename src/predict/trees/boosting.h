// Fits boosted trees with XGBoost, on the calling thread and without randomness.
#pragma once

#include <optional>
#include <vector>

#include "predict/trees/forest.h"

namespace berth {

struct BoostingSettings {
  int trees = 20;
  int depth = 4;
  double learning_rate = 0.35;
  int bins = 48;
};

struct TrainingSet {
  std::vector<float> features;  // Row by row.
  std::vector<float> labels;
  std::vector<float> weights;  // For a classifier.
};

// Labels are 0 or 1, and both must occur.
Forest fit_classifier(const TrainingSet& rows, const BoostingSettings& settings);

// Predicts the labels' quantile at `level`, or without one their mean. Stops early once no split is worth
// its price. There is at least one row.
Forest fit_regressor(const TrainingSet& rows, std::optional<double> level, const BoostingSettings& settings);

}  // namespace berth
