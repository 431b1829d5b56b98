// The sizes that bound a Gaussian process's work.
#pragma once

#include <cstddef>

namespace berth {

inline constexpr std::size_t kExactGpSamples = 512;
inline constexpr std::size_t kSparseGpSamples = 2016;  // A week of 5-minute rows.
inline constexpr std::size_t kInducingPoints = 64;

// A fit solves many times, so it takes a third of the rows in reach, within these bounds.
inline constexpr std::size_t kLeastFitSamples = 672;
inline constexpr std::size_t kMostFitSamples = 1008;
inline constexpr int kEvaluationsPerSearch = 26;
// A first fit has further to go, and chooses its inducing points again on the way.
inline constexpr int kFirstSearches = 3;

}  // namespace berth
