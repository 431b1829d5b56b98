// Numbers and lists as people read them, for explanations and reports alike.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace berth {

// An absent figure is a dash, never a zero.
inline constexpr const char* kAbsent = "-";

// "12,345.6"
std::string number_text(std::optional<double> number, int decimals);
// "89.8%" for 0.898.
std::string percent_text(std::optional<double> share, int decimals = 1);
// Whether a figure was rounded to nothing.
bool reads_as_zero(const std::string& figure);
// A duration that may be under a second: "45ms", "4.2s".
std::string pause_text(Millis duration);

// "a", "a and b", "a, b and c".
std::string list_text(const std::vector<std::string>& items, std::string_view conjunction = "and");

}  // namespace berth
