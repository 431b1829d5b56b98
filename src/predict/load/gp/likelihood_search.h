#pragma once

#include "predict/load/gp/kernel.h"
#include "predict/load/gp/solver.h"
#include "predict/load/gp/window.h"

namespace berth {

// The kernel of highest marginal likelihood among `evaluations` tried, searching out from `start`.
// The window is not flat.
Kernel most_likely_kernel(const GpSolver& solver, const Window& window, const Kernel& start, int evaluations);

}  // namespace berth
