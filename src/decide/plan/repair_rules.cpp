#include <algorithm>
#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "decide/plan/move_price.h"
#include "decide/plan/repairs.h"

namespace berth {
namespace {

constexpr std::size_t kMaxGatheringPlaces = 6;

class RuleRepair {
 public:
  RuleRepair(Mover& mover, RuleId rule, const Attempt& attempt)
      : mover_(mover),
        fleet_(mover.draft().fleet()),
        rules_(fleet_.rules()),
        rule_(rule),
        attempt_(attempt) {}

  void run() {
    if (rules_[rule_].type == RuleType::kTogether && gather_all()) return;
    // Each success may open the way for a member that failed before.
    for (bool moved = true; moved && rules_.breach(rule_) > 0;) {
      moved = false;
      for (const VmId vm : offenders()) moved = move_offender(vm) || moved;
    }
  }

 private:
  Domain domain_of(VmId vm) const { return rules_.domain(rule_, fleet_.host_of(vm)); }
  std::int64_t gain_by_leaving(RuleId rule, VmId vm) const {
    return -rules_.breach_change(rule, fleet_.host_of(vm), {});
  }

  // First those whose leaving also mends other faults, then the cheapest to move.
  std::vector<VmId> offenders() const {
    const Draft& draft = mover_.draft();
    std::vector<std::tuple<std::int64_t, bool, Millis, VmId>> ranked;
    for (const VmId vm : rules_[rule_].vms) {
      if (!draft.movable(vm) || gain_by_leaving(rule_, vm) <= 0) continue;
      std::int64_t gain = 0;
      for (const RuleId rule : rules_.of(vm)) {
        const bool would_follow = rules_[rule].type == RuleType::kTogether && rules_.breach(rule) == 0;
        gain += would_follow ? 1 - std::ssize(rules_[rule].vms) : gain_by_leaving(rule, vm);
      }
      const HostId host = fleet_.host_of(vm);
      ranked.emplace_back(-gain, draft.cpu_excess(host) + draft.memory_excess(host) == 0,
                          move_price(draft, vm), vm);
    }
    std::ranges::sort(ranked);
    std::vector<VmId> vms;
    vms.reserve(ranked.size());
    for (const auto& entry : ranked) vms.push_back(std::get<VmId>(entry));
    return vms;
  }

  bool move_offender(VmId vm) {
    if (gain_by_leaving(rule_, vm) <= 0) return false;
    if (attempt_([&](const Then& accept) { return mend_by_moving(vm, accept); })) return true;
    if (rules_[rule_].type != RuleType::kApart || mover_.effort().evictions == 0) return false;
    // It may take the place of a member that has somewhere else to go.
    const HostFilter sideways = [&, own = domain_of(vm)](HostId host) {
      return rules_.domain(rule_, host) != own && rules_.members_with(rule_, host) > 0;
    };
    return attempt_([&](const Then& accept) {
      return mover_.relocate(vm, sideways, [&] {
        return std::ranges::any_of(rules_[rule_].vms, [&](VmId rival) {
          return domain_of(rival) == domain_of(vm) && mend_by_moving(rival, accept);
        });
      });
    });
  }

  bool mend_by_moving(VmId vm, const Then& accept) {
    const HostId from = fleet_.host_of(vm);
    return mover_.relocate(
        vm, [&](HostId host) { return rules_.breach_change(rule_, from, host) < 0; }, accept);
  }

  // Where most members already are, or else wherever one of them finds room.
  bool gather_all() {
    std::vector<RuleBook::Crowd> crowds(rules_.crowds(rule_).begin(), rules_.crowds(rule_).end());
    std::ranges::stable_sort(crowds, std::greater(), [this](const RuleBook::Crowd& crowd) {
      Millis staying = 0;
      for (const VmId vm : rules_[rule_].vms)
        staying += domain_of(vm) == crowd.domain ? move_price(mover_.draft(), vm) : 0;
      return std::pair(crowd.members, staying);
    });
    for (const RuleBook::Crowd& crowd :
         std::span(crowds).first(std::min(crowds.size(), kMaxGatheringPlaces))) {
      if (attempt_([&](const Then& accept) { return gather_in(crowd.domain, accept); })) return true;
    }
    const VmId first = rules_[rule_].vms.front();
    return attempt_([&](const Then& accept) {
      return mover_.relocate(first, {}, [&] { return gather_in(domain_of(first), accept); });
    });
  }

  bool gather_in(Domain domain, const Then& accept) {
    const auto stray =
        std::ranges::find_if(rules_[rule_].vms, [&](VmId vm) { return domain_of(vm) != domain; });
    if (stray == rules_[rule_].vms.end()) return accept();
    const HostFilter inside = [&](HostId host) { return rules_.domain(rule_, host) == domain; };
    return mover_.relocate(*stray, inside, [&] { return gather_in(domain, accept); });
  }

  Mover& mover_;
  const Fleet& fleet_;
  const RuleBook& rules_;
  RuleId rule_;
  const Attempt& attempt_;
};

}  // namespace

void repair_rules(Mover& mover, bool soft, const Attempt& attempt) {
  const RuleBook& rules = mover.draft().fleet().rules();
  // Rules that leave their VMs the least choice go first.
  for (const RuleType type : {RuleType::kOnHosts, RuleType::kTogether, RuleType::kApart}) {
    for (const RuleId rule : rules.ids()) {
      if (rules[rule].type == type && rules[rule].soft == soft && rules.breach(rule) > 0)
        RuleRepair(mover, rule, attempt).run();
    }
  }
}

}  // namespace berth
