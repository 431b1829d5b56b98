#pragma once

#include <string>

namespace berth {

// The value of an Authorization header.
std::string basic_authorization(const std::string& user, const std::string& password);

}  // namespace berth
