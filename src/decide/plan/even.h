#pragma once

#include "decide/plan/mover.h"

namespace berth {

// Brings the hosts' shares within the tolerance, as far as moves help. Asks `keep` after each
// move or swap. Every one lowers the variance of the shares, so repeating this comes to an end.
void even_out(Mover& mover, const Then& keep);

}  // namespace berth
