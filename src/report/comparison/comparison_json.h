#pragma once

#include <string>

#include "simulate/results.h"

namespace berth {

// The document of `comparison_json` on one line, with the timelines and heat maps that a page draws.
// web/comparison/data.ts declares the same shape.
std::string comparison_chart_json(const Comparison& comparison);

}  // namespace berth
