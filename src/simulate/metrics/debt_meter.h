// DVLA's measures of how long-lived VMs and tenants are spread, judged with hindsight.
// A VM counts as long-lived if it runs past the long-lived edge, or past the end of the trace.
#pragma once

#include <span>

#include "fleet/fleet.h"
#include "fleet/history.h"
#include "simulate/results.h"
#include "simulate/schedule.h"
#include "simulate/settings.h"

namespace berth {

class DebtMeter {
 public:
  DebtMeter(const Schedule& schedule, const ReplaySettings& settings);

  // Looks at the fleet as it is, and returns its debt in hosts.
  double sample(const Fleet& fleet, const History& history);
  void report(RunResult& result) const;

 private:
  void sample_tenants(std::span<const VmId> vms, const History& history);

  MetricSettings settings_;
  IdVector<VmId, MilliCpus> lasting_cpus_;  // Zero for a VM that is not long-lived.
  bool measurable_ = false;
  // Sums over the samples.
  std::size_t samples_ = 0;
  double long_lived_cpus_ = 0;
  double holder_cpus_ = 0;
  std::size_t holders_ = 0;
  std::size_t stranded_ = 0;
  double debt_ = 0;
  std::size_t tenant_vms_ = 0;
  std::size_t crowded_vms_ = 0;
};

// The change in packing density per change in the allocated share, over the intervals in which
// demand fell. Absent if it never did.
std::optional<double> sensitivity(std::span<const TimelinePoint> timeline);

}  // namespace berth
