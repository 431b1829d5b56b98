// Chooses the labelled moments that one classifier learns from.
#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "fleet/history.h"

namespace berth {

struct Example {
  VmId vm;
  Millis time = 0;  // When the question would have been asked.
  bool outlasted = false;
  float weight = 1;
};

struct ExampleQuery {
  bool new_vms = true;  // For the initial layer, or else for the remaining-lifetime layer.
  Millis edge = 0;
  Millis until = 0;
  std::size_t max_per_label = 0;
};

// Only moments at least `edge` before `until` qualify. Later ones are known only for VMs that ended,
// and using them would teach that VMs are short-lived. Rare labels and ages are kept in preference
// to common ones, and weights restore each label's true share.
std::vector<Example> draw_examples(const History& history, std::span<const VmId> vms,
                                   const ExampleQuery& query, Random random);

}  // namespace berth
