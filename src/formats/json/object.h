// A JSON object whose keys are all known, so that a misspelt one is never silently ignored.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/json/value.h"

namespace berth {

// A key whose value is null counts as absent.
class JsonObject {
 public:
  // Throws InputError unless `value` is an object with no keys but these.
  JsonObject(const JsonValue& value, std::span<const std::string_view> keys);

  std::optional<JsonValue> find(std::string_view key) const { return value_.find(key); }
  // Throws InputError if it is absent.
  JsonValue at(std::string_view key) const;

  [[noreturn]] void fail(const std::string& cause) const { value_.fail(cause); }

 private:
  JsonValue value_;
};

// Call it before looking at other keys, since a newer format may have new ones. No `version` means 1.
void refuse_newer_version(const JsonValue& root, std::int64_t newest);

}  // namespace berth
