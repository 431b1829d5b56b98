// How the planner, and `berth place`, rank the hosts that a VM fits.
#pragma once

#include <cstdint>

#include "decide/place/placer.h"
#include "decide/plan/draft.h"
#include "decide/plan/mover.h"

namespace berth {

enum class TargetStyle : std::uint8_t {
  kRoomy,  // Keeps the most headroom.
  kTight,  // Keeps the largest gaps, which lets more fit.
  kBerth,  // By the `berth` policy's terms.
};

inline TargetStyle usual_style(const PlanSettings& settings) {
  if (settings.outlook && settings.goal != Goal::kEven) return TargetStyle::kBerth;
  return settings.goal == Goal::kPack ? TargetStyle::kTight : TargetStyle::kRoomy;
}

ScoreTable target_terms(const Draft& draft, TargetStyle style);
Placer target_placer(const Draft& draft, TargetStyle style);

// With what the `berth` policy needs, unless they say to spread.
PlanSettings with_outlook(PlanSettings settings, const Snapshot& snapshot, const Fleet& fleet);

// Chooses by `placer`. Only a VM on a drained host may go where the topology is unknown, and last.
TargetChooser chooser_for(const Draft& draft, Placer& placer);

}  // namespace berth
