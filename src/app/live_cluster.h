// The configured cluster: its platform, seen through berth.toml and Berth's own records.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "control/apply_settings.h"
#include "control/cluster.h"
#include "decide/plan/settings.h"
#include "store/database.h"

namespace berth {

struct Config;
class HostSensors;

struct LiveCluster {
  std::string name;
  std::string platform;
  std::shared_ptr<Database> records;
  // Its snapshots have the name, overrides, rules, power states and load of the configuration.
  Cluster cluster;
  PlanSettings plan;  // The defaults for flags.
  ApplySettings apply;
  std::shared_ptr<const HostSensors> sensors;
};

// One who only reads can do without a state file that cannot be created.
enum class Access : std::uint8_t { kReadOnly, kReadWrite };

// Without a path it looks in the usual places. Nothing is contacted yet.
LiveCluster open_cluster(const std::optional<std::filesystem::path>& config,
                         Access access = Access::kReadWrite);
LiveCluster open_configured(const Config& config, Access access);
// For reading and writing, with a platform that is connected already. Snapshots are dated by `clock`.
LiveCluster open_connected(const Config& config, Cluster cluster, std::function<Millis()> clock);

}  // namespace berth
