#include "simulate/trace_rules.h"

#include "fleet/fit.h"

namespace berth {

TraceRules::TraceRules(const Schedule& schedule) : rules_(schedule.trace().rules) {
  for (std::size_t index = 0; index < rules_.size(); ++index) {
    for (const VmId row : rules_[index].vms)
      memberships_.grow_to(schedule.vm_in_row(row.index())).emplace_back(index);
    rules_[index].vms.clear();
  }
}

IdVector<VmId, bool> barred_vms(const Schedule& schedule) {
  const TraceRules rules(schedule);
  Fleet empty(schedule.trace().hosts, rules.without_members());
  IdVector<VmId, bool> barred(schedule.vm_count());
  for (const VmId vm : schedule.vms()) {
    const VmSpec& spec = schedule.vm(vm).spec;
    if (spec.needs || !rules.of(vm).empty())
      barred[vm] = !some_host_could_run(empty, empty.add_vm(spec, rules.of(vm)));
  }
  return barred;
}

}  // namespace berth
