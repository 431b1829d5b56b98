// Adds up the time that VMs spend where a hard rule or a missing tag forbids.
#pragma once

#include <algorithm>
#include <cstdint>

#include "fleet/fit.h"
#include "simulate/results.h"
#include "simulate/schedule.h"

namespace berth {

// It keeps its own book of rules, since the fleet's also counts a VM where it is only bound for.
class BreachMeter {
 public:
  BreachMeter(const Schedule& schedule, const Fleet& fleet)
      : fleet_(fleet), rules_(schedule.trace().hosts), moving_(schedule.trace().rules.size()) {
    const Trace& trace = schedule.trace();
    for (Rule rule : trace.rules) {
      if (rule.soft) continue;
      for (VmId& member : rule.vms) member = schedule.vm_in_row(member.index());
      rules_.add(std::move(rule));
      applies_ = true;
    }
    const auto has_tags = [](const TraceVm& vm) { return vm.spec.needs && !vm.spec.needs->tags.empty(); };
    applies_ = applies_ || std::ranges::any_of(trace.vms, has_tags);
  }

  void elapse(Millis time) { vm_hours_ += static_cast<double>(breaches_) * to_hours(time); }

  // Call before the fleet applies the event.
  void observe(const Event& event) {
    if (!applies_ || !event.vm || !event.is_logged()) return;
    const VmId vm = event.vm;
    const bool arrives = event.type == EventType::kPlace || event.type == EventType::kMigrateEnd;
    const bool stops = event.type == EventType::kExit || event.type == EventType::kCrash;
    const int sets_off = (event.type == EventType::kMigrateStart ? 1 : 0) - (fleet_.migrating(vm) ? 1 : 0);
    breaches_ -= breaches_around(vm);
    if (arrives || stops) count(vm, fleet_.host_of(vm), -1);
    if (arrives) count(vm, event.host, +1);
    for (const RuleId rule : rules_.of(vm)) moving_[rule] += sets_off;
    breaches_ += breaches_around(vm);
  }

  void report(RunResult& result) const {
    if (applies_) result.breach_vm_hours = vm_hours_;
  }

 private:
  void count(VmId vm, HostId host, int change) {
    if (!host) return;
    rules_.count(vm, host, change);
    if (missing_tag(fleet_.spec(vm), fleet_.spec(host)) != nullptr) breaches_ += change;
  }

  // No group can move without parting, so that is no breach for as long as a member is in flight.
  std::int64_t breaches_around(VmId vm) const {
    std::int64_t total = 0;
    for (const RuleId rule : rules_.of(vm)) {
      if (rules_[rule].type != RuleType::kTogether || moving_[rule] == 0) total += rules_.breach(rule);
    }
    return total;
  }

  const Fleet& fleet_;
  RuleBook rules_;
  IdVector<RuleId, int> moving_;  // Members in flight.
  bool applies_ = false;
  std::int64_t breaches_ = 0;
  double vm_hours_ = 0;
};

}  // namespace berth
