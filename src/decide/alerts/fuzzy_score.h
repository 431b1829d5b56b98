// A host's alert, and how well a move from it serves that alert.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/units.h"
#include "decide/power/settings.h"

namespace berth {

// In order of priority. The first two are red, and the next two yellow.
enum class Alert : std::uint8_t { kFailing, kHot, kToEmpty, kToFill, kGreen };

// A host under the lower threshold is to be emptied until it has been given a VM.
inline Alert alert_for(bool failing, double load, bool receiving, const LoadThresholds& thresholds) {
  if (failing) return Alert::kFailing;
  if (load > thresholds.upper) return Alert::kHot;
  if (load >= thresholds.lower) return Alert::kGreen;
  return receiving ? Alert::kToFill : Alert::kToEmpty;
}

struct MoveFacts {
  Alert source = Alert::kHot;
  Alert target = Alert::kGreen;
  double target_fullness = 0;  // Its load with the VM, over the upper threshold.
  double importance = 0;
  double vm_load = 0;  // In cpus, as is what the source has to lose.
  double excess = 0;
  double cost_s = 0;      // The move's disturbance.
  double busy_share = 0;  // Of the VM's cpus.
  int earlier_moves = 0;
};

// From 0 to 1, the higher the better: a weighted mean of how far the move belongs to each fuzzy set.
inline double fuzzy_score(const MoveFacts& move) {
  constexpr double kMiddlingCostS = 60;
  const double urgent = 1 - ratio(static_cast<int>(move.source), static_cast<int>(Alert::kGreen));
  const double wanted = move.target == Alert::kToEmpty ? 0 : 1;
  // A red host's VMs look for room, and a yellow one's for company.
  const double suits = move.source == Alert::kToEmpty ? move.target_fullness : 1 - move.target_fullness;
  const double larger = std::max(move.vm_load, move.excess);
  const double matches = larger > 0 ? std::min(move.vm_load, move.excess) / larger : 1;
  const double cheap = kMiddlingCostS / (kMiddlingCostS + move.cost_s);
  const double idle = 1 - std::min(move.busy_share, 1.0);
  const double rested = 1.0 / (1 + move.earlier_moves);
  return 0.05 * urgent + 0.15 * wanted + 0.1 * suits + 0.1 * (1 - move.importance) + 0.35 * matches +
         0.1 * cheap + 0.05 * idle + 0.1 * rested;
}

}  // namespace berth
