#include "fleet/fleet.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "fleet/snapshot.h"

namespace berth {
namespace {

void relist(IdVector<HostId, std::vector<VmId>>& lists, VmId vm, HostId from, HostId to) {
  if (from) lists[from].erase(std::ranges::lower_bound(lists[from], vm));
  if (to) lists[to].insert(std::ranges::lower_bound(lists[to], vm), vm);
}

IdVector<HostId, HostSpec> specs_of(const Snapshot& snapshot) {
  IdVector<HostId, HostSpec> specs;
  for (const SnapshotHost& host : snapshot.hosts) specs.add(host.spec);
  return specs;
}

}  // namespace

Fleet::Fleet(IdVector<HostId, HostSpec> hosts, std::span<const Rule> rules)
    : host_specs_(std::move(hosts)),
      residents_(host_specs_.size()),
      expected_(host_specs_.size()),
      rules_(host_specs_),
      changes_(host_specs_.size()) {
  for (const HostSpec& host : host_specs_) {
    rooms_.add({.capacity = host.allocatable(), .free = host.allocatable()});
  }
  for (const Rule& rule : rules) rules_.add(rule);
}

Fleet::Fleet(const Snapshot& snapshot) : Fleet(specs_of(snapshot), snapshot.rules) {
  use_ = UseBook(snapshot);
  for (const HostId host : hosts()) set_state(host, snapshot.hosts[host].state);
  expect_vms(snapshot.vms.size());
  for (const SnapshotVm& vm : snapshot.vms) set_host(add_vm(vm.spec), vm.host);
}

VmId Fleet::add_vm(VmSpec spec, std::span<const RuleId> rules) {
  const VmId vm = whereabouts_.add({});
  for (const RuleId rule : rules) rules_.join(rule, vm);
  return vm_specs_.add(std::move(spec));
}

HostId Fleet::apply(const Event& event) {
  if (event.vm) return apply_to_vm(event);
  apply_to_host(event);
  return {};
}

HostId Fleet::apply_to_vm(const Event& event) {
  const VmId vm = event.vm;
  const Whereabouts before = whereabouts_[vm];
  switch (event.type) {
    case EventType::kPlace:
      ensure(!before.host, "a VM is on one host");
      set_waiting(vm, false);
      set_target(vm, {});
      set_host(vm, event.host);
      return {};
    case EventType::kExit:
    case EventType::kCrash:
      ensure((before.host || before.waiting) && before.host == event.host, "a VM leaves its own host");
      set_waiting(vm, event.type == EventType::kCrash);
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
      if (event.type == EventType::kMigrateEnd) {
        set_host(vm, event.host);
        vm_specs_[vm].last_moved = event.time;
      }
      return before.host;
    case EventType::kReserve:
      ensure(!before.target, "a VM has one reservation");
      set_target(vm, event.host);
      return {};
    case EventType::kQueue:
      ensure(!before.host, "only a VM without a host waits");
      set_waiting(vm, true);
      return {};
    default:
      ensure(event.type == EventType::kReject || event.type == EventType::kRelease, "the event is a VM's");
      ensure(!before.migrating, "a migration keeps its room");
      if (event.type == EventType::kReject) set_waiting(vm, false);
      set_target(vm, {});
      return {};
  }
}

void Fleet::apply_to_host(const Event& event) {
  const HostId host = event.host;
  switch (event.type) {
    case EventType::kPowerOn:
      set_state(host, HostState::kBooting);
      break;
    case EventType::kBooted:
      set_state(host, failing(host) ? HostState::kMaintenance : HostState::kOn);
      break;
    case EventType::kClose:
      set_state(host, HostState::kMaintenance);
      break;
    case EventType::kShutdown:
      set_state(host, HostState::kShuttingDown);
      break;
    case EventType::kHostWarn:
      rooms_[host].failing = true;
      if (state(host) == HostState::kOn) set_state(host, HostState::kMaintenance);
      break;
    case EventType::kHostFail:
      rooms_[host].failing = false;
      set_state(host, HostState::kFailed);
      break;
    default:
      ensure(event.type == EventType::kPowerOff || event.type == EventType::kHostRepair,
             "the event is a host's");
      set_state(host, HostState::kOff);
  }
}

void Fleet::set_use(VmId vm, const VmUse& use) {
  const VmSpec& spec = vm_specs_[vm];
  if (!spec.active()) return;
  if (!use_.is_open()) {
    use_ = UseBook(host_specs_);
    for (const VmId each : vms()) count_use(each, +1);
  }
  count_use(vm, -1);
  use_.set(vm, use);
  count_use(vm, +1);
}

void Fleet::count_use(VmId vm, int change) {
  if (!vm_specs_[vm].active()) return;
  for (const HostId host : {whereabouts_[vm].host, whereabouts_[vm].target}) {
    if (host) use_.count(vm, vm_specs_[vm].size, host, change);
  }
}

void Fleet::set_waiting(VmId vm, bool waiting) {
  if (std::exchange(whereabouts_[vm].waiting, waiting) == waiting) return;
  if (waiting) {
    waiting_.push_back(vm);
  } else {
    waiting_.erase(std::ranges::find(waiting_, vm));
  }
}

void Fleet::set_host(VmId vm, HostId host) {
  const HostId old = std::exchange(whereabouts_[vm].host, host);
  shift_room(vm, old, host);
  relist(residents_, vm, old, host);
  if (old) --running_vms_;
  if (host) ++running_vms_;
}

void Fleet::set_target(VmId vm, HostId target) {
  whereabouts_[vm].migrating = false;
  const HostId old = std::exchange(whereabouts_[vm].target, target);
  if (old == target) return;
  shift_room(vm, old, target);
  relist(expected_, vm, old, target);
}

void Fleet::set_state(HostId host, HostState state) {
  rooms_[host].state = state;
  changes_.touch(host);
}

void Fleet::shift_room(VmId vm, HostId from, HostId to) {
  const VmSpec& spec = vm_specs_[vm];
  for (const auto& [host, change] : {std::pair(from, -1), std::pair(to, +1)}) {
    if (!host) continue;
    rules_.count(vm, host, change);
    if (spec.active()) use_.count(vm, spec.size, host, change);
    if (!spec.holds_room()) continue;
    rooms_[host].free -= {change * spec.size.cpus, change * spec.size.memory};
    rooms_[host].holders += change;
    changes_.touch(host);
  }
}

}  // namespace berth
