#pragma once

#include "decide/plan/draft.h"

namespace berth {

// Shortens the draft without raising its cost: VMs that move twice go straight to their last host,
// and steps that later ones made needless are dropped. Returns whether it changed anything.
bool tidy(Draft& draft);

}  // namespace berth
