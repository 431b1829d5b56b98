#include "config/state_config.h"

#include <array>

#include "config/config_file.h"
#include "config/location.h"

namespace berth {

StatePlace read_state_place(const JsonValue& root, const ConfigPlace& place) {
  const auto state = root.find("state");
  StatePlace result{.file = state ? place.resolve(*state) : default_state_file()};
  const auto database = root.find("database");
  if (!database) return result;
  if (state) database->fail("give state or [database], not both");
  if (const auto url = database->find("url"))
    url->fail("may hold a password, so it comes from a file or the environment; give url_file or url_env");
  static constexpr auto kKeys = std::to_array<std::string_view>({"url_file", "url_env"});
  const auto url = read_secret(JsonObject(*database, kKeys), "url", place);
  if (!url) database->fail("needs url_file or url_env");
  result.postgres = *url;
  return result;
}

StatePlace load_state_place(const std::optional<std::filesystem::path>& given) {
  const ConfigFile file = read_config_file(given, "name one with --config");
  const JsonValue root(file.document);
  // A misspelt `state` would otherwise send the command to the default records.
  checked_top(root, platforms());
  return read_state_place(root, {file.path.parent_path()});
}

}  // namespace berth
