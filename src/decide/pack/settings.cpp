#include "decide/pack/settings.h"

#include <fmt/core.h>

namespace berth {

PackWeights usual_weights() { return {100, 3200, 3000, 300, 40, 2000}; }

std::string weights_text(const PackWeights& weights) {
  std::string text;
  for (std::size_t term = 0; term < weights.size(); ++term)
    text += fmt::format("{}{}={}", term > 0 ? "," : "", kPackTermNames.at(term), weights.at(term));
  return text;
}

}  // namespace berth
