#pragma once

#include <cstdint>

#include "decide/plan/draft.h"

namespace berth {

enum class Tidying : std::uint8_t {
  kRoutes,         // VMs that move twice go straighter to the same last host.
  kRoutesAndEnds,  // Steps that later ones made needless are dropped too.
};

// Shortens the draft without raising its cost. Returns whether it changed anything.
bool tidy(Draft& draft, Tidying what);

}  // namespace berth
