#include "config/config_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "config/location.h"
#include "config/toml_document.h"

namespace berth {

ConfigFile read_config_file(const std::optional<std::filesystem::path>& given, std::string_view advice) {
  const std::optional<std::filesystem::path> path = find_config(given);
  if (!path)
    throw InputError(
        fmt::format("there is no berth.toml here, in ~/.config/berth or in /etc/berth; {}", advice));
  // Read first, since `absolute` throws for an empty path.
  JsonDocument document = read_toml(*path);
  return {.path = std::filesystem::absolute(*path), .document = std::move(document)};
}

bool has_platform(const JsonValue& root) {
  return std::ranges::any_of(platforms(),
                             [&](const PlatformInfo& known) { return root.find(known.name).has_value(); });
}

JsonObject checked_top(const JsonValue& root, std::span<const std::string_view> keys) {
  constexpr std::int64_t kVersion = 1;
  refuse_newer_version(root, kVersion);
  return {root, keys};
}

JsonObject checked_top(const JsonValue& root, std::span<const PlatformInfo> known) {
  std::vector<std::string_view> keys{"version", "cluster",    "state",    "use_tags", "prometheus", "power",
                                     "plan",    "apply",      "defaults", "hosts",    "vms",        "rules",
                                     "upgrade", "kubernetes", "scale",    "services", "database",   "serve"};
  for (const PlatformInfo& platform : known) keys.push_back(platform.name);
  return checked_top(root, keys);
}

}  // namespace berth
