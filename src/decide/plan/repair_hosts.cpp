#include <algorithm>
#include <functional>
#include <tuple>
#include <vector>

#include "decide/plan/repairs.h"

namespace berth {
namespace {

// Moves VMs off the host while that lowers its excess: the cheapest that ends the excess alone,
// or failing that, the one that lowers it most.
template <typename Excess>
void relieve(Mover& mover, HostId host, const Excess& excess, const Attempt& attempt) {
  Fleet& fleet = mover.draft().fleet();
  std::vector<VmId> refused;
  while (excess(host) > 0) {
    const std::int64_t before = excess(host);
    std::vector<std::tuple<std::int64_t, bool, Mebibytes, VmId>> ranked;
    for (const VmId vm : std::vector(fleet.vms_on(host).begin(), fleet.vms_on(host).end())) {
      if (!mover.draft().movable(vm) || std::ranges::count(refused, vm) > 0) continue;
      const bool has_company = std::ranges::any_of(
          fleet.rules().of(vm), [&](RuleId rule) { return fleet.rules()[rule].type == RuleType::kTogether; });
      Trial without(fleet);
      without.move(vm, {});
      if (excess(host) < before)
        ranked.emplace_back(excess(host), has_company, fleet.spec(vm).size.memory, vm);
    }
    std::ranges::sort(ranked);
    const bool moved = std::ranges::any_of(ranked, [&](const auto& entry) {
      const VmId vm = std::get<VmId>(entry);
      if (attempt([&](const Then& accept) { return mover.relocate(vm, {}, accept); })) return true;
      refused.push_back(vm);
      return false;
    });
    if (!moved) return;
  }
}

}  // namespace

void drain_hosts(Mover& mover, const Attempt& attempt) {
  const Draft& draft = mover.draft();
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
  for (const VmId vm : vms) {
    if (draft.draining(fleet.host_of(vm)))
      attempt([&](const Then& accept) { return mover.relocate(vm, {}, accept); });
  }
}

void relieve_memory(Mover& mover, const Attempt& attempt) {
  const Draft& draft = mover.draft();
  const auto excess = [&draft](HostId host) { return draft.memory_excess(host); };
  for (const HostId host : draft.fleet().hosts()) relieve(mover, host, excess, attempt);
}

void relieve_cpu(Mover& mover, const Attempt& attempt) {
  const Draft& draft = mover.draft();
  const auto excess = [&draft](HostId host) { return draft.cpu_excess(host); };
  for (const HostId host : draft.fleet().hosts()) relieve(mover, host, excess, attempt);
}

}  // namespace berth
