#include "predict/trees/forest.h"

#include <cmath>

namespace berth {

float Forest::sum(std::span<const float> features) const {
  const std::size_t leaf_count = std::size_t{1} << depth;
  const std::size_t split_count = leaf_count - 1;
  const std::size_t tree_count = leaves.size() >> depth;
  float total = base;
  for (std::size_t tree = 0; tree < tree_count; ++tree) {
    std::size_t node = 0;
    for (int level = 0; level < depth; ++level) {
      const Split& split = splits[tree * split_count + node];
      node = 2 * node + (features[split.feature] >= split.threshold ? 2 : 1);
    }
    total += leaves[tree * leaf_count + node - split_count];
  }
  return total;
}

float Forest::chance(std::span<const float> features) const { return 1 / (1 + std::exp(-sum(features))); }

}  // namespace berth
