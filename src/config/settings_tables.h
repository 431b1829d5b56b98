// The tables [plan] and [apply].
#pragma once

#include "config/config.h"
#include "config/time_windows.h"

namespace berth {

// The windows listed under `key`, by the table's `time_zone`.
Timetable read_timetable(const JsonValue& table, std::string_view key);

void read_plan_table(const JsonValue& value, Config& config);
ApplySettings read_apply_table(const JsonValue& value);

}  // namespace berth
