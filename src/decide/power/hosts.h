// What the power policies ask about one host.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "fleet/fleet.h"

namespace berth {

// Without a curve, that of a typical server: half its full power when idle.
inline double watts_for(const HostSpec& host, double cpus_used) {
  constexpr double kTypicalIdleWattsPerCpu = 4;
  const double cpus = to_cpus(host.size.cpus);
  if (!host.watts.empty()) return host.watts_at(cpus_used / cpus);
  return kTypicalIdleWattsPerCpu * (cpus + std::clamp(cpus_used, 0.0, cpus));
}

inline double full_watts_per_cpu(const HostSpec& host) {
  return watts_for(host, to_cpus(host.size.cpus)) / to_cpus(host.size.cpus);
}

inline bool is_on_or_booting(const Fleet& fleet, HostId host) {
  return fleet.state(host) == HostState::kOn || fleet.state(host) == HostState::kBooting;
}

inline Millis longest_boot_ms(const Fleet& fleet) {
  Millis longest = 0;
  for (const HostId host : fleet.hosts()) longest = std::max(longest, fleet.spec(host).boot_ms);
  return longest;
}

// Where the VM will be once the moves under way have ended.
inline HostId destination(const Fleet& fleet, VmId vm) {
  return fleet.target_of(vm) ? fleet.target_of(vm) : fleet.host_of(vm);
}

// Visits the active VMs whose destination is the host.
template <typename Visit>
void for_each_staying(const Fleet& fleet, HostId host, const Visit& visit) {
  for (const auto vms : {fleet.vms_on(host), fleet.vms_bound_for(host)}) {
    for (const VmId vm : vms) {
      if (destination(fleet, vm) == host && fleet.spec(vm).active()) visit(vm);
    }
  }
}

// Whether all its VMs are on their way out, so that it is about to be switched off.
inline bool is_emptying(const Fleet& fleet, HostId host) {
  const auto leaving = [&](VmId vm) { return fleet.target_of(vm) || !fleet.spec(vm).holds_room(); };
  return std::ranges::all_of(fleet.vms_on(host), leaving) && fleet.occupied(host) &&
         fleet.vms_bound_for(host).empty();
}

// Young's interval, at which the expected lost work equals the time spent on checkpoints.
// Absent where the host is not known to fail, or the VM should end first.
inline std::optional<Millis> young_interval(const VmProfile& vm, const HostSpec& host) {
  if (!vm.checkpoint_ms || !host.mtbf_ms) return std::nullopt;
  const double interval =
      std::sqrt(2 * static_cast<double>(*vm.checkpoint_ms) * static_cast<double>(*host.mtbf_ms));
  const Millis rounded = std::max<Millis>(std::llround(interval), kMinute);
  return rounded < vm.declared_run_ms.value_or(kNever) ? std::optional(rounded) : std::nullopt;
}

}  // namespace berth
