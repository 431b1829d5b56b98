#include "decide/place/terms.h"

#include <algorithm>

#include "base/random.h"

namespace berth {

ScoreTerm open_last() {
  return {
      .name = "opens a host",
      .weight = 1'000'000 * kFitWeight,
      .least_cost = [](const Candidate&, const HostGroup& hosts) { return hosts.occupied ? 0 : kFullCost; }};
}

ScoreTerm tight_fit() {
  const auto left_free = [](const Candidate& candidate, const HostGroup& hosts) {
    if (!hosts.occupied) return kFullCost;
    const Resources left = hosts.least_free - candidate.size;
    const auto cpus = static_cast<double>(std::max<MilliCpus>(hosts.capacity.cpus, 1));
    const auto memory = static_cast<double>(std::max<Mebibytes>(hosts.capacity.memory, 1));
    // One division, so that equal sums of shares round alike and really tie.
    const double sum =
        (static_cast<double>(left.cpus) * memory + static_cast<double>(left.memory) * cpus) / (cpus * memory);
    return static_cast<Score>(sum * 0.5 * kFullCost);
  };
  return {.name = "fit", .weight = kFitWeight, .least_cost = left_free};
}

ScoreTerm lottery(std::uint64_t seed, Score weight) {
  const auto ticket = [tickets = Random(seed, "host lottery")](const Candidate& candidate, HostId host) {
    return static_cast<Score>(tickets.for_item(candidate.vm.index()).for_item(host.index()).below(kFullCost));
  };
  return {.name = "chance", .weight = weight, .cost = ticket};
}

}  // namespace berth
