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

std::vector<std::string> starting_breaches(const Trace& trace) {
  RuleBook rules(trace.hosts);
  for (const Rule& rule : trace.rules) rules.add(rule);
  std::vector<std::string> breaches;
  for (std::size_t row = 0; row < trace.vms.size(); ++row) {
    const TraceVm& vm = trace.vms[row];
    if (!vm.host) continue;
    rules.count(VmId(row), vm.host, +1);
    if (const std::string* tag = missing_tag(vm.spec, trace.hosts[vm.host]))
      breaches.push_back(vm.spec.name + "'s need for the tag " + *tag);
  }
  for (const RuleId rule : rules.ids()) {
    if (!rules[rule].soft && rules.breach(rule) > 0) breaches.push_back("the rule " + rules[rule].name);
  }
  return breaches;
}

}  // namespace berth
