#pragma once

#include <cstdint>
#include <vector>

#include "formats/trace/trace.h"

namespace berth {

// Failures without warning over the trace's span, by start. Each host with an MTBF works for
// exponential spells of that mean, and its repairs take as long on average as its availability implies.
std::vector<HostFailure> draw_failures(const Trace& trace, std::uint64_t seed);

}  // namespace berth
