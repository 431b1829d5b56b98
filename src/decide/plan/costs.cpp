#include "decide/plan/costs.h"

#include <algorithm>
#include <cmath>

#include "decide/plan/shares.h"

namespace berth {
namespace {

std::int64_t missing_spares(Draft& draft) {
  return static_cast<std::int64_t>(draft.settings().spare_hosts - draft.failover().summary.survivable);
}

// In whole points, so that no move is spent on a fraction of one.
std::int64_t unevenness(Draft& draft) {
  if (draft.settings().goal != Goal::kEven) return 0;
  std::int64_t points = 0;
  for (const Dimension dimension : kDimensions) {
    const double beyond = spread(draft.fleet(), dimension) - draft.settings().tolerance - kShareSlack;
    if (beyond > 0) points += std::llround(std::ceil(beyond * 100));
  }
  return points;
}

std::int64_t hosts_on(Draft& draft) {
  if (draft.settings().goal != Goal::kPack) return 0;
  std::int64_t count = 0;
  for (const HostId host : draft.fleet().hosts())
    count += draft.fleet().state(host) == HostState::kOn ? 1 : 0;
  return count;
}

constexpr std::array<CostTerm, kTermCount> kTerms{{
    {"VMs that break hard rules", "repair rules",
     [](Draft& draft) { return draft.fleet().rules().total_breach(false); }},
    {"VMs on drained hosts", "drain", [](Draft& draft) { return draft.vms_to_drain(); }},
    {"GiB over hosts' memory", "relieve memory", [](Draft& draft) { return draft.memory_excess(); }, kGib},
    {"CPUs used over the hot limit", "relieve CPU", [](Draft& draft) { return draft.cpu_excess(); }, kCpu},
    {"Host failures without room", "keep room for failures", missing_spares, 1, false},
    {"Breaches of soft rules", "meet soft rules",
     [](Draft& draft) { return draft.fleet().rules().total_breach(true); }},
    {"Points of spread over the tolerance", "even out the hosts", unevenness, 1, false},
    {"Hosts on", "save power", hosts_on, 1, false},
}};

}  // namespace

std::span<const CostTerm, kTermCount> cost_terms() { return kTerms; }

Cost quick_cost(Draft& draft) {
  Cost cost{};
  for (std::size_t term = 0; term < kTermCount; ++term)
    cost[term] = kTerms[term].quick ? kTerms[term].measure(draft) : 0;
  return cost;
}

Cost cost_with_spares(Draft& draft, std::int64_t missing_spares) {
  Cost cost{};
  for (std::size_t term = 0; term < kTermCount; ++term) {
    cost[term] = term == kMissingSpares ? missing_spares : kTerms[term].measure(draft);
  }
  return cost;
}

Cost full_cost(Draft& draft) { return cost_with_spares(draft, kTerms[kMissingSpares].measure(draft)); }

Cost terms_before(Cost cost, Term end) {
  std::fill(cost.begin() + end, cost.end(), 0);
  return cost;
}

}  // namespace berth
