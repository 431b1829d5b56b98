// Integrates power and overload from the CPU that VMs demand. A migrating VM loads its source.
#pragma once

#include <cstdint>

#include "fleet/fleet.h"
#include "simulate/results.h"

namespace berth {

class LoadMeter {
 public:
  // Without samples of use, a VM demands all of its cpus.
  LoadMeter(const Fleet& fleet, bool has_usage);

  // Call before the fleet applies the event.
  void observe(const Event& event);
  // The VM need not have arrived yet.
  void set_demand(VmId vm, MilliCpus size, float percent);
  void elapse(Millis duration);

  // Needs `result.host_hours`.
  void report(RunResult& result) const;

 private:
  using MicroCpus = std::int64_t;
  struct HostLoad {
    MicroCpus demand = 0;
    bool powered = true;
    double watts = 0;
    bool overloaded = false;
  };

  void add_demand(HostId host, MicroCpus change);

  const Fleet& fleet_;
  bool has_usage_;
  bool has_watts_ = true;
  IdVector<HostId, HostLoad> hosts_;
  IdVector<VmId, MicroCpus> demands_;
  double watts_ = 0;
  int overloaded_ = 0;
  double watt_hours_ = 0;
  double overloaded_hours_ = 0;
};

}  // namespace berth
