// Where a drained VM goes: to a host that will not be drained in turn, and if it is long-lived, to join
// others that are. Otherwise as the planner would choose.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "decide/plan/targets.h"
#include "decide/upgrade/vm_outlook.h"

namespace berth {

// When a host's own visit is due. The later, the better a target.
enum class Turn : std::uint8_t { kNone, kLate, kSoon };

enum class DrainStyle : std::uint8_t {
  kRoomy,  // Keeps the most headroom, among the hosts of the latest turn.
  kSnug,   // Keeps the largest gaps, among the same hosts.
  kTight,  // Keeps the largest gaps, whatever the turn. Other VMs may be moved out of the way.
};

class DrainTargets {
 public:
  DrainTargets(const Draft& draft, const VmOutlook& outlook, const UpgradeSettings& settings);

  void set_turn(HostId host, Turn turn);
  // After the host's VMs have changed.
  void refresh(HostId host);

  HostId choose(VmId vm, DrainStyle style, const HostFilter& allowed);

 private:
  HostId best_of(Placer& placer, VmId vm, const HostFilter& allowed);
  HostId nearly_best(const Candidate& candidate, const HostFilter& allowed);
  bool takes(HostId host, VmId vm, const HostFilter& allowed) const;

  const Fleet& fleet_;
  const VmOutlook& outlook_;
  bool minds_turns_;
  IdVector<HostId, Turn> turns_;
  IdVector<HostId, int> kinds_;   // Hosts with the same tags are of one kind.
  std::vector<HostId> examples_;  // Of each kind from 1.
  std::vector<bool> suits_kind_;  // For the VM being placed.
  // This visit's latest choice and its score, by the kinds that suit a VM and its lifetime class.
  std::map<std::pair<std::vector<bool>, int>, std::pair<HostId, Score>> latest_;
  Placer roomy_;
  Placer tight_;
};

}  // namespace berth
