#include "decide/plan/tidy.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "decide/plan/costs.h"

namespace berth {
namespace {

using Steps = std::vector<Change>;

// Trying each step's removal replays the whole plan, so it suits short plans alone.
constexpr std::size_t kMaxStepsToThin = 200;
constexpr std::size_t kMaxFullCostWork = 300'000;  // In VMs, each time that the spares are judged.
constexpr int kMaxRounds = 8;

Steps steps_of(const Draft& draft) { return draft.copy_changes(draft.start()); }

// One step per VM and host, from where it began to where it ends.
Steps net_steps(const Steps& steps) {
  Steps net;
  std::map<std::pair<VmId, HostId>, std::size_t> places;
  for (const Change& step : steps) {
    const auto [place, added] = places.try_emplace({step.vm, step.vm ? HostId() : step.to}, net.size());
    if (added) net.push_back(step);
    net[place->second].to = step.to;
    net[place->second].becomes = step.becomes;
  }
  std::erase_if(net,
                [](const Change& step) { return step.vm ? step.from == step.to : step.was == step.becomes; });
  return net;
}

// Makes the steps in any order that is valid, putting off each that is not yet. On failure some are made.
bool make_when_possible(Draft& draft, Steps steps) {
  draft.undo_to(draft.start());
  for (int round = 0; round < kMaxRounds && !steps.empty(); ++round) {
    Steps waiting;
    for (const Change& step : steps) {
      const bool its_turn = !step.vm || draft.fleet().host_of(step.vm) == step.from;
      if (!its_turn || !draft.try_step(step)) waiting.push_back(step);
    }
    if (waiting.size() == steps.size()) break;
    steps = std::move(waiting);
  }
  return steps.empty();
}

class Thinner {
 public:
  explicit Thinner(Draft& draft)
      : draft_(draft),
        steps_(steps_of(draft)),
        cost_(full_cost(draft)),
        caution_(draft.harmless_since(draft.start(), Caution::kWorstUse) ? Caution::kWorstUse
                                                                         : Caution::kKnownUse) {}

  Steps run(Tidying what) {
    for (const Change& subject : Steps(steps_.rbegin(), steps_.rend())) {
      const auto concerns = [&](const Change& step) {
        return step.vm == subject.vm && (step.vm || step.to == subject.to);
      };
      Steps others;
      Steps own;
      std::ranges::partition_copy(steps_, std::back_inserter(own), std::back_inserter(others), concerns);
      if (own.empty() || (what == Tidying::kRoutesAndEnds && adopt(others)) || own.size() == 1) continue;
      const auto first = std::ranges::find_if(steps_, concerns) - steps_.begin();
      const Steps direct = net_steps(own);
      others.insert(others.begin() + first, direct.begin(), direct.end());
      if (!adopt(others)) merge_hops(subject.vm);
    }
    return steps_;
  }

 private:
  // Leaves out one stop of a VM that has to keep another.
  void merge_hops(VmId vm) {
    for (std::size_t index = 0; vm && index < steps_.size(); ++index) {
      if (steps_[index].vm != vm) continue;
      Steps merged = steps_;
      const auto hop = merged.begin() + static_cast<std::ptrdiff_t>(index);
      const auto next = std::ranges::find(hop + 1, merged.end(), vm, &Change::vm);
      if (next == merged.end()) return;
      hop->to = next->to;
      merged.erase(next);
      std::erase_if(merged, [](const Change& step) { return step.vm && step.from == step.to; });
      if (adopt(merged)) return;
    }
  }

  bool adopt(const Steps& steps) {
    if (!make_when_possible(draft_, steps) || !draft_.harmless_since(draft_.start(), caution_)) return false;
    if (cost_ < cost_with_spares(draft_, cost_[kMissingSpares])) return false;
    if (work_ > kMaxFullCostWork) return false;
    work_ += draft_.fleet().vm_count();
    const Cost cost = full_cost(draft_);
    if (cost_ < cost) return false;
    cost_ = cost;
    steps_ = steps_of(draft_);
    return true;
  }

  Draft& draft_;
  Steps steps_;
  Cost cost_;
  Caution caution_;
  std::size_t work_ = 0;
};

}  // namespace

bool tidy(Draft& draft, Tidying what) {
  const Steps original = steps_of(draft);
  Steps best = original;
  if (const Steps net = net_steps(original); net.size() < original.size() && make_when_possible(draft, net)) {
    best = steps_of(draft);
  }
  draft.replace_since(draft.start(), best);
  if (best.size() > 1 && best.size() <= kMaxStepsToThin) {
    best = Thinner(draft).run(what);
    draft.replace_since(draft.start(), best);
  }
  return best.size() < original.size();
}

}  // namespace berth
