#pragma once

#include "platforms/connection.h"
#include "store/state_place.h"

namespace berth {

// From the key `state` or the table [database] of berth.toml. Throws InputError.
StatePlace read_state_place(const JsonValue& root, const ConfigPlace& place);

}  // namespace berth
