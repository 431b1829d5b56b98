#include "fleet/rule_book.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

namespace berth {
namespace {

// The members outside the largest crowd, after one leaves `from` and one joins `to`. Either may be none.
std::int64_t strays(std::span<const RuleBook::Crowd> crowds, Domain from, Domain to) {
  std::int64_t total = (to ? 1 : 0) - (from ? 1 : 0);
  std::int64_t largest = to ? 1 : 0;
  for (const auto& [domain, members] : crowds) {
    total += members;
    largest = std::max(largest, members + (domain == to ? 1 : 0) - (domain == from ? 1 : 0));
  }
  return total - largest;
}

}  // namespace

RuleBook::RuleBook(const IdVector<HostId, HostSpec>& hosts) {
  std::map<std::string_view, Domain> known;
  for (const HostSpec& host : hosts) racks_.add(known.try_emplace(host.rack, known.size()).first->second);
}

void RuleBook::add(Rule rule) {
  const RuleId id = tallies_.add({});
  for (const VmId vm : rule.vms) memberships_.grow_to(vm).push_back(id);
  rules_.add(std::move(rule));
}

void RuleBook::join(RuleId rule, VmId vm) {
  memberships_.grow_to(vm).push_back(rule);
  rules_[rule].vms.push_back(vm);
}

void RuleBook::count(VmId vm, HostId host, int change) {
  for (const RuleId rule : of(vm)) {
    Tally& tally = tallies_[rule];
    const std::int64_t added = change > 0 ? breach_change(rule, {}, host) : breach_change(rule, host, {});
    tally.breach += added;
    (rules_[rule].soft ? soft_breach_ : hard_breach_) += added;
    if (rules_[rule].type == RuleType::kOnHosts) continue;

    const Domain here = domain(rule, host);
    auto crowd = std::ranges::lower_bound(tally.crowds, here, {}, &Crowd::domain);
    if (crowd == tally.crowds.end() || crowd->domain != here) crowd = tally.crowds.insert(crowd, {here});
    crowd->members += change;
    if (crowd->members == 0) tally.crowds.erase(crowd);
  }
}

std::int64_t RuleBook::members_with(RuleId rule, HostId host) const {
  const Domain here = domain(rule, host);
  const auto crowd = std::ranges::lower_bound(tallies_[rule].crowds, here, {}, &Crowd::domain);
  return crowd != tallies_[rule].crowds.end() && crowd->domain == here ? crowd->members : 0;
}

bool RuleBook::lists(RuleId rule, HostId host) const {
  return std::ranges::binary_search(rules_[rule].hosts, host);
}

// What one more member adds to the breach of an apart rule, in a domain that has `members`.
std::int64_t RuleBook::crowding(RuleId rule, std::int64_t members) const {
  const std::int64_t beyond = std::max<std::int64_t>(members + 1 - rules_[rule].max, 0);
  return rules_[rule].soft ? beyond : std::min<std::int64_t>(beyond, 1);
}

std::int64_t RuleBook::breach_change(RuleId rule, HostId from, HostId to) const {
  if (rules_[rule].type == RuleType::kOnHosts) {
    return (to && !lists(rule, to) ? 1 : 0) - (from && !lists(rule, from) ? 1 : 0);
  }
  const Domain source = from ? domain(rule, from) : Domain();
  const Domain target = to ? domain(rule, to) : Domain();
  if (source == target) return 0;
  if (rules_[rule].type == RuleType::kTogether) return strays(crowds(rule), source, target) - breach(rule);
  return (to ? crowding(rule, members_with(rule, to)) : 0) -
         (from ? crowding(rule, members_with(rule, from) - 1) : 0);
}

}  // namespace berth
