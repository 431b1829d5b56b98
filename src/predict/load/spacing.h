#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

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

}  // namespace berth
