// A synthetic stream of batch VMs, which people submit in bursts and mostly by day.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "fleet/specs.h"

namespace berth {

struct BatchJob {
  Millis start = 0;
  Millis work_ms = 0;
  Resources size;
  VmProfile profile;
};

// In order of start, at a rate in proportion to `hosts`.
std::vector<BatchJob> draw_batch_jobs(std::size_t hosts, Millis begin, Millis finish, std::uint64_t seed);

}  // namespace berth
