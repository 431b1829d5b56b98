// The score terms that several policies share.
#pragma once

#include "decide/place/score_table.h"

namespace berth {

// The weight of `tight_fit` wherever other terms are weighed against it.
inline constexpr Score kFitWeight = 100;

// Outweighs every other term, so that an empty host opens only when no occupied one fits.
ScoreTerm open_last();

// The mean of the shares of cpus and memory left free. Empty hosts tie, so the first listed opens.
ScoreTerm tight_fit();

// A cost drawn for each pair of VM and host.
ScoreTerm lottery(std::uint64_t seed, Score weight = 1);

}  // namespace berth
