#include "decide/plan/required.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "decide/place/terms.h"

namespace berth {
namespace {

// Work is counted, not timed, so that a plan does not depend on the computer.
constexpr std::int64_t kWorkPerSearch = 150'000;
constexpr std::int64_t kWorkPerEffort = 1'000'000;

// Later efforts cost more moves, and are spent only on what the earlier ones left.
constexpr std::array kEvictions{1, 2, 3, 6};

// A small cluster that the usual strategies leave faults in gets this many quick tries in other orders.
constexpr std::uint64_t kShuffledTries = 24;
constexpr std::size_t kMaxVmsToShuffle = 1000;
constexpr std::int64_t kWorkPerShuffledEffort = 10'000;

struct Strategy {
  TargetStyle style = TargetStyle::kRoomy;
  bool wake_first = false;  // Before any eviction, rather than after one has failed.
  bool drain_at_once = false;
  std::uint64_t shuffle = 0;  // Seeds another order of stages and targets, unless it is 0.
};

bool mended(Draft& draft) { return required_part(quick_cost(draft)) == Cost{}; }

void mend_with(Mover& mover, Effort effort, std::uint64_t shuffle) {
  if (mended(mover.draft())) return;
  // Direct moves are always affordable, and a large drain must not run out of them.
  std::int64_t work = shuffle == 0 ? kWorkPerEffort : kWorkPerShuffledEffort;
  if (effort.evictions == 0) work = std::numeric_limits<std::int64_t>::max();

  using Stage = void (*)(Mover&, const Attempt&);
  const Stage hard_rules = [](Mover& its_mover, const Attempt& attempt) {
    repair_rules(its_mover, false, attempt);
  };
  std::array<Stage, 4> stages{drain_hosts, hard_rules, relieve_memory, relieve_cpu};
  std::rotate(stages.begin(), stages.begin() + shuffle / 2 % stages.size(), stages.end());
  for (const Stage stage : stages) {
    effort.caution = stage == relieve_cpu ? Caution::kWorstUse : Caution::kKnownUse;
    mover.set_effort(effort);
    stage(mover, improving_attempt(mover, kMissingSpares, effort.caution, work));
  }
}

// Returns whether direct moves were enough.
bool follow(Draft& draft, const Strategy& strategy) {
  Placer placer = target_placer(draft, strategy.style);
  if (strategy.shuffle != 0) placer.add_term(lottery(strategy.shuffle, kFitWeight));
  Mover mover(draft, chooser_for(draft, placer));
  const auto mend = [&](const Effort& effort) { mend_with(mover, effort, strategy.shuffle); };
  if (strategy.drain_at_once) {
    std::int64_t work = kWorkPerEffort;
    mover.set_effort({.targets = draft.fleet().host_count()});
    drain_at_once(mover, improving_attempt(mover, kMissingSpares, Caution::kKnownUse, work));
  }
  // Starting with evictions lets the VM that helps most go first, even if it needs room made.
  mend({.evictions = static_cast<int>(strategy.shuffle % 3)});
  if (mended(draft)) return true;
  if (!strategy.wake_first) mend({.evictions = 1});
  mend({.may_wake = true});
  for (const int evictions : std::span(kEvictions).first(strategy.shuffle == 0 ? kEvictions.size() : 2)) {
    mend({.evictions = evictions, .may_wake = true});
  }
  return false;
}

std::vector<Strategy> strategies_for(const Draft& draft) {
  const TargetStyle usual = usual_style(draft.settings());
  const TargetStyle other = usual == TargetStyle::kRoomy ? TargetStyle::kTight : TargetStyle::kRoomy;
  const bool small = draft.fleet().vm_count() <= kMaxVmsToShuffle;
  std::vector<Strategy> strategies{{.style = usual}, {.style = other, .drain_at_once = small}};
  if (!draft.sleepers().empty()) strategies.push_back({.style = usual, .wake_first = true});
  for (std::uint64_t shuffle = 1; small && shuffle <= kShuffledTries; ++shuffle) {
    strategies.push_back({.style = shuffle % 2 == 0 ? usual : other, .shuffle = shuffle});
  }
  return strategies;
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
  // A waking weighs as much as a move, and loses a tie.
  std::optional<std::tuple<Cost, std::size_t, std::size_t>> best;
  std::vector<Change> best_changes;
  for (const Strategy& strategy : strategies_for(draft)) {
    if (follow(draft, strategy) && !best) return;
    const std::tuple result(required_part(quick_cost(draft)), draft.mark(), draft.mark() - draft.moves());
    if (!best || result < *best) {
      best = result;
      best_changes = draft.copy_changes(mark);
    }
    draft.undo_to(mark);
  }
  draft.redo(best_changes);
}

}  // namespace berth
