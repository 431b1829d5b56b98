#include "decide/plan/mover.h"

#include <algorithm>
#include <functional>

#include "decide/place/admission.h"
#include "decide/plan/evictions.h"

namespace berth {
namespace {

constexpr std::size_t kMaxHostsToWake = 3;

template <typename Item>
bool has(const std::vector<Item>& items, Item item) {
  return std::ranges::find(items, item) != items.end();
}

// Runs `search` with `item` on the stack.
template <typename Item, typename Search>
bool with_pushed(std::vector<Item>& stack, Item item, const Search& search) {
  stack.push_back(item);
  const bool found = search();
  stack.erase(std::find(stack.rbegin(), stack.rend(), item).base() - 1);
  return found;
}

}  // namespace

bool Mover::spend(std::size_t work) {
  work_left_ -= static_cast<std::int64_t>(work);
  return work_left_ >= 0;
}

bool Mover::available(VmId vm) const { return draft_.movable(vm) && !has(engaged_, vm); }

// A host that the search is about to take a VM from may be hot for now, which allows a swap.
Misfit Mover::obstacle(VmId vm, HostId host) const {
  const bool will_give =
      std::ranges::any_of(engaged_, [&](VmId other) { return other != vm && fleet_.host_of(other) == host; });
  return will_give && !clearing_.empty() ? draft_.step_misfit(vm, host)
                                         : draft_.obstacle(vm, host, effort_.caution);
}

bool Mover::relocate(VmId vm, const HostFilter& allowed, const Then& then) {
  if (!available(vm) || draft_.moves_left() == 0) return false;
  if (relocate_directly(vm, allowed, then)) return true;
  if (effort_.may_wake && relocate_by_waking(vm, allowed, then)) return true;
  return make_room(vm, allowed, [&](HostId host) { return move_to(vm, host, then); });
}

bool Mover::relocate_directly(VmId vm, const HostFilter& allowed, const Then& then) {
  std::vector<HostId> tried;
  const std::vector<VmId> party = with_companions(fleet_, vm);
  const Resources need = held_by(fleet_, party);
  const HostFilter suitable = [&](HostId host) {
    --work_left_;
    if ((allowed && !allowed(host)) || has(tried, host) || !draft_.leaves_kept_room(host, need)) return false;
    if (std::ranges::any_of(party, [&](VmId member) { return draft_.refused(member, host); })) return false;
    const bool roomy = effort_.evictions > 0 || fleet_.free(host).covers(need);
    if (party.size() > 1 && !(roomy && might_run_all(fleet_, party, host))) return false;
    // The chooser tests the fit itself, and only heat is left to judge.
    return draft_.heat_misfit(vm, host, effort_.caution) == Misfit::kNone ||
           obstacle(vm, host) == Misfit::kNone;
  };
  while (tried.size() < effort_.targets && spend(8 + fleet_.host_count() / 16)) {
    const HostId host = choose_(vm, suitable);
    if (!host) return false;
    if (move_to(vm, host, then)) return true;
    tried.push_back(host);
  }
  return false;
}

bool Mover::relocate_by_waking(VmId vm, const HostFilter& allowed, const Then& then) {
  if (!spend(fleet_.host_count())) return false;
  const Draft::Mark mark = draft_.mark();
  std::size_t tried = 0;
  std::vector<HostId> sleepers = draft_.sleepers();
  if (allowed) std::erase_if(sleepers, std::not_fn(allowed));
  for (const HostId host : sleepers) {
    draft_.set_state(host, HostState::kOn);
    const bool suitable = obstacle(vm, host) == Misfit::kNone;
    if (suitable && move_to(vm, host, then)) return true;
    draft_.undo_to(mark);
    if (suitable && ++tried == kMaxHostsToWake) break;
  }
  return false;
}

bool Mover::move_to(VmId vm, HostId host, const Then& then) {
  const Draft::Mark mark = draft_.mark();
  const HostId from = fleet_.host_of(vm);
  if (effort_.amid_changes && !keeps_rules_amid_changes(fleet_, vm, host)) return false;
  if (!draft_.try_step({.vm = vm, .to = host})) return false;
  if (with_pushed(engaged_, vm, [&] { return bring_along(vm, from, then); })) return true;
  draft_.undo_to(mark);
  return false;
}

bool Mover::bring_along(VmId leader, HostId from, const Then& then) {
  const RuleBook& rules = fleet_.rules();
  for (const RuleId rule : rules.of(leader)) {
    const Domain left = rules.domain(rule, from);
    const Domain reached = rules.domain(rule, fleet_.host_of(leader));
    if (!rules[rule].is_hard(RuleType::kTogether) || left == reached) continue;
    for (const VmId member : rules[rule].vms) {
      if (!fleet_.host_of(member)) continue;  // It has exited, or is waiting.
      if (rules.domain(rule, fleet_.host_of(member)) != left || has(engaged_, member)) continue;
      const HostFilter beside_leader = [&](HostId host) { return rules.domain(rule, host) == reached; };
      const Then the_rest = [&] { return bring_along(leader, from, then); };
      if (rules[rule].level == RuleLevel::kRack) return relocate(member, beside_leader, the_rest);
      const HostId host = fleet_.host_of(leader);
      return available(member) && clear_way(member, host, [&] { return move_to(member, host, the_rest); });
    }
  }
  return then();
}

bool Mover::make_room(VmId vm, const HostFilter& allowed, const std::function<bool(HostId)>& then) {
  if (effort_.evictions == 0 || !spend(fleet_.host_count())) return false;
  return std::ranges::any_of(hosts_worth_clearing(draft_, vm, allowed, effort_.caution), [&](HostId host) {
    return !has(clearing_, host) && clear_way(vm, host, [&] { return then(host); });
  });
}

bool Mover::clear_way(VmId vm, HostId host, const Then& then) {
  if (obstacle(vm, host) == Misfit::kNone) return then();
  if (effort_.evictions == 0 || !spend(4 * fleet_.vms_on(host).size())) return false;

  const auto evictable = [&](VmId other) { return other != vm && available(other); };
  const HostFilter elsewhere = [&](HostId target) { return !has(clearing_, target); };
  const auto evict = [&](VmId other) {
    return relocate(other, elsewhere, [&] { return clear_way(vm, host, then); });
  };
  const std::vector<VmId> others =
      vms_in_the_way(draft_, vm, host, effort_.caution, effort_.evictions > 1, evictable);
  --effort_.evictions;
  const bool found = with_pushed(engaged_, vm, [&] {
    return with_pushed(clearing_, host, [&] { return std::ranges::any_of(others, evict); });
  });
  ++effort_.evictions;
  return found;
}

}  // namespace berth
