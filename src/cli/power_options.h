// The flags of `simulate` that concern load, power and money.
#pragma once

#include <vector>

#include "cli/command.h"
#include "simulate/settings.h"

namespace berth {

std::vector<Option> power_options();

void read_power_options(const Arguments& args, ReplaySettings& settings);

}  // namespace berth
