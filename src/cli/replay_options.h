// The flags that shape a replay.
#pragma once

#include <vector>

#include "cli/command.h"
#include "simulate/settings.h"

namespace berth {

std::vector<Option> replay_options();
ReplaySettings replay_settings(const Arguments& args);

}  // namespace berth
