// What the JSON reports share. Only src/report includes this, as nlohmann/json is slow to compile.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace berth {

using Json = nlohmann::ordered_json;

inline Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

template <typename Items, typename Convert>
Json array_json(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

// An ordered object copies all that it holds whenever it grows, which would dominate a large document.
inline Json object_with_room(std::size_t keys) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(keys);
  return object;
}

// Names come from file systems and tables, which promise no encoding.
inline std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace berth
