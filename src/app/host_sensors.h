// What management controllers and Prometheus add to a platform's view of its cluster.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "control/host_power.h"
#include "platforms/bmc/power.h"
#include "platforms/prometheus/prometheus.h"
#include "store/database.h"

namespace berth {

// For one thread at a time.
class HostSensors {
 public:
  // Either of the first two may be null.
  HostSensors(std::shared_ptr<BmcPower> power, std::shared_ptr<Prometheus> prometheus,
              std::shared_ptr<Database> records)
      : power_(std::move(power)), prometheus_(std::move(prometheus)), records_(std::move(records)) {}

  // Tells hosts that are off from failed ones. A thorough look also fills in VMs' unknown use, and
  // hosts' health and power curves. A source that fails is a warning, and changes nothing.
  // It goes by the snapshot's `cluster`, and keeps a curve that a host already has.
  void complete(Snapshot& snapshot, Inventory::Look look, std::vector<std::string>& warnings);

  // From the latest thorough look.
  const std::vector<HostPower>& findings() const { return findings_; }

  // Without a snapshot, as when the platform is down, it checks what it can.
  std::vector<Diagnosis> diagnose(const Snapshot* snapshot);

 private:
  using Answers = std::map<std::string, BmcPower::Answer>;
  using Samples = std::map<std::string, std::vector<PowerSample>>;

  Answers ask_controllers(const Snapshot& snapshot, Inventory::Look look, std::vector<std::string>& warnings);
  Samples ask_prometheus(Snapshot& snapshot, std::vector<std::string>& warnings);
  void fit_curves(Snapshot& snapshot, Samples history, std::vector<std::string>& warnings);

  std::shared_ptr<BmcPower> power_;
  std::shared_ptr<Prometheus> prometheus_;
  std::shared_ptr<Database> records_;
  std::vector<HostPower> findings_;
  std::map<std::string, Millis> failed_at_;  // Of controllers, by host.
};

}  // namespace berth
