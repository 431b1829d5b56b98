#pragma once

#include <vector>

#include "report/html.h"
#include "simulate/results.h"

namespace berth {

// The terms that the page of this comparison uses.
std::vector<Definition> comparison_definitions(const Comparison& comparison);

}  // namespace berth
