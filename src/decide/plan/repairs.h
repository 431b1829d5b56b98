// Each tries once to mend every fault of its kind, with the mover's present effort.
#pragma once

#include <functional>

#include "decide/plan/mover.h"

namespace berth {

// Runs one search, handing it the test that a finished sequence must pass. Says whether it was kept.
using Attempt = std::function<bool(const std::function<bool(const Then&)>& search)>;

void drain_hosts(Mover& mover, const Attempt& attempt);
// All of the VMs or none, backtracking over their targets. For when they only just fit.
void drain_at_once(Mover& mover, const Attempt& attempt);
void repair_rules(Mover& mover, bool soft, const Attempt& attempt);
void relieve_memory(Mover& mover, const Attempt& attempt);
void relieve_cpu(Mover& mover, const Attempt& attempt);

}  // namespace berth
