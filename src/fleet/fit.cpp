#include "fleet/fit.h"

#include <algorithm>
#include <vector>

#include "fleet/topology_fit.h"

namespace berth {
namespace {

Misfit state_misfit(HostState state) {
  if (state == HostState::kOn) return Misfit::kNone;
  if (state == HostState::kMaintenance) return Misfit::kHostClosed;
  return state == HostState::kFailed ? Misfit::kHostFailed : Misfit::kHostOff;
}

Misfit kind_misfit(const VmSpec& vm, const HostSpec& host) {
  if (missing_tag(vm, host) != nullptr) return Misfit::kMissingTag;
  return vm.size.cpus > host.size.cpus ? Misfit::kWiderThanHost : Misfit::kNone;
}

Misfit room_misfit(const Resources& need, const Resources& room) {
  if (need.cpus > room.cpus) return Misfit::kCpus;
  return need.memory > room.memory ? Misfit::kMemory : Misfit::kNone;
}

bool forbids(const Fleet& fleet, RuleId id, VmId vm, HostId host) {
  const RuleBook& rules = fleet.rules();
  if (rules[id].soft || rules[id].type == RuleType::kTogether) return false;
  // A reservation was judged when it was made, and already counts as a member there.
  return fleet.target_of(vm) != host && rules.breach_change(id, fleet.host_of(vm), host) > 0;
}

}  // namespace

const std::string* missing_tag(const VmSpec& vm, const HostSpec& host) {
  if (!vm.needs) return nullptr;
  const auto lacking = std::ranges::find_if(vm.needs->tags, [&host](const std::string& tag) {
    return !std::ranges::binary_search(host.tags, tag);
  });
  return lacking == vm.needs->tags.end() ? nullptr : &*lacking;
}

RuleId rule_against(const Fleet& fleet, VmId vm, HostId host) {
  for (const RuleId rule : fleet.rules().of(vm)) {
    if (forbids(fleet, rule, vm, host)) return rule;
  }
  return {};
}

RuleId group_elsewhere(const Fleet& fleet, VmId vm, HostId host) {
  const RuleBook& rules = fleet.rules();
  for (const RuleId rule : rules.of(vm)) {
    if (!rules[rule].is_hard(RuleType::kTogether)) continue;
    if (!rules.crowds(rule).empty() && rules.members_with(rule, host) == 0) return rule;
  }
  return {};
}

std::vector<VmId> with_companions(const Fleet& fleet, VmId vm) {
  std::vector<VmId> party{vm};
  for (std::size_t index = 0; index < party.size(); ++index) {
    for (const RuleId id : fleet.rules().of(party[index])) {
      const Rule& rule = fleet.rules()[id];
      if (!rule.is_hard(RuleType::kTogether) || rule.level != RuleLevel::kHost) continue;
      for (const VmId member : rule.vms) {
        if (fleet.host_of(member) == fleet.host_of(vm) && std::ranges::count(party, member) == 0)
          party.push_back(member);
      }
    }
  }
  return party;
}

Resources held_by(const Fleet& fleet, std::span<const VmId> vms) {
  Resources total;
  for (const VmId vm : vms) total += fleet.spec(vm).held();
  return total;
}

bool is_pinned(const Fleet& fleet, VmId vm) {
  const RuleBook& rules = fleet.rules();
  const auto pins = [&rules](RuleId id) {
    const Rule& rule = rules[id];
    return !rule.soft && (rule.type == RuleType::kOnHosts ||
                          (rule.type == RuleType::kTogether && rule.level == RuleLevel::kRack));
  };
  const auto binds = [&rules](RuleId id) { return rules[id].type == RuleType::kTogether; };
  if (std::ranges::none_of(rules.of(vm), binds)) return std::ranges::any_of(rules.of(vm), pins);
  return std::ranges::any_of(with_companions(fleet, vm),
                             [&](VmId member) { return std::ranges::any_of(rules.of(member), pins); });
}

bool some_host_could_run(const Fleet& fleet, VmId vm) {
  for (const HostId host : fleet.hosts()) {
    if (lasting_misfit(fleet, vm, host) == Misfit::kNone) return true;
  }
  return false;
}

bool might_run_all(const Fleet& fleet, std::span<const VmId> vms, HostId host) {
  return std::ranges::all_of(vms, [&](VmId vm) {
    const Misfit reason = lasting_misfit(fleet, vm, host);
    return reason == Misfit::kNone || reason == Misfit::kTopologyUnknown;
  });
}

Misfit misfit(const Fleet& fleet, VmId vm, HostId host) {
  const VmSpec& spec = fleet.spec(vm);
  const bool counted = fleet.target_of(vm) == host;
  if (const Misfit reason = state_misfit(fleet.state(host)); reason != Misfit::kNone) return reason;
  if (const Misfit reason = kind_misfit(spec, fleet.spec(host)); reason != Misfit::kNone) return reason;
  if (rule_against(fleet, vm, host)) return Misfit::kRule;
  if (const Misfit reason = room_misfit(counted ? Resources{} : spec.held(), fleet.free(host));
      reason != Misfit::kNone) {
    return reason;
  }
  if (spec.active() && !fleet.use().has_real_room(host, vm, spec.size.memory, counted))
    return Misfit::kUsedMemory;
  if (!topology_matters(spec, fleet.spec(host))) return Misfit::kNone;

  std::vector<const VmSpec*> others;
  for (const auto vms : {fleet.vms_on(host), fleet.vms_bound_for(host)}) {
    for (const VmId other : vms) {
      if (other != vm && fleet.spec(other).holds_room()) others.push_back(&fleet.spec(other));
    }
  }
  return topology_misfit(spec, host, fleet.spec(host), others);
}

Misfit lasting_misfit(const Fleet& fleet, VmId vm, HostId host) {
  const VmSpec& spec = fleet.spec(vm);
  if (const Misfit reason = kind_misfit(spec, fleet.spec(host)); reason != Misfit::kNone) return reason;
  for (const RuleId rule : fleet.rules().of(vm)) {
    if (fleet.rules()[rule].type == RuleType::kOnHosts && forbids(fleet, rule, vm, host))
      return Misfit::kRule;
  }
  if (const Misfit reason = room_misfit(spec.held(), fleet.capacity(host)); reason != Misfit::kNone)
    return reason;
  return topology_matters(spec, fleet.spec(host)) ? topology_misfit(spec, host, fleet.spec(host), {})
                                                  : Misfit::kNone;
}

}  // namespace berth
