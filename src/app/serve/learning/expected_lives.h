#pragma once

#include <cstdint>

#include "base/ids.h"
#include "predict/lifetime/survival_curve.h"

namespace berth::serve {

struct ExpectedLife {
  Millis began = -kNever;  // Where it is unknown.
  SurvivalCurve remaining;
};

// What the adopted lifetime model says of one view's VMs. Those that hold no room last for ever.
struct ExpectedLives {
  std::int64_t model = 0;
  IdVector<VmId, ExpectedLife> vms;
};

}  // namespace berth::serve
