#pragma once

#include <string_view>

namespace berth {

// The journal knows a step that was left out as a downgrade by this detail, so these words never change.
inline constexpr std::string_view kWouldDowngrade = "the host has a later version than the list";

// Whether both are dotted numbers written alike, such as 2.10.1 and 2.9, and `version` is the higher.
// Versions follow no one scheme, so any doubt is a no.
bool is_plainly_later(std::string_view version, std::string_view other);

}  // namespace berth
