// Single values, as given in flags and cells. Each parser throws an InputError that holds only the
// cause, so that the caller can put the place before it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/units.h"

namespace berth {

// "180s", "30m", "4h", "7d", "2w", "1y" (365 days), "1h30m", "250ms", or bare seconds.
Millis parse_duration(std::string_view text);

// "2%" or "0.02". Only the first form may exceed the whole.
double parse_share(std::string_view text);

// "16GiB", "16G", "512MiB", or bare GiB. Every unit is a power of 1024.
Mebibytes parse_size(std::string_view text);

// "2M", "1GiB" or "2048kB", in KiB. It needs a unit, and is a power of two.
std::int64_t parse_page_size(std::string_view text);

// `value`, if it is within the bounds.
double checked_number(double value, double least, double most);

// Seconds, or a date as `parse_date` takes it.
Millis parse_time(std::string_view text);

// Seconds as a time, if they are within the limit.
Millis checked_time(double seconds);

// Exact, with decimals only when needed: "90", "-0.25".
std::string seconds_text(Millis time);

// In UTC, with milliseconds only when needed: "2024-02-13T09:30:00Z".
std::string iso_time_text(Millis time);
inline std::string iso_second_text(Millis time) { return iso_time_text(round_down(time, kSecond)); }

}  // namespace berth
