#pragma once

#include <algorithm>
#include <vector>

#include "formats/trace/trace.h"

namespace berth {

// The ends of up to `count` even intervals that cover the trace. None if it spans no time.
inline std::vector<Millis> interval_ends(const Trace& trace, std::size_t count) {
  const Millis span = trace.finish - trace.begin;
  const Millis intervals = std::min(static_cast<Millis>(count), span);
  std::vector<Millis> ends;
  for (Millis index = 1; index <= intervals; ++index) ends.push_back(trace.begin + span * index / intervals);
  return ends;
}

}  // namespace berth
