// Boosted trees, flattened for quick evaluation. Immutable once built, so safe to share.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace berth {

// Stands for a feature that is unknown. It lies below every real value, so trees can split it off.
inline constexpr float kMissingFeature = -1e15F;

// Every tree is padded to a full one of the same depth, so a walk has no unpredictable branch.
struct Forest {
  struct Split {
    std::uint32_t feature = 0;
    float threshold = 0;  // Values at or above it go right.
  };

  int depth = 0;
  float base = 0;
  std::vector<Split> splits;  // Tree by tree, in heap order.
  std::vector<float> leaves;  // Tree by tree, left to right.

  // The base plus each tree's leaf.
  float sum(std::span<const float> features) const;
  // For a classifier, the chance that the label is true.
  float chance(std::span<const float> features) const;
};

}  // namespace berth
