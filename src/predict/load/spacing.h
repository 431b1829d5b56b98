// Choosing a bounded number of rows or leads from a range.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/random.h"

namespace berth {

// Up to `most` of the numbers from `first` to `last`, evenly spread, rising and ending with `last`.
inline std::vector<std::size_t> spread_over(std::size_t first, std::size_t last, std::size_t most) {
  if (first > last) return {};
  const std::size_t range = last - first + 1;
  std::vector<std::size_t> chosen(std::min(range, most));
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    chosen[index] = first + (index + 1) * range / chosen.size() - 1;
  }
  return chosen;
}

// One number from each of the same stretches. Even spacing could keep step with a cycle in the load,
// and see only one phase of it.
inline std::vector<std::size_t> scatter_over(std::size_t first, std::size_t last, std::size_t most) {
  std::vector<std::size_t> chosen = spread_over(first, last, most);
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    const std::size_t next = chosen[index] + 1;
    chosen[index] = first + mix(0, index) % (next - first);
    first = next;
  }
  return chosen;
}

}  // namespace berth
