// The tables [plan] and [apply].
#pragma once

#include "config/config.h"

namespace berth {

void read_plan_table(const JsonValue& value, Config& config);
ApplySettings read_apply_table(const JsonValue& value);

}  // namespace berth
