// The flags that describe a service and its forecasts.
#pragma once

#include <vector>

#include "cli/command.h"
#include "decide/scale/settings.h"

namespace berth {

std::vector<Option> scale_setting_options();
// `settings`, as changed by those flags. Throws InputError.
ScaleSettings with_setting_flags(const Arguments& args, ScaleSettings settings);

}  // namespace berth
