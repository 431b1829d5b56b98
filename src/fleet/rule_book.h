// The rules, and how far each is from holding, kept up to date as VMs come and go.
// A domain is a host or a rack, by the rule's level. Hosts of unknown rack share one domain.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fleet/rule.h"
#include "fleet/specs.h"

namespace berth {

using Domain = Id<struct DomainTag>;

class RuleBook {
 public:
  struct Crowd {
    Domain domain;
    std::int64_t members = 0;
  };

  explicit RuleBook(const IdVector<HostId, HostSpec>& hosts);

  // Before any of its VMs is on a host.
  void add(Rule rule);
  // Before the VM is on a host. It must be newer than the rule's other members.
  void join(RuleId rule, VmId vm);
  // A VM arrives at (+1) or leaves (-1) a host.
  void count(VmId vm, HostId host, int change);

  IdRange<RuleId> ids() const { return rules_.ids(); }
  const Rule& operator[](RuleId rule) const { return rules_[rule]; }
  std::span<const RuleId> of(VmId vm) const {
    return vm.index() < memberships_.size() ? std::span(memberships_[vm]) : std::span<const RuleId>();
  }

  // The VM's first hard rule of that type, or none.
  RuleId first_hard(VmId vm, RuleType type) const {
    for (const RuleId rule : of(vm)) {
      if (rules_[rule].is_hard(type)) return rule;
    }
    return {};
  }

  // Racks are numbered from 0, in the order of their first hosts.
  Domain rack(HostId host) const { return racks_[host]; }
  Domain domain(RuleId rule, HostId host) const {
    return rules_[rule].level == RuleLevel::kRack ? rack(host) : Domain(host.index());
  }
  // The domains that have members, in order.
  std::span<const Crowd> crowds(RuleId rule) const { return tallies_[rule].crowds; }
  std::int64_t members_with(RuleId rule, HostId host) const;
  bool lists(RuleId rule, HostId host) const;

  // 0 when it holds. Otherwise the VMs that must move, or for a soft apart rule, the pairs too many.
  std::int64_t breach(RuleId rule) const { return tallies_[rule].breach; }
  std::int64_t total_breach(bool soft) const { return soft ? soft_breach_ : hard_breach_; }
  // What moving a member would add to the breach. `from` is none for a VM that has no host.
  std::int64_t breach_change(RuleId rule, HostId from, HostId to) const;

 private:
  struct Tally {
    std::vector<Crowd> crowds;
    std::int64_t breach = 0;
  };

  std::int64_t crowding(RuleId rule, std::int64_t members) const;

  IdVector<HostId, Domain> racks_;
  IdVector<RuleId, Rule> rules_;
  IdVector<RuleId, Tally> tallies_;
  IdVector<VmId, std::vector<RuleId>> memberships_;
  std::int64_t hard_breach_ = 0;
  std::int64_t soft_breach_ = 0;
};

}  // namespace berth
