// The sizes that bound a Gaussian process's work.
#pragma once

#include <cstddef>

namespace berth {

inline constexpr std::size_t kExactGpSamples = 512;
inline constexpr std::size_t kSparseGpSamples = 2016;  // A week of 5-minute rows.
inline constexpr std::size_t kInducingPoints = 64;

// A fit solves many times, so it takes fewer samples, from the same reach.
inline constexpr std::size_t kFitSamples = 672;
inline constexpr int kEvaluationsPerSearch = 26;
// A first fit has further to go, and chooses its inducing points again on the way.
inline constexpr int kFirstSearches = 3;

}  // namespace berth
