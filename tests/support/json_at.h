#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace berth {

// The value at a JSON pointer, written out again with its keys sorted.
inline std::string at(const std::string& document, const std::string& pointer) {
  using nlohmann::json;
  return json::parse(document).at(json::json_pointer(pointer)).dump();
}

}  // namespace berth
