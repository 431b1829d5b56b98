// Counts, changes and dates as people read them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/phrases.h"
#include "base/units.h"

namespace berth {

// "12,345"
std::string whole_text(std::size_t count);
// "12,345 VMs", "1 VM"
std::string quantity_text(std::size_t count, const std::string& noun);
// "+1.20%", "-0.35%", "0.00%"
std::string change_text(std::optional<double> share);
// "2025-03-01 14:30", in UTC, for milliseconds since 1970.
std::string date_text(Millis time);

}  // namespace berth
