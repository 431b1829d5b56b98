// A gap lies at a new age after every row, and each new grid costs a factorisation. So where a gap
// hardly matters to a forecast, it is filled from the samples around it. Fits see the gaps as they are.
#pragma once

#include <vector>

#include "predict/load/samples.h"

namespace berth {

// Fills nothing if over a tenth is missing, and leaves a long gap among the latest rows.
std::vector<double> with_minor_gaps_filled(const Samples& samples);

}  // namespace berth
