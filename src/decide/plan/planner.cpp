#include "decide/plan/planner.h"

#include <limits>
#include <utility>
#include <vector>

#include "decide/plan/even.h"
#include "decide/plan/exhaustive.h"
#include "decide/plan/pack.h"
#include "decide/plan/required.h"
#include "decide/plan/spare.h"
#include "decide/plan/tidy.h"

namespace berth {
namespace {

constexpr std::int64_t kSoftRuleWork = 1'000'000;
constexpr int kTidyingRounds = 2;
constexpr std::size_t kMaxVmsToPackTwice = 20'000;

void meet_soft_rules(Mover& mover, const Then& keep) {
  for (const int evictions : {0, 1, 2}) {
    std::int64_t work = evictions == 0 ? std::numeric_limits<std::int64_t>::max() : kSoftRuleWork;
    mover.set_effort({.evictions = evictions, .caution = Caution::kWorstUse});
    repair_rules(mover, true, improving_attempt(mover, kUnevenness, Caution::kWorstUse, work, keep));
  }
}

// In the order of the cost terms. No stage undoes what an earlier one gained.
void search_by_stages(Draft& draft) {
  mend_required(draft);
  secure_spares(draft);
  SpareGuard guard(draft);

  const PlanSettings& settings = draft.settings();
  Placer placer = target_placer(draft, usual_style(settings));
  const auto improve = [&](void (*stage)(Mover&, const Then&)) {
    improve_keeping_spares(draft, guard, [&](const Then& keep) {
      // Hosts with only kept room left would otherwise come first in every search, as the fullest.
      placer.withhold(draft.kept_room());
      Mover mover(draft, chooser_for(draft, placer));
      stage(mover, keep);
    });
  };
  if (draft.fleet().rules().total_breach(true) > 0) improve(meet_soft_rules);
  if (settings.goal == Goal::kEven) improve(even_out);
  if (settings.goal != Goal::kPack || !guard.allows_sleep()) return;

  const Draft::Mark mark = draft.mark();
  improve(pack_cheapest_first);
  if (draft.fleet().vm_count() > kMaxVmsToPackTwice) return;
  const std::vector<Change> first = draft.copy_changes(mark);
  const std::pair first_result(cost_with_spares(draft, 0), draft.moves());
  draft.undo_to(mark);
  improve(pack_onto_largest);
  if (std::pair(cost_with_spares(draft, 0), draft.moves()) < first_result) return;
  draft.replace_since(mark, first);
}

// Each pass that changes anything lowers the cost, or at equal cost the variance, so this ends.
void descend(Draft& draft) {
  while (true) {
    const Draft::Mark before = draft.mark();
    if (!search_exhaustively(draft) && draft.mark() == before) search_by_stages(draft);
    if (draft.mark() == before) return;
  }
}

}  // namespace

void complete_draft(Draft& draft) {
  descend(draft);
  // Tidying may change where VMs end up, or free moves under a cap, so a descent follows it.
  for (int round = 0; round < kTidyingRounds; ++round) {
    if (!tidy(draft, Tidying::kRoutesAndEnds)) return;
    descend(draft);
  }
  tidy(draft, Tidying::kRoutes);
}

}  // namespace berth
