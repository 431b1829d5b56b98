#include "decide/risk/review.h"

#include <limits>

#include "base/random.h"
#include "decide/power/hosts.h"

namespace berth {
namespace {

// A move that disturbs its VM for this long costs twice as much as an instant one.
constexpr Millis kDoublingDisturbance = 2 * kMinute;
constexpr double kTieWattsPerSlack = 1;
constexpr double kTieWattsPerVm = 0.01;
// In a larger fleet each VM looks at only so many hosts, starting from one of its own.
constexpr std::size_t kMaxTargets = 128;

}  // namespace

std::pair<double, HostId> RiskReview::safest_target(VmId vm, std::span<const HostId> hosts) const {
  std::pair best(std::numeric_limits<double>::infinity(), HostId());
  double best_rank = best.first;
  const Resources need = fleet().spec(vm).held();
  const std::size_t first = hosts.size() > kMaxTargets ? mix(0, vm.index()) % hosts.size() : 0;
  for (std::size_t seen = 0; seen < hosts.size() && (seen < kMaxTargets || !best.second); ++seen) {
    const HostId host = hosts[(first + seen) % hosts.size()];
    if (!fleet().free(host).covers(need) || !draft.can_take(vm, host)) continue;
    const double cost = risks.cost_of_adding(vm, host);
    // Where risks are alike, a tight fit keeps gaps for large VMs, and spreading the moves ends them soonest.
    const Resources& free = fleet().free(host);
    const double slack =
        ratio(free.cpus, fleet().capacity(host).cpus) + ratio(free.memory, fleet().capacity(host).memory);
    const double rank =
        cost + kTieWattsPerSlack * slack + kTieWattsPerVm * static_cast<double>(fleet().vms_on(host).size());
    if (rank < best_rank) {
      best_rank = rank;
      best = {cost, host};
    }
  }
  return best;
}

double RiskReview::move_price(VmId vm, HostId from, HostId to) const {
  const VmSpec& spec = fleet().spec(vm);
  const auto estimate =
      estimate_migration(spec, fleet().spec(from), fleet().spec(to), draft.draft().settings().migration);
  return kMoveWattHours * (1 + ratio(disturbance_ms(estimate), kDoublingDisturbance)) *
         (0.5 + spec.profile().importance);
}

double RiskReview::price_of_moves(Draft::Mark since) const {
  double price = 0;
  for (const Change& change : draft.draft().changes(since))
    price += change.vm ? move_price(change.vm, change.from, change.to) : 0;
  return price;
}

double wake_rank(const HostSpec& host) {
  return full_watts_per_cpu(host) / std::max(host.availability * host.availability, 0.01);
}

}  // namespace berth
