#include <algorithm>
#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "decide/plan/move_price.h"
#include "decide/plan/repairs.h"

namespace berth {
namespace {

// Moves VMs off the host while that lowers its excess: the cheapest that ends the excess alone,
// or failing that, the one that lowers it most. Moves that each free under a point of the host's `size`
// are kept only if they end the excess.
template <typename Excess>
void relieve(Mover& mover, HostId host, std::int64_t size, const Excess& excess, const Attempt& attempt) {
  Fleet& fleet = mover.draft().fleet();
  std::vector<VmId> refused;
  Draft::Mark worthwhile = mover.draft().mark();
  while (excess(host) > 0) {
    const std::int64_t before = excess(host);
    std::vector<std::tuple<std::int64_t, bool, Millis, VmId>> ranked;
    for (const VmId vm : std::vector(fleet.vms_on(host).begin(), fleet.vms_on(host).end())) {
      if (!mover.draft().movable(vm) || std::ranges::count(refused, vm) > 0) continue;
      const bool has_company = std::ranges::any_of(
          fleet.rules().of(vm), [&](RuleId rule) { return fleet.rules()[rule].type == RuleType::kTogether; });
      const Millis price = move_price(mover.draft(), vm);
      Trial without(fleet);
      without.move(vm, {});
      if (excess(host) < before) ranked.emplace_back(excess(host), has_company, price, vm);
    }
    std::ranges::sort(ranked);
    const bool moved = std::ranges::any_of(ranked, [&](const auto& entry) {
      const VmId vm = std::get<VmId>(entry);
      if (attempt([&](const Then& accept) { return mover.relocate(vm, {}, accept); })) return true;
      refused.push_back(vm);
      return false;
    });
    if (!moved) {
      mover.draft().undo_to(worthwhile);
      return;
    }
    if (100 * (before - excess(host)) >= size) worthwhile = mover.draft().mark();
  }
}

std::vector<VmId> vms_to_drain(const Draft& draft) {
  const Fleet& fleet = draft.fleet();
  std::vector<VmId> vms;
  for (const HostId host : fleet.hosts()) {
    if (draft.draining(host)) vms.insert(vms.end(), fleet.vms_on(host).begin(), fleet.vms_on(host).end());
  }
  // The hardest to place choose first.
  std::ranges::stable_sort(vms, std::greater(), [&](VmId vm) {
    const VmSpec& spec = fleet.spec(vm);
    return std::tuple(spec.needs || !fleet.rules().of(vm).empty(), spec.held().memory, spec.held().cpus);
  });
  std::erase_if(vms, [&draft](VmId vm) { return !draft.movable(vm); });
  return vms;
}

bool still_to_drain(const Draft& draft, VmId vm) { return draft.draining(draft.fleet().host_of(vm)); }

bool relocate_all(Mover& mover, std::span<const VmId> vms, const Then& accept) {
  if (vms.empty()) return accept();
  const Then the_rest = [&] { return relocate_all(mover, vms.subspan(1), accept); };
  return still_to_drain(mover.draft(), vms.front()) ? mover.relocate(vms.front(), {}, the_rest) : the_rest();
}

}  // namespace

void drain_hosts(Mover& mover, const Attempt& attempt) {
  for (const VmId vm : vms_to_drain(mover.draft())) {
    attempt([&](const Then& accept) {
      return still_to_drain(mover.draft(), vm) && mover.relocate(vm, {}, accept);
    });
  }
}

void drain_at_once(Mover& mover, const Attempt& attempt) {
  attempt([&](const Then& accept) { return relocate_all(mover, vms_to_drain(mover.draft()), accept); });
}

void relieve_memory(Mover& mover, const Attempt& attempt) {
  const Draft& draft = mover.draft();
  const auto excess = [&draft](HostId host) { return draft.memory_excess(host); };
  for (const HostId host : draft.fleet().hosts()) {
    relieve(mover, host, draft.fleet().spec(host).size.memory, excess, attempt);
  }
}

void relieve_cpu(Mover& mover, const Attempt& attempt) {
  const Draft& draft = mover.draft();
  const auto excess = [&draft](HostId host) { return draft.cpu_excess(host); };
  for (const HostId host : draft.fleet().hosts()) {
    relieve(mover, host, draft.fleet().spec(host).size.cpus, excess, attempt);
  }
}

}  // namespace berth
