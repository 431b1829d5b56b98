// What every reader of berth.toml begins with: finding the file, and checking its top level.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "formats/json/object.h"
#include "platforms/registry.h"

namespace berth {

struct ConfigFile {
  std::filesystem::path path;  // Absolute.
  JsonDocument document;
};

// The file that `find_config` finds. If there is none, the InputError ends with `advice`.
ConfigFile read_config_file(const std::optional<std::filesystem::path>& given, std::string_view advice);

bool has_platform(const JsonValue& root);

// Each throws InputError for a newer version, or for a key other than those given, or those of any file.
JsonObject checked_top(const JsonValue& root, std::span<const std::string_view> keys);
JsonObject checked_top(const JsonValue& root, std::span<const PlatformInfo> known);

}  // namespace berth
