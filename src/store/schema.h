#pragma once

#include <span>

namespace berth {

// The SQL that takes the schema from each version to the next. A released step never changes.
std::span<const char* const> schema_steps();

}  // namespace berth
