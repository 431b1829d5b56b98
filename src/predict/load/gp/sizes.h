// The sizes that bound a Gaussian process's work.
#pragma once

#include <cstddef>

namespace berth {

inline constexpr std::size_t kExactGpSamples = 512;
inline constexpr std::size_t kSparseGpSamples = 2016;  // A week of 5-minute rows.
inline constexpr std::size_t kInducingPoints = 40;

}  // namespace berth
