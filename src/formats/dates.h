// Dates as people and their programs write them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/units.h"

namespace berth {

// How a writer orders dates such as 13/02/2024.
enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst };

// Whether `text` is an attempt at a date rather than at a number.
bool looks_like_date(std::string_view text);

// Whether seconds from `first` to `last` could as well be a spreadsheet's numbers for the days of up
// to ten years, between 2000 and 2100.
bool could_be_day_numbers(Millis first, Millis last);

// Whether `text`, which means so many seconds, could as well be a date from 1990 to 2099 such as 20240213.
bool could_be_compact_date(std::string_view text, double seconds);
// The cause for which such a number is refused.
std::string compact_date_cause(double seconds);

// The order that a date such as 13/02/2024 shows. Any other text shows none.
DateOrder order_shown_by(std::string_view text);

// Time since 1970 for ISO 8601, 2024/02/13, 13.02.2024, 13/02/2024, 13 Feb 2024 or Feb 13, 2024, each
// with an optional time and zone (UTC by default). A date that shows its order sets `order`; one
// that does not needs it, and asks `find_order` if it is still unknown. Throws InputError.
Millis parse_date(std::string_view text, DateOrder& order, const std::function<DateOrder()>& find_order = {});

}  // namespace berth
