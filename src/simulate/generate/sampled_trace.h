// What the scenarios with usage share: a calendar, and a table with a column for every VM.
#pragma once

#include <cstddef>
#include <cstdint>

#include "formats/trace/trace.h"

namespace berth {

inline constexpr Millis kFirstMonday = 20'150 * kDay;  // 3 March 2025.
inline constexpr Millis kUsageStep = 5 * kMinute;

inline double hour_of_day(Millis time) { return to_hours(time % kDay); }
inline bool is_weekend(Millis time) { return (time - kFirstMonday) / kDay % 7 >= 5; }

// Dated and synthetic, from kFirstMonday, and so far without hosts or VMs.
Trace start_sampled_trace(std::int64_t days);

// Gives each of the trace's VMs a column of unknown percents. Throws an InputError that holds only the
// cause, if the table would be too large.
void add_usage_columns(Trace& trace);

// In whole percents from 0 to 100, which keeps the written table small.
void set_percent(UsageTable& usage, std::size_t row, std::size_t vm, double percent);

}  // namespace berth
