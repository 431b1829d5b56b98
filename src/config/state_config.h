#pragma once

#include "platforms/connection.h"
#include "store/state_place.h"

namespace berth {

// From the key `state` or the table [database] of berth.toml. Throws InputError.
StatePlace read_state_place(const JsonValue& root, const ConfigPlace& place);

// Of the file that `find_config` finds, which need not have a platform.
StatePlace load_state_place(const std::optional<std::filesystem::path>& given);

}  // namespace berth
