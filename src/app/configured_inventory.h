// A platform's inventory, seen through berth.toml and Berth's own records.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "app/host_sensors.h"
#include "config/config.h"
#include "control/cluster.h"
#include "io/clock.h"
#include "store/database.h"

namespace berth {

struct Records {
  std::shared_ptr<Database> database;
  std::string failure;  // Why there is no state file, in which case `database` is an empty one in memory.
};

class ConfiguredInventory : public Inventory {
 public:
  ConfiguredInventory(Config config, Cluster cluster, Records records, std::shared_ptr<HostSensors> sensors,
                      std::function<Millis()> clock = wall_clock)
      : config_(std::move(config)),
        cluster_(std::move(cluster)),
        records_(std::move(records)),
        sensors_(std::move(sensors)),
        clock_(std::move(clock)) {}

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override;
  std::vector<Diagnosis> diagnose() override;

 private:
  Config config_;
  Cluster cluster_;
  Records records_;
  std::shared_ptr<HostSensors> sensors_;
  std::function<Millis()> clock_;
};

}  // namespace berth
