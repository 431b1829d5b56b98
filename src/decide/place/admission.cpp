#include "decide/place/admission.h"

#include <algorithm>

#include "fleet/fit.h"

namespace berth {
namespace {

// A newcomer that joined a moving group at its source would be left behind.
bool group_is_leaving(const Fleet& fleet, RuleId id, HostId host) {
  const RuleBook& rules = fleet.rules();
  const Rule& rule = rules[id];
  if (!rule.is_hard(RuleType::kTogether) || rules.crowds(id).size() < 2) return false;
  return std::ranges::any_of(rule.vms, [&](VmId member) {
    const HostId target = fleet.target_of(member);
    return fleet.host_of(member) && target && rules.domain(id, target) != rules.domain(id, host);
  });
}

bool has_member_on_the_move(const Fleet& fleet, const Rule& rule) {
  return std::ranges::any_of(rule.vms, [&](VmId member) { return fleet.has_target(member); });
}

bool has_moves_pending(const Fleet& fleet, HostId host) {
  const auto is_leaving = [&](VmId vm) { return fleet.has_target(vm); };
  return !fleet.vms_bound_for(host).empty() || std::ranges::any_of(fleet.vms_on(host), is_leaving);
}

// Newcomers go where a group is headed, so it would be parted for as long as it stood in a queue.
// Getting off a failing host matters more.
bool group_would_queue(const Fleet& fleet, HostId from, HostId to) {
  return !fleet.failing(from) && (has_moves_pending(fleet, from) || has_moves_pending(fleet, to));
}

// Only a move that waits for no other gets its room reserved, and is sure to be tried. Moves under one
// apart rule wait for each other, and so may those that gather a group from a rack's hosts.
bool group_can_follow(const Fleet& fleet, VmId vm, const Rule& group) {
  const auto is_company = [&](VmId member) { return member != vm && fleet.host_of(member); };
  return !fleet.rules().first_hard(vm, RuleType::kApart) && !has_member_on_the_move(fleet, group) &&
         (group.level == RuleLevel::kHost || std::ranges::none_of(group.vms, is_company));
}

}  // namespace

bool keeps_rules_amid_changes(const Fleet& fleet, VmId vm, HostId host) {
  const RuleBook& rules = fleet.rules();
  return std::ranges::all_of(rules.of(vm), [&](RuleId id) {
    const Rule& rule = rules[id];
    if (rule.soft || rule.type == RuleType::kOnHosts ||
        rules.domain(id, fleet.host_of(vm)) == rules.domain(id, host))
      return true;
    if (rule.type == RuleType::kTogether)
      return group_can_follow(fleet, vm, rule) && !group_would_queue(fleet, fleet.host_of(vm), host);
    // A member that moves within its rack counts there twice, which looks like a breach that may be traded.
    return rules.breach(id) == 0 || !has_member_on_the_move(fleet, rule);
  });
}

bool rules_admit(const Fleet& fleet, VmId vm, HostId host) {
  const auto rules = fleet.rules().of(vm);
  if (rules.empty() || fleet.host_of(vm)) return true;
  return !rule_against(fleet, vm, host) && !group_elsewhere(fleet, vm, host) &&
         std::ranges::none_of(rules, [&](RuleId rule) { return group_is_leaving(fleet, rule, host); });
}

}  // namespace berth
