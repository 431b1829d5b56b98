#include "simulate/metrics/packing_meter.h"

#include <algorithm>
#include <utility>

#include "fleet/fit.h"

namespace berth {

PackingMeter::PackingMeter(const Fleet& fleet) : fleet_(fleet), held_(fleet.host_count()) {
  for (const HostId host : fleet.hosts()) fleet_cpus_ += fleet.spec(host).size.cpus;
}

void PackingMeter::observe(const Event& event) {
  switch (event.type) {
    case EventType::kPlace:
      hold(event.host, +1);
      vm_cpus_ += fleet_.spec(event.vm).size.cpus;
      break;
    case EventType::kExit:
    case EventType::kCrash:
      if (!event.host) break;
      hold(event.host, -1);
      if (fleet_.migrating(event.vm)) hold(fleet_.target_of(event.vm), -1);
      vm_cpus_ -= fleet_.spec(event.vm).size.cpus;
      break;
    case EventType::kReject:
      ++rejected_;
      if (!some_host_could_run(fleet_, event.vm)) ++oversized_;
      break;
    case EventType::kMigrateStart:
      hold(event.host, +1);
      ++migrations_;
      break;
    case EventType::kMigrateEnd:
      hold(fleet_.host_of(event.vm), -1);
      break;
    case EventType::kMigrateAbort:
      hold(event.host, -1);
      break;
    default:
      break;
  }
}

void PackingMeter::hold(HostId host, int change) {
  const bool was_empty = held_[host] == 0;
  held_[host] += change;
  if (!was_empty && held_[host] != 0) return;
  hosts_ += change;
  host_cpus_ += change * fleet_.spec(host).size.cpus;
}

void PackingMeter::elapse(Millis duration) {
  const auto time = static_cast<double>(duration);
  total_.time += time;
  total_.hosts += time * static_cast<double>(hosts_);
  total_.host_cpus += time * static_cast<double>(host_cpus_);
  total_.vms += time * static_cast<double>(fleet_.running_vms());
  total_.vm_cpus += time * static_cast<double>(vm_cpus_);
  peak_hosts_ = std::max(peak_hosts_, hosts_);
}

TimelinePoint PackingMeter::close_interval(Millis time) {
  const Sums start = std::exchange(at_interval_start_, total_);
  const double length = total_.time - start.time;
  const double vm_cpus = total_.vm_cpus - start.vm_cpus;
  return {.time = time,
          .hosts_in_use = (total_.hosts - start.hosts) / length,
          .allocated_share = ratio(vm_cpus / length, fleet_cpus_),
          .packing_density = share_of(vm_cpus, total_.host_cpus - start.host_cpus)};
}

void PackingMeter::report(RunResult& result) const {
  result.packing_density = share_of(total_.vm_cpus, total_.host_cpus);
  result.host_hours = total_.hosts / kHour;
  result.mean_hosts = share_of(total_.hosts, total_.time).value_or(hosts_);
  result.peak_hosts = static_cast<std::size_t>(std::max(peak_hosts_, hosts_));
  result.rejected = rejected_;
  result.oversized = oversized_;
  result.migrations = migrations_;
  result.moves_per_vm_day = share_of(migrations_, total_.vms / kDay);
}

}  // namespace berth
