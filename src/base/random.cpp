#include "base/random.h"

#include <numeric>

namespace berth {

std::size_t Random::pick(std::span<const double> weights) {
  double left = uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t index = 0; index + 1 < weights.size(); ++index) {
    left -= weights[index];
    if (left < 0) return index;
  }
  return weights.size() - 1;
}

}  // namespace berth
