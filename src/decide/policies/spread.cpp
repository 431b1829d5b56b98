#include "decide/policies/each_policy.h"
#include "decide/scoring_policy.h"

namespace berth {
namespace {

ScoreTerm most_free_memory() {
  return {.name = "free memory",
          .least_cost = [](const Candidate&, const HostGroup& hosts) { return -hosts.most_free.memory; }};
}

class Spread : public ScoringPolicy {
 public:
  explicit Spread(const PolicyContext& context) : ScoringPolicy(context, {most_free_memory()}) {}
};

}  // namespace

PolicyInfo spread_policy() {
  return {.name = "spread",
          .summary = "the host with the most free memory, as OpenStack does",
          .make = make_policy<Spread>,
          .main = true};
}

}  // namespace berth
