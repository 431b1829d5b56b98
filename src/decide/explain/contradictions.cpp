#include "decide/explain/contradictions.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <span>
#include <vector>

#include "decide/explain/wording.h"

namespace berth {
namespace {

// VMs that hard together rules bind to one another, directly or through others.
struct Bound {
  std::set<VmId> vms;
  std::set<RuleId> rules;  // Every hard rule of those VMs.
};

bool binds(const Rule& rule, RuleLevel level) {
  return rule.type == RuleType::kTogether && (rule.level == RuleLevel::kHost || level == RuleLevel::kRack);
}

Bound bound_to(const RuleBook& rules, VmId first, RuleLevel level) {
  Bound bound{.vms = {first}};
  for (std::vector<VmId> pending{first}; !pending.empty();) {
    const VmId vm = pending.back();
    pending.pop_back();
    for (const RuleId rule : rules.of(vm)) {
      if (rules[rule].soft || !bound.rules.insert(rule).second || !binds(rules[rule], level)) continue;
      for (const VmId member : rules[rule].vms) {
        if (bound.vms.insert(member).second) pending.push_back(member);
      }
    }
  }
  return bound;
}

Refusal conflict(const RuleBook& rules, RuleId subject, const std::set<RuleId>& involved,
                 const std::string& why) {
  std::vector<std::string> others;
  for (const RuleId rule : involved) {
    if (rule != subject) others.push_back(rules[rule].name);
  }
  if (others.empty())
    return {.reason = "cannot be met: " + why,
            .remedy = "change the rule, make it soft, or add hosts that suit it"};
  return {.reason = fmt::format("contradicts {}: {}", names_text(others), why),
          .remedy = "remove one of these rules, or make it soft"};
}

// The hosts that tags and on_hosts rules leave to all of `vms`. Adds the rules that narrow them to
// `involved`.
std::vector<HostId> common_hosts(const Fleet& fleet, const std::set<VmId>& vms, std::set<RuleId>& involved) {
  const RuleBook& rules = fleet.rules();
  std::vector<HostId> hosts;
  for (const HostId host : fleet.hosts()) hosts.push_back(host);
  for (const VmId vm : vms) {
    std::erase_if(hosts,
                  [&](HostId host) { return missing_tag(fleet.spec(vm), fleet.spec(host)) != nullptr; });
    for (const RuleId rule : rules.of(vm)) {
      if (!rules[rule].is_hard(RuleType::kOnHosts)) continue;
      if (std::erase_if(hosts, [&](HostId host) { return !rules.lists(rule, host); }) > 0)
        involved.insert(rule);
    }
  }
  return hosts;
}

std::set<RuleId> binding_rules(const RuleBook& rules, const Bound& bound, RuleLevel level) {
  std::set<RuleId> binding;
  for (const RuleId rule : bound.rules) {
    if (binds(rules[rule], level)) binding.insert(rule);
  }
  return binding;
}

std::optional<Refusal> together_and_apart(const Fleet& fleet, RuleId subject, const Bound& bound,
                                          RuleLevel level) {
  const RuleBook& rules = fleet.rules();
  for (const RuleId apart : bound.rules) {
    if (rules[apart].type != RuleType::kApart || rules[apart].level != level) continue;
    std::vector<VmId> both;
    std::ranges::set_intersection(rules[apart].vms, bound.vms, std::back_inserter(both));
    std::set<RuleId> involved = binding_rules(rules, bound, level);
    involved.insert(apart);
    if (std::ssize(both) <= rules[apart].max || !involved.contains(subject)) continue;
    return conflict(rules, subject, involved, names_of(fleet, both) + " must be both together and apart");
  }
  return std::nullopt;
}

std::optional<Refusal> no_common_host(const Fleet& fleet, RuleId subject, const Bound& bound) {
  std::set<RuleId> involved = binding_rules(fleet.rules(), bound, RuleLevel::kHost);
  const std::vector<HostId> hosts = common_hosts(fleet, bound.vms, involved);
  if (!involved.contains(subject) && fleet.rules()[subject].type != RuleType::kOnHosts) return std::nullopt;
  const std::string names = names_of(fleet, bound.vms);
  if (hosts.empty())
    return conflict(fleet.rules(), subject, involved,
                    "no host is allowed, by rules and required tags, for " + names);
  Resources total;
  for (const VmId vm : bound.vms) total += fleet.spec(vm).held();
  if (std::ranges::any_of(hosts, [&](HostId host) { return fleet.capacity(host).covers(total); }))
    return std::nullopt;
  return conflict(fleet.rules(), subject, involved,
                  fmt::format("no allowed host is large enough for {} ({})", names, size_text(total)));
}

std::optional<Refusal> too_few_domains(const Fleet& fleet, RuleId subject, RuleId apart) {
  const Rule& rule = fleet.rules()[apart];
  std::set<RuleId> involved{apart};
  std::set<Domain> domains;
  for (const VmId vm : rule.vms) {
    for (const HostId host : common_hosts(fleet, {vm}, involved))
      domains.insert(fleet.rules().domain(apart, host));
    if (std::ssize(domains) * rule.max >= std::ssize(rule.vms)) return std::nullopt;
  }
  if (!involved.contains(subject)) return std::nullopt;
  const char* kind = rule.level == RuleLevel::kRack ? "rack" : "host";
  return conflict(fleet.rules(), subject, involved,
                  fmt::format("{} must be apart, with only {} to go to", names_of(fleet, rule.vms),
                              count_text(domains.size(), kind)));
}

}  // namespace

std::optional<Refusal> contradiction_of(const Fleet& fleet, RuleId rule) {
  // Enough for any rule written by hand, and keeps a huge one from taking quadratic time.
  constexpr std::size_t kMaxMembers = 64;
  const RuleBook& rules = fleet.rules();
  std::set<RuleId> aparts;
  for (const VmId vm : std::span(rules[rule].vms).first(std::min(rules[rule].vms.size(), kMaxMembers))) {
    const Bound on_host = bound_to(rules, vm, RuleLevel::kHost);
    if (auto found = together_and_apart(fleet, rule, on_host, RuleLevel::kHost)) return found;
    if (auto found = together_and_apart(fleet, rule, bound_to(rules, vm, RuleLevel::kRack), RuleLevel::kRack))
      return found;
    if (auto found = no_common_host(fleet, rule, on_host)) return found;
    for (const RuleId other : rules.of(vm)) {
      if (!rules[other].is_hard(RuleType::kApart) || !aparts.insert(other).second) continue;
      if (auto found = too_few_domains(fleet, rule, other)) return found;
    }
  }
  return std::nullopt;
}

}  // namespace berth
