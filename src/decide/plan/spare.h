// Getting, and keeping, room for host failures.
#pragma once

#include <functional>

#include "decide/plan/mover.h"

namespace berth {

// Wakes hosts, or else moves VMs, but only if that makes one more failure survivable.
// Returns how many of the wanted failures are then survivable.
std::size_t secure_spares(Draft& draft);

// An optional improvement. It must ask `keep` after each self-contained sequence, and undo it if refused.
using Improvement = std::function<void(const Then& keep)>;

// Runs it so that `survivable` failures stay survivable.
void improve_keeping_spares(Draft& draft, std::size_t survivable, const Improvement& improve);

}  // namespace berth
