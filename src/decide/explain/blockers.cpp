#include "decide/explain/blockers.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "decide/explain/contradictions.h"
#include "decide/explain/wording.h"

namespace berth {
namespace {

Blocker blocker(const std::string& subject, const std::string& lead, Refusal refusal) {
  return {subject, lead + refusal.reason, std::move(refusal.ruled_out), std::move(refusal.remedy)};
}

std::string overload_text(const Draft& draft, HostId host) {
  const Fleet& fleet = draft.fleet();
  const Resources& size = fleet.spec(host).size;
  std::vector<std::string> faults;
  if (fleet.free(host).memory < 0)
    faults.push_back(
        fmt::format("has {} more memory allocated than it may", gib_text(-fleet.free(host).memory)));
  if (fleet.use().memory_excess(host) > 0)
    faults.push_back(fmt::format("uses {} of its memory",
                                 percent_text(ratio(fleet.use().least_memory(host), size.memory), 0)));
  if (draft.cpu_excess(host) > 0)
    faults.push_back(
        fmt::format("uses {} of its CPU", percent_text(ratio(fleet.use().least_cpu(host), size.cpus), 0)));
  return fmt::format("{} still {}", fleet.spec(host).name, names_text(faults));
}

Blocker overload_blocker(const Draft& draft, HostId host) {
  const Fleet& fleet = draft.fleet();
  const bool for_memory = draft.memory_excess(host) > 0;
  const auto help = [&](VmId vm) {
    if (!for_memory) return fleet.use().cpu(vm).value_or(0);
    return fleet.free(host).memory < 0 ? fleet.spec(vm).held().memory : fleet.use().memory(vm).value_or(0);
  };
  const Resources& whole = fleet.spec(host).size;
  const std::int64_t size = for_memory ? whole.memory : whole.cpus;
  // Of the VMs that would help, the smallest movable one is the likeliest to find a place.
  const auto matters = [&](VmId vm) { return draft.movable(vm) && 100 * help(vm) >= size; };
  VmId example;
  const auto rank = [&](VmId vm) { return std::tuple(!matters(vm), matters(vm) ? help(vm) : -help(vm)); };
  for (const VmId vm : fleet.vms_on(host)) {
    if (help(vm) > 0 && (!example || rank(vm) < rank(example))) example = vm;
  }
  const std::string lead = overload_text(draft, host);
  if (!example) {
    return {.subject = fleet.spec(host).name,
            .reason = lead + ", and no VM on it is known to use any",
            .remedy = "give memory_used_gib for its VMs, or free memory on the host itself"};
  }
  if (draft.movable(example) && !matters(example)) {
    return {.subject = fleet.spec(host).name,
            .reason = lead + ", and the VMs that could move are too small to help",
            .remedy = "lower the load of its largest VMs, or let them move"};
  }
  return blocker(fleet.spec(host).name, fmt::format("{}, and {} ", lead, fleet.spec(example).label()),
                 why_it_stays(draft, example, for_memory ? Caution::kKnownUse : Caution::kWorstUse));
}

}  // namespace

Refusal why_broken(const Draft& draft, RuleId rule) {
  const Fleet& fleet = draft.fleet();
  const RuleBook& rules = fleet.rules();
  if (auto contradiction = rules[rule].soft ? std::nullopt : contradiction_of(fleet, rule))
    return *contradiction;
  const VmId offender = std::ranges::max(rules[rule].vms, {}, [&](VmId vm) {
    return std::tuple(rules.breach_change(rule, fleet.host_of(vm), {}) < 0, draft.movable(vm));
  });
  Refusal refusal =
      why_it_stays(draft, offender, rules[rule].soft ? Caution::kWorstUse : Caution::kKnownUse, rule);
  refusal.reason =
      fmt::format("{}, as {} {}", rules[rule].soft ? "is met as nearly as it can be" : "stays broken",
                  fleet.spec(offender).label(), refusal.reason);
  return refusal;
}

std::vector<Blocker> find_blockers(const Draft& draft) {
  const Fleet& fleet = draft.fleet();
  std::vector<Blocker> blockers;
  for (const RuleId rule : fleet.rules().ids()) {
    if (fleet.rules()[rule].soft || fleet.rules().breach(rule) == 0) continue;
    blockers.push_back(
        blocker(fleet.rules()[rule].name, rule_text(fleet, rule) + " ", why_broken(draft, rule)));
  }
  for (const HostId host : fleet.hosts()) {
    for (const VmId vm : draft.draining(host) ? fleet.vms_on(host) : std::span<const VmId>()) {
      if (!draft.must_leave(vm)) continue;
      const std::string lead =
          fmt::format("{} stays on {}. It ", fleet.spec(vm).label(), fleet.spec(host).name);
      blockers.push_back(blocker(fleet.spec(vm).name, lead, why_it_stays(draft, vm, Caution::kKnownUse)));
    }
    if (draft.cpu_excess(host) + draft.memory_excess(host) > 0)
      blockers.push_back(overload_blocker(draft, host));
  }
  return blockers;
}

}  // namespace berth
