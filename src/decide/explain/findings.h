// Explanations as data. Sentences in them are plain text, name things by their ids, and have no full
// stop unless said otherwise. Shares are fractions, and an unknown figure is absent.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decide/place/score_table.h"
#include "fleet/failover.h"
#include "fleet/misfit.h"
#include "fleet/plan.h"
#include "fleet/specs.h"

namespace berth {

// The hosts for which one constraint was the first to refuse a VM.
struct RuledOut {
  Misfit constraint = Misfit::kNone;
  std::string detail;  // The tag or rule, where there is one.
  std::size_t hosts = 0;
  std::string text;  // "3 hosts lack a required tag (storage:ceph)"
};

// Something asked for that the plan does not achieve.
struct Blocker {
  std::string subject;  // The id of a VM, host or rule.
  std::string reason;   // Complete in itself: it includes the text of `ruled_out`.
  std::vector<RuledOut> ruled_out;
  std::string remedy;  // What would unblock it.
};

struct HostFigures {
  HostState state = HostState::kOn;
  std::size_t vms = 0;  // Those that hold room.
  // Shares of the host's physical cpus and memory, so overcommit can take them past 1.
  double cpus_allocated = 0;
  double memory_allocated = 0;
  std::optional<double> cpu_used;
  std::optional<double> memory_used;

  bool operator==(const HostFigures&) const = default;
};

// One row of the planner's table of cost terms, such as "VMs on drained hosts".
struct CostChange {
  std::string term;
  double before = 0;
  double after = 0;
};

struct ExplainedPlan {
  std::string summary;  // One sentence with its full stop, also when there is nothing to do.
  Plan plan;            // Its notes say why nothing more is done.
  std::vector<Blocker> blockers;
  std::vector<std::string> warnings;
  IdVector<HostId, HostFigures> before;
  IdVector<HostId, HostFigures> after;
  std::vector<CostChange> costs;   // Most important first.
  FailoverSummary failover;        // After the plan.
  std::vector<VmId> stopped_left;  // Stopped VMs and templates that stay on drained hosts.
  Millis estimate_ms = 0;          // For the whole plan, with independent actions run together.
};

struct RankedHost {
  HostId host;
  double score = 0;  // The sum of `terms`.
  std::vector<TermScore> terms;
  HostFigures figures;      // With the VM on it.
  bool keeps_spare = true;  // False if putting the VM here would cost the room for host failures.
};

// Where a VM could go. Every host has the same terms, in the same order.
struct HostRanking {
  std::string summary;           // One sentence with its full stop.
  std::vector<RankedHost> best;  // Best first. Empty when nothing fits.
  std::size_t fitting = 0;       // All the hosts that fit, of which `best` are the first few.
  std::vector<RuledOut> ruled_out;
  std::string remedy;  // Only when nothing fits.
};

struct VmExplanation {
  VmId vm;
  std::string summary;             // One sentence with its full stop.
  std::vector<std::string> facts;  // Why it is where it is, and what holds it there.
  RankedHost current;              // Its own host, scored as the alternatives are.
  HostRanking alternatives;
  std::vector<Action> planned;  // What `berth plan` with the same settings would do with it.
};

struct HostRoom {
  HostId host;
  std::size_t more_vms = 0;
  Misfit limit = Misfit::kNone;  // What stops one more.
};

struct CapacityReport {
  std::string summary;                     // One sentence with its full stop.
  Resources size;                          // Of the VM asked about.
  std::size_t more_vms = 0;                // On the hosts that are on.
  std::size_t more_vms_keeping_spare = 0;  // While `failover.wanted` failures stay survivable.
  std::size_t more_vms_on_sleeping_hosts = 0;
  std::vector<HostRoom> hosts;  // Every host.
  FailoverSummary failover;
  std::vector<FailureOutcome> failures;  // Of each host that runs VMs, alone.
  // If every host may fail alone but not every `failover.wanted` together, one such combination.
  std::optional<FailureOutcome> fatal_combination;
};

}  // namespace berth
