// What management controllers and Prometheus add to a platform's view of its cluster.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config/config.h"
#include "control/host_power.h"
#include "platforms/bmc/power.h"
#include "platforms/prometheus/prometheus.h"
#include "store/database.h"

namespace berth {

// For one thread at a time.
class HostSensors {
 public:
  // Reads [power] and [prometheus], where the configuration has them. Nothing is contacted yet.
  explicit HostSensors(const Config& config);

  // Gives the cluster its power, and Prometheus's load history in place of the platform's own.
  void equip(Cluster& cluster) const;

  // Tells hosts that are off from failed ones. A thorough look also fills in their health and power
  // curves. A source that fails is a warning, and changes nothing.
  // It goes by the snapshot's `cluster`, and keeps a curve that a host already has.
  void complete(Snapshot& snapshot, Inventory::Look look, Database& records,
                std::vector<std::string>& warnings);

  // From the latest thorough look.
  const std::vector<HostPower>& findings() const { return findings_; }

  // If the platform is down, it checks what it can without.
  std::vector<Diagnosis> diagnose(Inventory& platform);

 private:
  using Answers = std::map<std::string, BmcPower::Answer>;
  using Samples = std::map<std::string, std::vector<PowerSample>>;

  Answers ask_controllers(const Snapshot& snapshot, Inventory::Look look, std::vector<std::string>& warnings);
  Samples ask_prometheus(const Snapshot& snapshot, std::vector<std::string>& warnings);
  void fit_curves(Snapshot& snapshot, Samples history, Database& records, std::vector<std::string>& warnings);

  std::shared_ptr<BmcPower> power_;
  std::shared_ptr<Prometheus> prometheus_;
  std::vector<HostPower> findings_;
  std::map<std::string, Millis> failed_at_;  // Of controllers, by host.
};

}  // namespace berth
