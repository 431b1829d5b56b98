// Builds a plan that takes sets of VMs off their hosts, each set wholly or not at all.
// No host both gives and receives, so the moves are safe in any order and at the same time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "decide/place/placer.h"
#include "fleet/plan.h"
#include "fleet/trial.h"

namespace berth {

// The best host for a VM among those allowed, or none.
using TargetChooser = std::function<HostId(VmId, const HostFilter& allowed)>;

class Evacuation {
 public:
  // The fleet shows the planned moves as done for as long as this object lives.
  Evacuation(Fleet& fleet, std::size_t max_moves);

  std::size_t moves_left() const { return max_moves_ - trial_.changes().size(); }

  // Moves `vms` off `host`, in order, to occupied hosts. On failure nothing changes.
  bool try_clear(HostId host, std::span<const VmId> vms, const TargetChooser& choose,
                 const std::function<std::string()>& reason);

  const Plan& plan() const { return plan_; }

 private:
  enum class Role : std::uint8_t { kNone, kGives, kReceives };

  Fleet& fleet_;
  std::size_t max_moves_;
  Trial trial_;
  IdVector<HostId, Role> roles_;
  Plan plan_;
};

}  // namespace berth
