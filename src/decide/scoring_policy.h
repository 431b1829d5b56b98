// The frame of the placement baselines: place by a score table and, given moves to spend,
// empty the hosts that take the fewest.
#pragma once

#include <utility>

#include "decide/policy.h"
#include "decide/rebalance/empty_hosts.h"

namespace berth {

class ScoringPolicy : public Policy {
 public:
  ScoringPolicy(const PolicyContext& context, ScoreTable terms)
      : fleet_(context.fleet), placer_(context.fleet, std::move(terms), context.settings.search) {}

  HostId place(VmId vm, Millis /*now*/) override { return placer_.best_host(candidate(vm)); }

  Plan review(Millis /*now*/, std::size_t max_moves) override {
    return empty_cheapest_hosts(fleet_, max_moves, [this](VmId vm, const HostFilter& allowed) {
      return placer_.best_host(candidate(vm), allowed);
    });
  }

 protected:
  virtual Candidate candidate(VmId vm) const { return {.vm = vm, .size = fleet_.spec(vm).size}; }

  const Fleet& fleet() const { return fleet_; }
  Placer& placer() { return placer_; }

 private:
  Fleet& fleet_;
  Placer placer_;
};

}  // namespace berth
