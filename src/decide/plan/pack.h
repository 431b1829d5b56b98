// Two ways to empty hosts and power them off. Each asks `keep` after each host.
#pragma once

#include "decide/plan/mover.h"

namespace berth {

// Those that take the fewest moves go first.
void pack_cheapest_first(Mover& mover, const Then& keep);

// Chooses the hosts to keep beforehand, which does better where their sizes differ.
void pack_onto_largest(Mover& mover, const Then& keep);

}  // namespace berth
