// What every adapter needs to read its table of berth.toml, and to take a remote system's replies.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "formats/json/object.h"
#include "io/http.h"

namespace berth {

// Where the configuration is, for its relative paths.
struct ConfigPlace {
  std::filesystem::path folder;

  std::filesystem::path resolve(const JsonValue& path) const;
};

// From the file named by the key NAME_file, or the variable named by NAME_env. Absent if neither is
// given. The object's keys must include both. Throws an InputError that never shows the secret.
std::optional<std::string> read_secret(const JsonObject& table, std::string_view name,
                                       const ConfigPlace& place);

// From the keys `ca_file`, `fingerprint` and `timeout`.
HttpSettings read_http_settings(const JsonObject& table, const ConfigPlace& place);

// An https address, or an http one, without its last slash. It refuses credentials inside it.
std::string read_url(const JsonValue& url);

// Calls `read` with the reply's root. A reply that is not the JSON that `read` expects, which the
// accessors report as an InputError, becomes a RemoteError that names `source`.
template <typename Read>
auto read_reply(std::string_view body, const std::string& source, const Read& read) {
  try {
    const JsonDocument document = parse_json(body, "its reply", "an object");
    return read(JsonValue(document));
  } catch (const InputError& error) {
    throw RemoteError(RemoteError::Kind::kBroken, source, error.what());
  }
}

// Unlike JsonObject::at, it allows keys that Berth does not know.
inline JsonValue member(const JsonValue& object, std::string_view key) {
  if (const auto value = object.find(key)) return *value;
  object.fail("has no " + std::string(key));
}

}  // namespace berth
