// Numbers and times as people read them. An absent figure is a dash, never a zero.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/units.h"

namespace berth {

inline constexpr const char* kAbsent = "-";

// "12,345.6"
std::string number_text(std::optional<double> number, int decimals);
// "12,345"
std::string whole_text(std::size_t count);
// "12,345 VMs", "1 VM"
std::string quantity_text(std::size_t count, const std::string& noun);
// "89.8%" for 0.898.
std::string percent_text(std::optional<double> share, int decimals = 1);
// "+1.20%", "-0.35%", "0.00%"
std::string change_text(std::optional<double> share);
// "2025-03-01 14:30", in UTC, for milliseconds since 1970.
std::string date_text(Millis time);

}  // namespace berth
