// A comparison of policies, in each form that Berth gives it. Each ends with a newline.
#pragma once

#include <string>

#include "simulate/results.h"

namespace berth {

std::string comparison_text(const Comparison& comparison);

// Absent metrics are null, shares are fractions and times are seconds. Timelines are left out.
std::string comparison_json(const Comparison& comparison);

// One page with charts, which loads nothing from outside.
std::string comparison_html(const Comparison& comparison);

}  // namespace berth
