// The frame of the policies that watch load and switch hosts on and off.
#pragma once

#include <functional>

#include "decide/policy.h"
#include "decide/power/power_draft.h"

namespace berth {

class PowerPolicy : public Policy {
 public:
  explicit PowerPolicy(const PolicyContext& context)
      : fleet_(context.fleet), settings_(context.settings), samples_come_(context.samples_come) {}

  // A request waits only for a host that is asleep or booting.
  bool queues(VmId vm) const override;

 protected:
  using HostRank = std::function<double(HostId)>;

  const Fleet& fleet() const { return fleet_; }
  const PolicySettings& settings() const { return settings_; }

  // Until the first comes, VMs would be moved on a guess.
  bool awaiting_samples() const { return samples_come_ && !fleet_.use().knows_any_cpu(); }

  PowerDraft begin_draft(Millis now, std::size_t max_moves, PowerDraft::MoveListener on_move);

  // The host that `rank` puts lowest among those that a VM without a host fits.
  // One that is being emptied comes last.
  HostId best_host(VmId vm, const HostRank& rank) const;

  // Wakes hosts, in the order of `rank`, until those that are on or booting could hold the waiting VMs.
  void wake_for_waiting(PowerDraft& draft, const HostRank& rank) const;

 private:
  Fleet& fleet_;
  PolicySettings settings_;
  bool samples_come_;
};

}  // namespace berth
