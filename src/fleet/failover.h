// Judges room for host failures by really placing the displaced VMs, under their hard rules, on the
// hosts that are on. No other VM is moved to make room. The fleet is left as it was.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fleet/fleet.h"
#include "fleet/trial.h"

namespace berth {

// One way for hosts to fail, and the VMs that could then not be restarted.
struct FailureOutcome {
  std::vector<HostId> hosts;
  std::vector<VmId> without_room;  // None when the failure is survivable.
  std::vector<VmId> tied;          // No other host could ever run these, whatever room it had.
};

struct FailoverSummary {
  std::size_t wanted = 0;      // How many hosts may fail at once.
  std::size_t survivable = 0;  // Up to `wanted`.
  bool verified = true;        // False when a VM needs a topology that its new host may lack.
  bool exhaustive = true;      // False when there were too many combinations to try all.
  std::size_t tied_vms = 0;    // Lost with their host whatever the room, and not counted above.
};

struct FailoverVerdict {
  FailoverSummary summary;
  std::optional<FailureOutcome> fatal;  // Of one host more than is survivable.
  std::vector<VmId> tied;               // To their own host. They do not count against the summary.
};

// Valid for one state of the fleet.
class Failover {
 public:
  explicit Failover(Fleet& fleet);

  // The hosts that are up, the most loaded first.
  std::span<const HostId> hosts_at_risk() const { return at_risk_; }

  FailureOutcome outcome_of(std::span<const HostId> failed);
  FailoverVerdict judge(std::size_t wanted);
  // The first combination of `count` hosts whose failure is not survivable.
  std::optional<FailureOutcome> first_fatal(std::size_t count);

  // The VMs without room, summed over the failures of each host alone. Counting stops past `limit`.
  std::size_t shortage(std::size_t limit);

  // The room on each host that pinned VMs would restart into, whichever one host failed.
  IdVector<HostId, Resources> room_for_pinned_vms();

  // Counts the hosts considered for a VM so far, as a measure of effort.
  std::size_t work() const { return work_; }

 private:
  struct Restart {
    VmId vm;
    Resources need;  // Its companions' included.
    std::span<const HostId> hosts;
    std::vector<VmId> companions;
  };

  std::vector<VmId> displace(std::span<const HostId> failed, Trial& trial);
  Restart restart_of(VmId vm);
  std::span<const HostId> hosts_for(VmId vm);
  bool takes(VmId vm, HostId host, bool allow_unverified);
  bool restart_on(const Restart& restart, HostId host, bool allow_unverified, Trial& trial);
  bool restart_on_roomiest(VmId vm, Trial& trial);
  bool restart_all(std::span<const VmId> vms, Trial& trial, std::size_t work_limit);
  bool is_tied(VmId vm, HostId home, std::span<const HostId> failed) const;
  std::optional<FailureOutcome> first_fatal_of_all(std::size_t count);
  std::optional<FailureOutcome> first_fatal_of_worst(std::size_t count);

  Fleet& fleet_;
  std::vector<HostId> at_risk_;
  std::vector<HostId> roomiest_;                                    // The hosts that are on.
  std::map<std::vector<std::string>, std::vector<HostId>> tagged_;  // The same, with each set of tags.
  IdVector<RuleId, bool> parted_;
  std::vector<VmId> tied_;
  std::size_t work_ = 0;
  bool unverified_ = false;
  bool exhaustive_ = true;
};

}  // namespace berth
