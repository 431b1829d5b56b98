#include "config/location.h"

#include <unistd.h>

#include <vector>

#include "io/environment.h"

namespace berth {

std::optional<std::filesystem::path> find_config(const std::optional<std::filesystem::path>& given) {
  if (given) return given;
  if (std::filesystem::path named = environment_variable("BERTH_CONFIG"); !named.empty()) return named;
  std::vector<std::filesystem::path> places{"berth.toml"};
  if (const std::filesystem::path folder = environment_variable("XDG_CONFIG_HOME"); !folder.empty()) {
    places.push_back(folder / "berth/berth.toml");
  } else if (const std::filesystem::path home = environment_variable("HOME"); !home.empty()) {
    places.push_back(home / ".config/berth/berth.toml");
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
  if (const std::filesystem::path state = environment_variable("XDG_STATE_HOME"); !state.empty())
    return state / "berth/berth.db";
  const std::filesystem::path home = environment_variable("HOME");
  if (geteuid() == 0 || home.empty()) return "/var/lib/berth/berth.db";
  return home / ".local/state/berth/berth.db";
}

}  // namespace berth
