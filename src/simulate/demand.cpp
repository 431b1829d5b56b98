#include "simulate/demand.h"

#include <cmath>
#include <utility>

namespace berth {

Demand::Demand(const Fleet& fleet, bool has_usage)
    : fleet_(fleet), has_usage_(has_usage), hosts_(fleet.host_count()) {
  for (const HostId host : fleet.hosts()) add(host, 0);
}

void Demand::observe(const Event& event) {
  if (!event.host) return;
  if (!event.vm) {
    add(event.host, 0);
  } else if (event.type == EventType::kPlace) {
    if (!has_usage_) vms_.grow_to(event.vm) = fleet_.spec(event.vm).size.cpus * kMicroPerMilli;
    add(event.host, vms_.grow_to(event.vm));
  } else if (event.type == EventType::kExit || event.type == EventType::kCrash) {
    add(event.host, -vms_[event.vm]);
  } else if (event.type == EventType::kMigrateEnd) {
    add(fleet_.host_of(event.vm), -vms_[event.vm]);
    add(event.host, vms_[event.vm]);
  }
}

void Demand::set(VmId vm, MilliCpus size, float percent) {
  const MicroCpus demand = std::llround(static_cast<double>(size * kMicroPerMilli) * percent / 100);
  const MicroCpus before = std::exchange(vms_.grow_to(vm), demand);
  if (vm.index() < fleet_.vm_count() && fleet_.host_of(vm)) add(fleet_.host_of(vm), demand - before);
}

void Demand::add(HostId host, MicroCpus change) {
  hosts_[host].demand += change;
  if (!std::exchange(hosts_[host].changed, true)) changed_.push_back(host);
}

}  // namespace berth
