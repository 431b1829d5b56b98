#include "app/serve/plans/auto_limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/serve/plans/draft_plan.h"
#include "app/serve/plans/plan_duties.h"
#include "app/serve/upgrades/standing.h"
#include "formats/values.h"
#include "store/action_log.h"
#include "store/audit_trail.h"

namespace berth::serve {
namespace {

using State = PlanProposal::State;

// It doubles with each further failure in a row.
constexpr Millis kFirstBackOff = 5 * kMinute;
constexpr int kMostDoublings = 6;

Millis back_off_until(std::span<const PlanProposal> recent) {
  Millis last_failure = -kNever;
  int failures = 0;
  int lapses = 0;
  for (const PlanProposal& proposal : recent) {
    if (!is_moving(proposal)) continue;
    if (proposal.state == State::kDone) break;
    // The checks before each action see things that the planner does not, and may refuse the same plan for
    // long.
    const bool lapsed = proposal.state == State::kSuperseded && proposal.decided_by == kAutomatic;
    if (proposal.state != State::kFailed && !lapsed) continue;
    last_failure = std::max(last_failure, proposal.changed);
    ++(lapsed ? lapses : failures);
  }
  if (failures == 0 && lapses < 2) return -kNever;
  return last_failure + kFirstBackOff * (Millis{1} << std::clamp(failures - 1, 0, kMostDoublings));
}

std::size_t moves_in_last_day(Database& records, const std::string& cluster, Millis now) {
  std::size_t moves = 0;
  for (const RunRecord& run : past_runs(records, cluster, {.since = now - kDay, .most = kNever})) {
    // Upgrades have limits of their own, and one night of them would leave no move for a repair.
    if (run.applied_by != kAutomatic || is_for_upgrade(run.digest)) continue;
    moves += std::ranges::count_if(run.actions, [](const ActionRecord& record) {
      return record.action.type == ActionType::kMigrate && record.attempts > 0;
    });
  }
  return moves;
}

}  // namespace

Dismissals recent_dismissals(Database& records, const std::string& cluster, Millis now) {
  const Proposals proposals(records);
  Dismissals dismissals;
  for (const PlanProposal& proposal : proposals.dismissed(cluster, now - kDismissalHolds)) {
    if (proposal.kind != PlanProposal::Kind::kMoves && proposal.kind != PlanProposal::Kind::kPower) continue;
    for (const NamedAction& action : stored_plan(proposals, proposal.id).actions)
      action.vm.empty() ? dismissals.hosts.insert(action.host) : dismissals.vms.insert(action.vm);
  }
  return dismissals;
}

bool would_displace_a_persons_plan(const LiveCluster& live, Millis now) {
  return std::ranges::any_of(past_runs(*live.records, live.name, {.most = 1}), [&](const RunRecord& run) {
    return run.count(ActionState::kWaiting) > 0 && now - run.applied <= live.apply.max_plan_age_ms &&
           !run.digest.starts_with(kProposalDigest) && !is_for_upgrade(run.digest);
  });
}

AutoAllowance auto_allowance(const LiveCluster& live, std::span<const PlanProposal> recent,
                             const LoopSettings& settings, Millis now) {
  if (const Millis until = back_off_until(recent); now < until)
    return {.refusal = "after a failure, Berth begins nothing by itself until " + iso_second_text(until)};
  if (would_displace_a_persons_plan(live, now))
    return {.refusal = "it would replace a plan of berth apply that is unfinished"};
  const std::size_t made = moves_in_last_day(*live.records, live.name, now);
  if (made < settings.moves_per_day) return {.moves = settings.moves_per_day - made};
  return {.refusal = fmt::format("Berth has made {} by itself within a day, and moves_per_day is {}",
                                 count_text(made, "move"), settings.moves_per_day)};
}

}  // namespace berth::serve
