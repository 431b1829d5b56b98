// The commented berth.toml that `berth init` writes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platforms/registry.h"

namespace berth {

struct Starter {
  std::optional<PlatformInfo> platform;  // Without one, each platform's table is there as a comment.
  std::vector<std::string> addresses;
  std::string cluster;
  std::string ca_file;
  std::vector<std::string> fingerprints;  // Confirmed ones, in the order of the addresses.
  std::string proposal;                   // Empty if the cluster was not seen.

  std::string text() const;
};

}  // namespace berth
