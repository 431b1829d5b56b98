// For a cluster of a few VMs, tries every order of safe steps, the shortest first.
#pragma once

#include "decide/plan/draft.h"

namespace berth {

// Returns true, with the changes made, if it found the best that can be reached. Otherwise the
// cluster had too many states, and it has made at most the changes that mend all required faults.
bool search_exhaustively(Draft& draft);

}  // namespace berth
