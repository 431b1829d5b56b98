// The evidence of `berth tune`. Each ends with a newline.
#pragma once

#include <string>
#include <vector>

#include "decide/tune/tuning.h"

namespace berth {

struct TuningReport {
  std::string source;  // "the cluster lab", or a folder.
  bool synthetic = false;
  bool saved = false;
  std::vector<TuningRound> rounds;  // At least one.

  const PackWeights& weights() const { return rounds.back().winner(); }
  bool changed() const { return weights() != rounds.front().present; }
};

std::string tuning_text(const TuningReport& report);
std::string tuning_json(const TuningReport& report);

}  // namespace berth
