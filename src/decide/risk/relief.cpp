// The moves that lower risk.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "decide/power/hosts.h"

#include "decide/risk/review.h"

namespace berth {
namespace {

// Of a host's VMs, only those whose leaving would help most are tried against the targets.
constexpr std::size_t kVmsTried = 6;

// Makes the move from the host that gains most, if any is worth its price.
bool make_best_move(const RiskReview& review, HostId host, std::span<const HostId> targets) {
  const double hours = review.payback_hours;
  std::vector<std::pair<double, VmId>> gains;
  for (const VmId vm : review.draft.movable_on(host)) {
    const double gain = review.risks.gain_of_removing(vm, host) * hours - review.move_price(vm, host, host);
    if (gain > 0) gains.emplace_back(gain, vm);
  }
  std::ranges::sort(gains, std::greater());
  struct {
    double gain = 0;
    VmId vm;
    HostId to;
  } best;
  for (std::size_t tried = 0; tried < gains.size() && gains[tried].first > best.gain; ++tried) {
    if (tried >= kVmsTried && (best.vm || tried >= 4 * kVmsTried)) break;
    const auto [relief, vm] = gains[tried];
    const auto [cost, target] = review.safest_target(vm, targets);
    if (!target) continue;
    const double gain =
        relief - cost * hours + review.move_price(vm, host, host) - review.move_price(vm, host, target);
    if (gain > best.gain) best = {gain, vm, target};
  }
  return best.vm && review.draft.move(best.vm, best.to);
}

// The riskiest first.
std::vector<HostId> hosts_at_risk(const RiskReview& review) {
  std::vector<HostId> hosts;
  for (const HostId host : review.draft.open_hosts()) {
    if (review.risks.cost(host) * review.payback_hours > kMoveWattHours / 2) hosts.push_back(host);
  }
  std::ranges::stable_sort(hosts, std::greater(), [&](HostId host) { return review.risks.cost(host); });
  return hosts;
}

// For a move that has to happen. A host is woken for it if that costs less than the risk elsewhere,
// but a failing host may not last through a boot.
bool move_anywhere(const RiskReview& review, VmId vm) {
  PowerDraft& draft = review.draft;
  const auto rank = [&](HostId host) { return review.wake_rank(host); };
  const auto [cost, target] = review.safest_target(vm, draft.open_hosts());
  const HostId sleeper = draft.booting() ? HostId() : draft.best_sleeper(vm, rank);
  const bool hurried = target && review.fleet().failing(review.fleet().host_of(vm));
  const bool worth_waking = sleeper && !hurried && cost > watts_for(review.fleet().spec(sleeper), 0);
  if (worth_waking && draft.move_to_sleeper(vm, rank)) return true;
  return target && draft.move(vm, target);
}

void leave_failing_host(const RiskReview& review, HostId host) {
  std::vector<VmId> vms = review.draft.movable_on(host);
  std::ranges::stable_sort(vms, std::greater(),
                           [&](VmId vm) { return review.fleet().spec(vm).profile().importance; });
  for (const VmId vm : vms) {
    if (review.fleet().host_of(vm) == host) move_anywhere(review, vm);
  }
  review.draft.explain(review.fleet().spec(host).name + " reports that it is failing");
}

void relieve_memory(const RiskReview& review, HostId host) {
  const Fleet& fleet = review.fleet();
  Mebibytes leaving = 0;
  for (const VmId vm : fleet.vms_on(host)) leaving += fleet.target_of(vm) ? fleet.spec(vm).size.memory : 0;
  std::vector<VmId> vms = review.draft.movable_on(host);
  std::ranges::stable_sort(vms, std::greater(), [&](VmId vm) {
    return fleet.use().memory(vm).value_or(fleet.spec(vm).size.memory);
  });
  for (const VmId vm : vms) {
    if (review.draft.draft().memory_excess(host) <= leaving) break;
    if (fleet.host_of(vm) == host) move_anywhere(review, vm);
  }
  review.draft.explain(fleet.spec(host).name + " is short of memory");
}

std::string risk_text(const RiskReview& review, HostId host, double chance_before) {
  return fmt::format("lowers the chance of overloading {} from {:.1f}% to {:.1f}%",
                     review.fleet().spec(host).name, 100 * chance_before, 100 * review.risks.chance(host));
}

}  // namespace

void relieve_hosts(const RiskReview& review) {
  PowerDraft& draft = review.draft;
  for (const HostId host : draft.failing_hosts()) leave_failing_host(review, host);
  for (const HostId host : std::vector(draft.open_hosts().begin(), draft.open_hosts().end())) {
    if (draft.draft().memory_excess(host) > 0) relieve_memory(review, host);
  }
  for (const HostId host : hosts_at_risk(review)) {
    const double before = review.risks.chance(host);
    while (make_best_move(review, host, draft.open_hosts())) {
    }
    if (draft.has_unexplained()) draft.explain(risk_text(review, host, before));
  }
}

void wake_for_risk(const RiskReview& review) {
  PowerDraft& draft = review.draft;
  const auto total_cost = [&] {
    double cost = 0;
    for (const HostId host : draft.open_hosts()) cost += review.risks.cost(host);
    return cost;
  };
  while (!draft.booting()) {
    const HostId sleeper = draft.best_sleeper({}, [&](HostId host) { return review.wake_rank(host); });
    const double before = total_cost();
    if (!sleeper || before <= watts_for(review.fleet().spec(sleeper), 0)) return;
    const Draft::Mark mark = draft.mark();
    if (!draft.wake(sleeper)) return;
    for (bool moved = true; moved;) {
      const std::vector<HostId> hosts = hosts_at_risk(review);
      moved = std::ranges::any_of(
          hosts, [&](HostId host) { return make_best_move(review, host, std::span(&sleeper, 1)); });
    }
    const double gain = before - total_cost() - watts_for(review.fleet().spec(sleeper), 0);
    if (gain * review.payback_hours <= review.price_of_moves(mark)) {
      draft.undo_to(mark);
      return;
    }
    draft.explain(fmt::format("the risk of overload outweighs the power that {} draws",
                              review.fleet().spec(sleeper).name));
  }
}

}  // namespace berth
