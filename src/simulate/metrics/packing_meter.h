// Integrates hosts in use and allocated cpus over time. It keeps its own count from the logged
// events, so room that is merely reserved does not count as use.
#pragma once

#include "fleet/fleet.h"
#include "simulate/results.h"

namespace berth {

class PackingMeter {
 public:
  explicit PackingMeter(const Fleet& fleet);

  // Call before the fleet applies the event.
  void observe(const Event& event);
  void elapse(Millis duration);

  // The means since the previous call.
  TimelinePoint close_interval(Millis time);
  void report(RunResult& result) const;

 private:
  // Each is an amount multiplied by the milliseconds for which it held.
  struct Sums {
    double time = 0;
    double hosts = 0;
    double host_cpus = 0;
    double vms = 0;
    double vm_cpus = 0;
  };

  void hold(HostId host, int change);

  const Fleet& fleet_;
  IdVector<HostId, int> held_;
  MilliCpus fleet_cpus_ = 0;
  std::int64_t hosts_ = 0;
  MilliCpus host_cpus_ = 0;
  MilliCpus vm_cpus_ = 0;
  std::int64_t peak_hosts_ = 0;
  std::size_t rejected_ = 0;
  std::size_t oversized_ = 0;
  std::size_t migrations_ = 0;
  Sums total_;
  Sums at_interval_start_;
};

}  // namespace berth
