// What goes wrong now and then in a living cluster. It happens far more often than in a real one.
#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "simulate/living/population.h"

namespace berth {

enum class Mishap : std::uint8_t {
  kHotHost,     // VMs of one host use all their cpus for some hours.
  kBrokenRule,  // Someone moves a VM next to one that it must stay apart from.
  kDegradedHost,
  kFailedHost,  // The platform restarts its VMs elsewhere after a few minutes.
};

class Mishaps {
 public:
  Mishaps(SimulatedCluster& cluster, Population& population, std::uint64_t seed)
      : cluster_(cluster), population_(population), random_(seed, "mishaps") {}

  // Mends what is due, and leaves to chance what the time that has passed brings.
  void catch_up(Millis passed_ms);
  void hold_off_until(Millis time) { calm_until_ = time; }
  // False if no host or rule lends itself to it now.
  bool cause(Mishap mishap);

 private:
  HostId any_host(const std::function<bool(HostId)>& suits);
  Millis hours_from_now(double least, double most);
  bool heat_a_host();
  bool break_a_rule();
  bool degrade_a_host();
  bool fail_a_host();

  SimulatedCluster& cluster_;
  Population& population_;
  Random random_;
  Millis calm_until_ = 0;
  Millis restart_from_ = 0;
  std::map<HostId, Millis> faulty_until_;
};

}  // namespace berth
