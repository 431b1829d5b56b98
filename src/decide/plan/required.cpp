#include "decide/plan/required.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace berth {
namespace {

// Work is counted, not timed, so that a plan does not depend on the computer.
constexpr std::int64_t kWorkPerSearch = 150'000;
constexpr std::int64_t kWorkPerEffort = 1'000'000;

// Later efforts cost more moves, and are spent only on what the earlier ones left.
constexpr std::array kEvictions{1, 2, 3, 6};

struct Strategy {
  TargetStyle style;
  bool wake_first;  // Before any eviction, rather than after one has failed.
};

bool mended(Draft& draft) { return required_part(quick_cost(draft)) == Cost{}; }

void mend_with(Mover& mover, Effort effort) {
  if (mended(mover.draft())) return;
  // Direct moves are always affordable, and a large drain must not run out of them.
  std::int64_t work = effort.evictions == 0 ? std::numeric_limits<std::int64_t>::max() : kWorkPerEffort;
  mover.set_effort(effort);
  const Attempt attempt = improving_attempt(mover, kMissingSpares, effort.caution, work);
  drain_hosts(mover, attempt);
  repair_rules(mover, false, attempt);
  relieve_memory(mover, attempt);
  effort.caution = Caution::kWorstUse;
  mover.set_effort(effort);
  relieve_cpu(mover, improving_attempt(mover, kMissingSpares, effort.caution, work));
}

// Returns whether direct moves were enough.
bool follow(Draft& draft, Strategy strategy) {
  Placer placer(draft.fleet(), target_terms(draft, strategy.style), HostSearch::kIndex);
  Mover mover(draft, chooser_for(draft, placer));
  mend_with(mover, {});
  if (mended(draft)) return true;
  if (!strategy.wake_first) mend_with(mover, {.evictions = 1});
  mend_with(mover, {.may_wake = true});
  for (const int evictions : kEvictions) mend_with(mover, {.evictions = evictions, .may_wake = true});
  return false;
}

}  // namespace

Attempt improving_attempt(Mover& mover, Term end, Caution caution, std::int64_t& work_left, Then also) {
  return [&mover, end, caution, &work_left,
          also = std::move(also)](const std::function<bool(const Then&)>& search) {
    if (work_left <= 0) return false;
    Draft& draft = mover.draft();
    const Draft::Mark mark = draft.mark();
    const Cost before = terms_before(quick_cost(draft), end);
    const std::int64_t allowance =
        std::min(work_left, kWorkPerSearch + 4 * static_cast<std::int64_t>(draft.fleet().host_count()));
    mover.set_work_left(allowance);
    const bool kept = search([&] {
      return terms_before(quick_cost(draft), end) < before && draft.harmless_since(mark, caution) &&
             (!also || also());
    });
    work_left -= allowance - mover.work_left();
    return kept;
  };
}

void mend_required(Draft& draft) {
  if (mended(draft)) return;
  const Draft::Mark mark = draft.mark();
  const TargetStyle usual = usual_style(draft.settings());
  const TargetStyle other = usual == TargetStyle::kRoomy ? TargetStyle::kTight : TargetStyle::kRoomy;
  std::vector<Strategy> strategies{{usual, false}, {other, false}};
  for (const HostId host : draft.fleet().hosts()) {
    if (draft.can_wake(host) && strategies.size() == 2) strategies.push_back({usual, true});
  }

  // A waking weighs as much as a move, and loses a tie.
  std::optional<std::tuple<Cost, std::size_t, std::size_t>> best;
  std::vector<Change> best_changes;
  for (const Strategy& strategy : strategies) {
    if (follow(draft, strategy) && !best) return;
    const std::tuple result(required_part(quick_cost(draft)), draft.mark(), draft.mark() - draft.moves());
    if (!best || result < *best) {
      best = result;
      best_changes.assign(draft.changes(mark).begin(), draft.changes(mark).end());
    }
    draft.undo_to(mark);
  }
  draft.redo(best_changes);
}

}  // namespace berth
