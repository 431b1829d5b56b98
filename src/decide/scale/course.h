#pragma once

#include <memory>
#include <vector>

#include "decide/scale/memory.h"
#include "decide/scale/restraint.h"
#include "decide/scale/rule.h"

namespace berth {

inline constexpr Millis kLongAgo = -(Millis{1} << 52);

// All that changes between a scaler's decisions, apart from the history and the model.
struct ScaleCourse {
  ScaleCourse(const ScaleSettings& settings, const RuleMaker* maker)
      : needed(settings.stabilization_ms),
        decided(static_cast<Millis>(lead_rows(settings) + 1) * settings.step_ms),
        actual(
            std::max(settings.rise.value_or(kHpaRise).period_ms, settings.fall.value_or(kHpaRise).period_ms)),
        rule(maker != nullptr ? maker->make(settings) : nullptr) {}

  void save(std::vector<double>& state) const {
    for (const Millis time : {last_seen, last_row, next_training, rollout_began, rollout_seen}) {
      state.push_back(static_cast<double>(time));
    }
    state.push_back(standing);
    for (const RecentCounts* counts : {&needed, &decided, &actual}) counts->save(state);
    if (rule) rule->save(state);
  }

  void restore(ParameterReader& state) {
    for (Millis* time : {&last_seen, &last_row, &next_training, &rollout_began, &rollout_seen}) {
      *time = std::llround(state.within(-0x1p53, 0x1p53));
    }
    standing = static_cast<int>(state.within(0, kMostReplicas));
    for (RecentCounts* counts : {&needed, &decided, &actual}) counts->restore(state);
    if (rule) rule->restore(state);
  }

  Millis last_seen = kLongAgo;
  Millis last_row = kLongAgo;  // The latest that the rule saw.
  Millis next_training = kLongAgo;
  Millis rollout_began = kLongAgo;
  Millis rollout_seen = kLongAgo;
  int standing = 0;  // The last decision.
  RecentCounts needed;
  RecentCounts decided;
  RecentCounts actual;
  std::unique_ptr<ScaleRule> rule;
};

}  // namespace berth
