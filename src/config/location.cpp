#include "config/location.h"

#include <unistd.h>

#include <cstdlib>

namespace berth {

std::filesystem::path default_state_file() {
  if (const char* state = secure_getenv("XDG_STATE_HOME"))
    return std::filesystem::path(state) / "berth/berth.db";
  const char* home = secure_getenv("HOME");
  if (geteuid() == 0 || home == nullptr) return "/var/lib/berth/berth.db";
  return std::filesystem::path(home) / ".local/state/berth/berth.db";
}

}  // namespace berth
