// The table of upgrades that hosts still need. docs/upgrade.md describes it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fleet/snapshot.h"
#include "predict/duration/history.h"

namespace berth {

inline constexpr std::size_t kMostUpgradesPerHost = 64;
inline constexpr int kMostPriority = 1'000'000;

// What is absent is left to the type's settings.
struct PendingUpgrade {
  std::string host;
  std::string type;
  std::string version;
  std::string model;
  std::optional<int> priority;
  std::optional<std::vector<std::string>> prerequisites;
  std::optional<std::vector<std::string>> subsumes;
  std::optional<Millis> deadline;
  std::optional<Millis> last_run;
  std::optional<bool> reboot;
  NamedFeatures features;  // The other columns.
  std::size_t line = 0;
};

// A row for the host `*` becomes one for each host. Throws InputError.
std::vector<PendingUpgrade> read_pending_upgrades(const std::filesystem::path& path, const Snapshot& snapshot,
                                                  std::vector<std::string>& warnings);

}  // namespace berth
