#pragma once

#include "app/serve/estate.h"
#include "config/serve_config.h"

namespace berth::serve {

// Reads every table that the loops will need, so that a bad one is an InputError now. It contacts nothing.
Estate configured_estate(const ServeConfig& config);

}  // namespace berth::serve
