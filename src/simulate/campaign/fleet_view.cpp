#include "simulate/campaign/fleet_view.h"

#include <map>
#include <utility>

namespace berth {
namespace {

void add_vm(FleetView& view, const Fleet& fleet, VmId vm, HostId host) {
  VmSpec spec = fleet.spec(vm);
  if (fleet.target_of(vm)) {
    spec.migratable = false;
    view.settled = false;
  }
  view.snapshot.vms.add({.spec = std::move(spec),
                         .host = host,
                         .cpu_used = fleet.use().cpu(vm),
                         .memory_used = fleet.use().memory(vm)});
  view.fleet_ids.add(host == fleet.host_of(vm) ? vm : VmId());
}

void add_rules(FleetView& view, const RuleBook& book) {
  std::map<RuleId, std::vector<VmId>> members;
  for (const VmId vm : view.fleet_ids.ids()) {
    if (!view.fleet_ids[vm]) continue;
    for (const RuleId rule : book.of(view.fleet_ids[vm])) members[rule].push_back(vm);
  }
  for (auto& [rule, vms] : members) view.snapshot.rules.emplace_back(book[rule]).vms = std::move(vms);
}

}  // namespace

FleetView view_of(const Fleet& fleet) {
  FleetView view;
  for (const HostId host : fleet.hosts()) {
    HostState state = fleet.state(host);
    // Nothing is to wake a host that has warned of a failure.
    if (fleet.failing(host) && !is_up(state)) state = HostState::kFailed;
    if (state == HostState::kBooting || state == HostState::kShuttingDown) ++view.switching;
    view.snapshot.hosts.add({.spec = fleet.spec(host), .state = state});
    for (const auto vms : {fleet.vms_on(host), fleet.vms_bound_for(host)}) {
      for (const VmId vm : vms) add_vm(view, fleet, vm, host);
    }
  }
  view.settled = view.settled && view.switching == 0;
  add_rules(view, fleet.rules());
  return view;
}

}  // namespace berth
