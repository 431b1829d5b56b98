// berth.toml, read and checked. docs/configuration.md lists its keys.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "control/apply_settings.h"
#include "decide/plan/settings.h"
#include "platforms/registry.h"
#include "store/state_place.h"

namespace berth {

struct Config {
  std::shared_ptr<const JsonDocument> document;
  ConfigPlace place;
  std::string cluster;
  StatePlace state;
  PlatformInfo platform;
  bool use_tags = true;  // Whether VMs' tags on the platform may make rules.
  PlanSettings plan;
  std::optional<double> memory_margin;
  Millis load_window_ms = 15 * kMinute;  // Zero goes by the platform's present reading.
  ApplySettings apply;

  JsonValue root() const { return JsonValue(*document); }
  std::optional<JsonValue> table(std::string_view name) const { return root().find(name); }
  Cluster connect() const { return platform.connect(member(root(), platform.name), place); }
};

// Throws InputError. The tables of platforms, Prometheus and power are left to their adapters.
Config read_config(JsonDocument document, const std::filesystem::path& folder,
                   std::span<const PlatformInfo> known = platforms());

// The file that `find_config` finds.
Config load_config(const std::optional<std::filesystem::path>& given);

}  // namespace berth
