// TOML as a JsonDocument, so that one set of strict accessors reads both.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "formats/json/document.h"

namespace berth {

// Dates become text. Throws InputError for bad syntax, a secret written in the file, or a file above
// the limits.
JsonDocument read_toml(const std::filesystem::path& path);
JsonDocument parse_toml(std::string_view text, std::string name);

}  // namespace berth
