#pragma once

#include "base/units.h"

namespace berth {

// Since 1970, in UTC.
Millis wall_clock();

void sleep_for(Millis duration);

}  // namespace berth
