#include "app/serve/plans/auto_limits.h"

#include <fmt/core.h>

#include <algorithm>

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
  for (const PlanProposal& proposal : recent) {
    if (!is_moving(proposal)) continue;
    if (proposal.state == State::kDone) break;
    if (proposal.state != State::kFailed) continue;
    last_failure = std::max(last_failure, proposal.changed);
    ++failures;
  }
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

AutoAllowance auto_allowance(Database& records, const std::string& cluster,
                             std::span<const PlanProposal> recent, const LoopSettings& settings, Millis now) {
  if (const Millis until = back_off_until(recent); now < until)
    return {.refusal = "after a failure, Berth begins nothing by itself until " +
                       iso_time_text(until / kSecond * kSecond)};
  const std::size_t made = moves_in_last_day(records, cluster, now);
  if (made < settings.moves_per_day) return {.moves = settings.moves_per_day - made};
  return {.refusal = fmt::format("Berth has made {} by itself within a day, and moves_per_day is {}",
                                 count_text(made, "move"), settings.moves_per_day)};
}

}  // namespace berth::serve
