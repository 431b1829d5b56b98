// The JSON of the commands whose whole result is a few values. It spares them nlohmann/json's headers.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace berth {

using TextMembers = std::vector<std::pair<const char*, std::string>>;
using Fact = std::variant<std::nullptr_t, bool, std::size_t, std::string, std::vector<std::string>,
                          std::vector<TextMembers>>;
using Facts = std::vector<std::pair<const char*, Fact>>;

// One line, which begins with the version.
std::string facts_json(const Facts& facts);

}  // namespace berth
