// Takes one approved proposal as far as it can go now, under the cluster's lease.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/apply_plan.h"
#include "app/serve/cluster_board.h"
#include "app/serve/duty.h"
#include "store/proposals.h"

namespace berth::serve {

std::vector<NamedAction> unfinished_actions(const RunRecord& run);
inline bool has_ended(const RunRecord& run) { return unfinished_actions(run).empty(); }

class ProposalRun {
 public:
  ProposalRun(const ClusterShift& shift, ClusterBoard& board, Lease& lease);
  ProposalRun(const ProposalRun&) = delete;
  ProposalRun& operator=(const ProposalRun&) = delete;

  // Follows what a dead process left under way to its end. Throws a RemoteError if that stays in doubt.
  void settle();
  // Gives up the actions that wait in the journal.
  void drop_rest(const std::string& why);
  // Throws a RemoteError if the platform fails. The proposal then stays open.
  void carry_out(PlanProposal proposal);

 private:
  RunOptions run_options();
  std::string reason_to_stop() const;
  std::optional<ReadyPlan> prepare();
  void give_up(const std::string& why);
  bool begin(ReadyPlan& ready);
  void conclude(const RunRecord& run);
  void open_host();
  void ask_again_if_drain();
  bool advance(PlanProposal::State state, const std::string& outcome);

  const ClusterShift& shift_;
  ClusterBoard& board_;
  Lease& lease_;
  Proposals proposals_;
  PlanProposal proposal_;
  Applier applier_;
};

}  // namespace berth::serve
