// The one definition of whether a VM fits a host.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fleet/fleet.h"
#include "fleet/misfit.h"

namespace berth {

// The first reason why `vm` cannot be added to `host`. Room already reserved for it there is its own.
// A move may leave a broken hard rule as broken as it was. Together rules are not judged here,
// since their members have to part while they move.
Misfit misfit(const Fleet& fleet, VmId vm, HostId host);

inline bool fits(const Fleet& fleet, VmId vm, HostId host) {
  return misfit(fleet, vm, host) == Misfit::kNone;
}

// The first reason that would remain if the host were on and empty.
Misfit lasting_misfit(const Fleet& fleet, VmId vm, HostId host);

bool some_host_could_run(const Fleet& fleet, VmId vm);

// The hard apart or on_hosts rule that the VM would break further by going to `host`, or none.
RuleId rule_against(const Fleet& fleet, VmId vm, HostId host);

// For a VM that has no host: a hard together rule whose members are all elsewhere, or none.
RuleId group_elsewhere(const Fleet& fleet, VmId vm, HostId host);

// The VM, and those that hard host-level together rules would bring along from where it is.
std::vector<VmId> with_companions(const Fleet& fleet, VmId vm);

Resources held_by(const Fleet& fleet, std::span<const VmId> vms);

// Whether hard rules hold it, or a companion, to listed hosts or to one rack.
bool is_pinned(const Fleet& fleet, VmId vm);

// Whether each of the VMs might run on the host, were it on and empty.
bool might_run_all(const Fleet& fleet, std::span<const VmId> vms, HostId host);

// The first tag that the VM requires and the host lacks, or null.
const std::string* missing_tag(const VmSpec& vm, const HostSpec& host);

inline bool may_migrate(const VmSpec& vm) { return vm.migratable && vm.automation != Automation::kForbidden; }

// Whether it is on a host that is up, may migrate, and is not already bound for another host.
inline bool free_to_move(const Fleet& fleet, VmId vm) {
  return may_migrate(fleet.spec(vm)) && fleet.host_of(vm) && !fleet.target_of(vm) &&
         is_up(fleet.state(fleet.host_of(vm)));
}

}  // namespace berth
