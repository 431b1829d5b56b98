// Ranks hosts for VMs that join a fleet one after another, by the same terms as `berth place`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "decide/pack/scorer.h"
#include "decide/plan/draft.h"
#include "fleet/snapshot.h"

namespace berth::serve {

// The planner's terms know only the VMs that were there when they were made, hence this. Not thread-safe.
class NewcomerRanker {
 public:
  // `fleet` is the snapshot's, as yet unchanged.
  NewcomerRanker(Fleet& fleet, const Snapshot& snapshot, const PlanSettings& settings);
  NewcomerRanker(const NewcomerRanker&) = delete;
  NewcomerRanker& operator=(const NewcomerRanker&) = delete;

  const Draft& draft() const { return draft_; }

  // For each VM that is added to the fleet.
  void meet(VmId vm) { scorer_.set_lasting(vm, {}); }
  // A VM of the tenant arrives at (+1) or leaves (-1) the host.
  void count_tenant(const std::string& tenant, HostId host, int change);

  // Among the hosts that it fits, that are not hot and that `allowed` admits. `listed` narrows them unless
  // it is empty.
  HostId best_host(VmId vm, const std::string& tenant, const std::vector<HostId>& listed,
                   const HostFilter& allowed);

 private:
  struct Presence {
    HostId host;
    int vms = 0;
  };

  ScoreTable terms(const PlanSettings& settings);

  Fleet& fleet_;
  Draft draft_;
  PackScorer scorer_;
  std::map<std::string, std::vector<Presence>> tenants_;  // Each in order of host.
  const std::vector<Presence>* asking_tenant_ = nullptr;  // During a search.
  Placer placer_;
};

}  // namespace berth::serve
