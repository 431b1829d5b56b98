// A trace on its own, as `berth generate` describes what it wrote.
#pragma once

#include <string>

#include "simulate/results.h"

namespace berth {

std::string trace_summary_text(const TraceSummary& trace);
std::string trace_summary_json(const TraceSummary& trace);

}  // namespace berth
