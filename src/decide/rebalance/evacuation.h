// Takes sets of VMs off their hosts, each set wholly or not at all. No host both gives and
// receives, so no VM moves twice. Packing, the baselines and DVLA's rectification share it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "decide/plan/mover.h"
#include "fleet/plan.h"

namespace berth {

class Evacuation {
 public:
  explicit Evacuation(Mover& mover) : mover_(mover), roles_(mover.draft().fleet().host_count()) {}

  // Moves `vms` off `host`, in order, to hosts that `allowed` admits, and then asks `keep`.
  // On failure nothing changes.
  bool try_clear(HostId host, std::span<const VmId> vms, const HostFilter& allowed, const Then& keep = {});

 private:
  enum class Role : std::uint8_t { kNone, kGives, kReceives };

  Mover& mover_;
  IdVector<HostId, Role> roles_;
};

// A policy's evacuations: it picks the targets, gives the reasons and gets a plan.
// The fleet shows the planned moves as done for as long as this object lives.
class PolicyEvacuation {
 public:
  PolicyEvacuation(Fleet& fleet, std::size_t max_moves, TargetChooser choose);

  Draft& draft() { return draft_; }
  // Only onto occupied hosts, since opening one would gain nothing.
  // Each VM may have `evictions` others moved out of its way.
  bool try_clear(HostId host, std::span<const VmId> vms, const std::function<std::string()>& reason,
                 const Then& keep = {}, int evictions = 0);
  Plan plan() const;

 private:
  Draft draft_;
  Mover mover_;
  Evacuation evacuation_;
  std::vector<std::string> reasons_;  // For each change.
};

}  // namespace berth
