// What the commands' own JSON documents share.
#pragma once

#include <string>
#include <utility>

#include "report/json.h"

namespace berth {

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

// What --json prints: the version, then the members.
inline std::string document_text(Json members) {
  Json document = object_with_room(members.size() + 1);
  document["version"] = 1;
  for (auto& [key, value] : members.get_ref<Json::object_t&>()) document[key] = std::move(value);
  return dump(document, 2) + '\n';
}

}  // namespace berth
