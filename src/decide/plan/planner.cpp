#include "decide/plan/planner.h"

#include <limits>

#include "decide/plan/even.h"
#include "decide/plan/exhaustive.h"
#include "decide/plan/required.h"
#include "decide/plan/spare.h"
#include "decide/plan/tidy.h"
#include "decide/rebalance/empty_hosts.h"

namespace berth {
namespace {

constexpr std::int64_t kSoftRuleWork = 1'000'000;

void meet_soft_rules(Mover& mover, const Then& keep) {
  for (const int evictions : {0, 1, 2}) {
    std::int64_t work = evictions == 0 ? std::numeric_limits<std::int64_t>::max() : kSoftRuleWork;
    mover.set_effort({.evictions = evictions, .caution = Caution::kWorstUse});
    repair_rules(mover, true, improving_attempt(mover, kUnevenness, Caution::kWorstUse, work, keep));
  }
}

void pack(Mover& mover, const Then& keep) {
  Draft& draft = mover.draft();
  mover.set_effort({.caution = Caution::kWorstUse, .targets = 1});
  Evacuation evacuation(mover);
  for (const HostId host : cheapest_to_empty(draft)) {
    if (!draft.may_sleep(host)) continue;
    const Cost before = quick_cost(draft);
    evacuation.try_clear(host, largest_first(draft.fleet(), host), {}, [&] {
      const Draft::Mark mark = draft.mark();
      if (before < quick_cost(draft) || !draft.try_step({.to = host, .becomes = HostState::kOff}))
        return false;
      if (keep()) return true;
      draft.undo_to(mark);
      return false;
    });
  }
}

// In the order of the cost terms. No stage undoes what an earlier one gained.
void search_by_stages(Draft& draft) {
  mend_required(draft);
  secure_spares(draft);
  SpareGuard guard(draft);

  const PlanSettings& settings = draft.settings();
  Placer placer(draft.fleet(), target_terms(draft, usual_style(settings)), HostSearch::kIndex);
  const auto improve = [&](void (*stage)(Mover&, const Then&)) {
    improve_keeping_spares(draft, guard, [&](const Then& keep) {
      Mover mover(draft, chooser_for(draft, placer));
      stage(mover, keep);
    });
  };
  if (draft.fleet().rules().total_breach(true) > 0) improve(meet_soft_rules);
  if (settings.goal == Goal::kEven) improve(even_out);
  if (settings.goal == Goal::kPack && guard.allows_sleep()) improve(pack);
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
  // Tidying may change where VMs end up, or free moves under a cap, so descend has the last word.
  for (int round = 0; round < 2 && tidy(draft); ++round) descend(draft);
}

}  // namespace berth
