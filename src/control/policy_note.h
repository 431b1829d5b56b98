#pragma once

#include <string>

#include "base/units.h"

namespace berth {

// Something notable that a policy did, such as changing its affinity group.
struct PolicyNote {
  Millis time = 0;
  std::string text;
};

}  // namespace berth
