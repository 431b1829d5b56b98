#include "formats/json/object.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace berth {

JsonObject::JsonObject(const JsonValue& value, std::span<const std::string_view> keys) : value_(value) {
  for (const JsonValue& member : value.members()) {
    if (std::ranges::find(keys, member.key()) == keys.end())
      member.fail("unknown key" + choices_hint(member.key(), keys));
  }
}

JsonValue JsonObject::at(std::string_view key) const {
  const std::optional<JsonValue> member = find(key);
  if (!member) fail(fmt::format("needs a value for the key {}", key));
  return *member;
}

void refuse_newer_version(const JsonValue& root, std::int64_t newest) {
  const std::optional<JsonValue> member = root.find("version");
  if (!member) return;
  const double version = member->number(1, std::numeric_limits<double>::max());
  if (version > static_cast<double>(newest)) {
    member->fail(fmt::format("version {} is newer than this program reads, which is {}; upgrade Berth",
                             version, newest));
  }
}

}  // namespace berth
