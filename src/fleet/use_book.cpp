#include "fleet/use_book.h"

#include <algorithm>
#include <cmath>

#include "fleet/snapshot.h"

namespace berth {
namespace {

Mebibytes memory_limit(const HostSpec& host, double margin) {
  return std::llround(static_cast<double>(host.size.memory) * (1 - margin));
}

}  // namespace

UseBook::UseBook(const Snapshot& snapshot) {
  IdVector<HostId, Mebibytes> known_resident(snapshot.hosts.size());
  for (const SnapshotVm& vm : snapshot.vms) {
    if (!vm.spec.active()) {
      vms_.add({.cpu = 0, .memory = 0});
      continue;
    }
    vms_.add({vm.cpu_used, vm.memory_used, snapshot.hosts[vm.host].memory_used ? vm.host : HostId()});
    knows_any_cpu_ = knows_any_cpu_ || vm.cpu_used;
    known_resident[vm.host] += vm.memory_used.value_or(0);
  }
  for (const HostId id : snapshot.hosts.ids()) {
    const SnapshotHost& host = snapshot.hosts[id];
    // What the reading shows beyond its VMs. Page sharing makes this negative.
    const Mebibytes own =
        host.memory_used ? *host.memory_used - known_resident[id] : host.spec.reserved_memory;
    hosts_.add({.memory_readings = host.memory_used ? 1 : 0,
                .least_memory = own,
                .most_memory = std::max(own, host.spec.reserved_memory),
                .memory_limit = memory_limit(host.spec, snapshot.memory_margin)});
  }
}

UseBook::UseBook(const IdVector<HostId, HostSpec>& hosts) {
  for (const HostSpec& host : hosts) {
    hosts_.add({.least_memory = host.reserved_memory,
                .most_memory = host.reserved_memory,
                .memory_limit = memory_limit(host, kMemoryMargin)});
  }
}

void UseBook::set(VmId vm, const VmUse& use) {
  vms_.grow_to(vm) = {use.cpu, use.memory};
  knows_any_cpu_ = knows_any_cpu_ || use.cpu;
}

void UseBook::count(VmId vm, const Resources& size, HostId host, int change) {
  if (hosts_.empty()) return;
  const VmReading use = vm.index() < vms_.size() ? vms_[vm] : VmReading{};
  HostUse& sums = hosts_[host];
  sums.least_cpu += change * use.cpu.value_or(0);
  sums.most_cpu += change * use.cpu.value_or(size.cpus);
  sums.unknown_cpus += use.cpu ? 0 : change;
  sums.memory_readings += use.memory ? change : 0;
  sums.least_memory += change * use.memory.value_or(0);
  sums.most_memory += change * use.memory.value_or(use.measured_on == host ? 0 : size.memory);
}

Mebibytes UseBook::memory_excess(HostId host) const {
  return knows_memory(host) ? std::max<Mebibytes>(hosts_[host].least_memory - hosts_[host].memory_limit, 0)
                            : 0;
}

bool UseBook::has_real_room(HostId host, VmId vm, Mebibytes size, bool counted) const {
  if (!knows_memory(host) && !memory(vm)) return true;
  return hosts_[host].most_memory + (counted ? 0 : memory(vm).value_or(size)) <= hosts_[host].memory_limit;
}

}  // namespace berth
