#pragma once

#include "decide/plan/draft.h"

namespace berth {

// Adds changes to the draft until a whole pass finds none that lowers its cost. Since that last
// pass is all that planning again would run, planning again finds nothing.
void complete_draft(Draft& draft);

}  // namespace berth
