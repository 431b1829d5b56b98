// One training: a challenge for each kind of model.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "app/serve/cluster_view.h"
#include "app/serve/learning/challenges.h"

namespace berth::serve {

struct TrainingResult {
  ModelKind kind = ModelKind::kLifetime;
  Millis time = 0;
  std::int64_t champion = 0;
  ChallengeResult result;
  bool failed = false;  // The excuse says how.
};

// It only reads. One kind's failure does not stop the others.
std::vector<TrainingResult> train(Database& records, const std::string& cluster, const ClusterView& view,
                                  const std::stop_token& stop);

// A winner is left waiting.
void store_training(Database& records, const std::string& cluster,
                    const std::vector<TrainingResult>& results);

}  // namespace berth::serve
