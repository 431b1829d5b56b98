// The notices in the services' scope.
#pragma once

#include <string>

namespace berth::serve {

// A JSON array of the API's `Service`, without `plan`, in order of name.
inline constexpr const char* kServicesNotice = "services";

// A JSON array of [seconds, load, forecast, replicas, wanted], oldest first.
inline std::string history_notice(const std::string& service) { return "history of " + service; }

}  // namespace berth::serve
