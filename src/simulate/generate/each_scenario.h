// The scenarios that have a file of their own. scenarios.cpp lists them.
#pragma once

#include "simulate/generate/scenarios.h"

namespace berth {

Trace generate_combined(const ScenarioSettings& settings);
Trace generate_bursty(const ScenarioSettings& settings);
Trace generate_office(const ScenarioSettings& settings);
Trace generate_mixed(const ScenarioSettings& settings);

}  // namespace berth
