#include "fleet/fleet.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace berth {

Fleet::Fleet(IdVector<HostId, HostSpec> hosts)
    : host_specs_(std::move(hosts)), residents_(host_specs_.size()), changes_(host_specs_.size()) {
  for (const HostSpec& host : host_specs_) {
    rooms_.add({.capacity = host.allocatable(), .free = host.allocatable()});
  }
}

VmId Fleet::add_vm(VmSpec spec) {
  whereabouts_.add({});
  return vm_specs_.add(std::move(spec));
}

HostId Fleet::apply(const Event& event) {
  const VmId vm = event.vm;
  const Whereabouts before = vm ? whereabouts_[vm] : Whereabouts{};
  switch (event.type) {
    case EventType::kPlace:
      ensure(!before.host, "a VM is placed once");
      set_target(vm, {});
      set_host(vm, event.host);
      return {};
    case EventType::kExit:
      ensure(before.host && before.host == event.host, "a VM exits from its own host");
      set_target(vm, {});
      set_host(vm, {});
      return before.target;
    case EventType::kMigrateStart:
      ensure(before.host && before.host != event.host && !before.migrating, "a VM moves from rest");
      set_target(vm, event.host);
      whereabouts_[vm].migrating = true;
      return before.host;
    case EventType::kMigrateEnd:
    case EventType::kMigrateAbort:
      ensure(before.migrating && before.target == event.host, "only a migration in flight ends");
      set_target(vm, {});
      if (event.type == EventType::kMigrateEnd) set_host(vm, event.host);
      return before.host;
    case EventType::kReserve:
      ensure(!before.target, "a VM has one reservation");
      set_target(vm, event.host);
      return {};
    case EventType::kReject:
    case EventType::kRelease:
      ensure(!before.migrating, "a migration keeps its room");
      set_target(vm, {});
      return {};
    case EventType::kPowerOn:
      set_state(event.host, HostState::kBooting);
      return {};
    case EventType::kBooted:
      set_state(event.host, HostState::kOn);
      return {};
    case EventType::kPowerOff:
      set_state(event.host, HostState::kOff);
      return {};
  }
  return {};
}

void Fleet::set_host(VmId vm, HostId host) {
  const HostId old = std::exchange(whereabouts_[vm].host, host);
  shift_room(vm, old, host);
  if (old) {
    residents_[old].erase(std::ranges::lower_bound(residents_[old], vm));
    --running_vms_;
  }
  if (host) {
    residents_[host].insert(std::ranges::lower_bound(residents_[host], vm), vm);
    ++running_vms_;
  }
}

void Fleet::set_target(VmId vm, HostId target) {
  whereabouts_[vm].migrating = false;
  shift_room(vm, std::exchange(whereabouts_[vm].target, target), target);
}

void Fleet::set_state(HostId host, HostState state) {
  rooms_[host].state = state;
  changes_.touch(host);
}

void Fleet::shift_room(VmId vm, HostId from, HostId to) {
  if (from) {
    rooms_[from].free += vm_specs_[vm].size;
    --rooms_[from].holders;
    changes_.touch(from);
  }
  if (to) {
    rooms_[to].free -= vm_specs_[vm].size;
    ++rooms_[to].holders;
    changes_.touch(to);
  }
}

}  // namespace berth
