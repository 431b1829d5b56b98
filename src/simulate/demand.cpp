#include "simulate/demand.h"

#include <cmath>
#include <utility>

namespace berth {

Demand::Demand(const Fleet& fleet, bool has_usage)
    : fleet_(fleet), has_usage_(has_usage), hosts_(fleet.host_count()) {
  for (const HostId host : fleet.hosts()) add(host, {}, 0);
}

void Demand::observe(const Event& event) {
  if (!event.host) return;
  if (!event.vm) {
    add(event.host, {}, 0);
  } else if (event.type == EventType::kPlace) {
    if (!has_usage_) vms_.grow_to(event.vm).demand = fleet_.spec(event.vm).size.cpus * kMicroPerMilli;
    add(event.host, vms_.grow_to(event.vm), +1);
  } else if (event.type == EventType::kExit || event.type == EventType::kCrash) {
    add(event.host, vms_[event.vm], -1);
  } else if (event.type == EventType::kMigrateEnd) {
    add(fleet_.host_of(event.vm), vms_[event.vm], -1);
    add(event.host, vms_[event.vm], +1);
  }
}

void Demand::set(VmId vm, MilliCpus size, float percent) {
  replace(vm, {std::llround(static_cast<double>(size * kMicroPerMilli) * percent / 100),
               vms_.grow_to(vm).memory});
}

void Demand::set_memory(VmId vm, Mebibytes used) { replace(vm, {vms_.grow_to(vm).demand, used}); }

void Demand::replace(VmId vm, const Use& use) {
  const Use before = std::exchange(vms_[vm], use);
  if (vm.index() < fleet_.vm_count() && fleet_.host_of(vm))
    add(fleet_.host_of(vm), {use.demand - before.demand, use.memory - before.memory}, +1);
}

void Demand::add(HostId host, const Use& use, int sign) {
  hosts_[host].demand += sign * use.demand;
  hosts_[host].memory += sign * use.memory;
  if (!std::exchange(hosts_[host].changed, true)) changed_.push_back(host);
}

}  // namespace berth
