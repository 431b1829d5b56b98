// Judges room for host failures by really placing the displaced VMs, under their hard rules, on the
// hosts that are on. No other VM is moved to make room. The fleet is left as it was.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fleet/fleet.h"
#include "fleet/trial.h"

namespace berth {

// One way for hosts to fail, and the VMs that could then not be restarted.
struct FailureOutcome {
  std::vector<HostId> hosts;
  std::vector<VmId> without_room;  // None when the failure is survivable.
  std::vector<VmId> tied;          // No remaining host could ever run these, whatever room it had.
};

struct FailoverSummary {
  std::size_t wanted = 0;      // How many hosts may fail at once.
  std::size_t survivable = 0;  // Up to `wanted`.
  bool verified = true;        // False when a VM needs a topology that its new host may lack.
  bool exhaustive = true;      // False when there were too many combinations to try all.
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

  // Counts the hosts considered for a VM so far, as a measure of effort.
  std::size_t work() const { return work_; }

 private:
  bool takes(VmId vm, HostId host, bool allow_unverified);
  bool restart_on_roomiest(VmId vm, Trial& trial);
  bool restart_all(std::span<const VmId> vms, Trial& trial, std::size_t work_limit);
  bool is_tied(VmId vm) const;
  std::optional<FailureOutcome> first_fatal_of_all(std::size_t count);
  std::optional<FailureOutcome> first_fatal_of_worst(std::size_t count);

  Fleet& fleet_;
  std::vector<HostId> at_risk_;
  std::vector<HostId> roomiest_;  // The hosts that are on.
  std::vector<VmId> tied_;
  std::size_t work_ = 0;
  bool verified_ = true;
  bool exhaustive_ = true;
};

}  // namespace berth
