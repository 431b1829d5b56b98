// The files of a trace that only a whole Trace can give: its rules, its record and its labels.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/trace.h"

namespace berth {

struct TraceAnnex {
  std::string_view name;
  std::string text;
};

// Those that the trace has anything to put in.
std::vector<TraceAnnex> annexes_of(const Trace& trace);

}  // namespace berth
