// One round of a service, for programs.
#pragma once

#include <optional>
#include <string>

#include "app/scale/service_loop.h"

namespace berth {

// Null unless it is present and finite.
std::string number_json(std::optional<double> number);

// From `action` to `problems`, without braces.
std::string round_members(const ServiceReport& report);

// Without its digits, since the same failure may take another number of milliseconds each time.
std::string gist_of(std::string problem);

}  // namespace berth
