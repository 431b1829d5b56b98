#include "config/state_config.h"

#include <array>

#include "config/location.h"
#include "config/toml_document.h"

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
  const std::optional<std::filesystem::path> path = find_config(given);
  if (!path)
    throw InputError(
        "there is no berth.toml here, in ~/.config/berth or in /etc/berth; name one with --config");
  const JsonDocument document = read_toml(*path);
  return read_state_place(JsonValue(document), {std::filesystem::absolute(*path).parent_path()});
}

}  // namespace berth
