#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace berth {

// The value of an Authorization header.
std::string basic_authorization(const std::string& user, const std::string& password);

std::string base64_encoded(std::string_view bytes);
// Absent unless `text` is Base64, which may be broken into lines.
std::optional<std::string> base64_decoded(std::string_view text);

}  // namespace berth
