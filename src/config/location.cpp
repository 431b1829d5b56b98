#include "config/location.h"

#include <unistd.h>

#include <cstdlib>
#include <vector>

namespace berth {
namespace {

// Null also for one that is empty.
const char* variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

}  // namespace

std::optional<std::filesystem::path> find_config(const std::optional<std::filesystem::path>& given) {
  if (given) return given;
  if (const char* named = variable("BERTH_CONFIG")) return named;
  std::vector<std::filesystem::path> places{"berth.toml"};
  if (const char* folder = variable("XDG_CONFIG_HOME")) {
    places.push_back(std::filesystem::path(folder) / "berth/berth.toml");
  } else if (const char* home = variable("HOME")) {
    places.push_back(std::filesystem::path(home) / ".config/berth/berth.toml");
  }
  places.emplace_back("/etc/berth/berth.toml");
  for (const std::filesystem::path& place : places) {
    // A broken link is an error to report, not a reason to act on the next file's cluster.
    std::error_code unreadable;
    if (std::filesystem::exists(std::filesystem::symlink_status(place, unreadable))) return place;
  }
  return std::nullopt;
}

std::filesystem::path default_state_file() {
  if (const char* state = variable("XDG_STATE_HOME")) return std::filesystem::path(state) / "berth/berth.db";
  const char* home = variable("HOME");
  if (geteuid() == 0 || home == nullptr) return "/var/lib/berth/berth.db";
  return std::filesystem::path(home) / ".local/state/berth/berth.db";
}

}  // namespace berth
