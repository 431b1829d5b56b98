// Flags, and times that may be absent, as columns hold them.
#pragma once

#include <cstdint>
#include <optional>

#include "base/units.h"
#include "store/database.h"

namespace berth {

inline std::int64_t flag(bool value) { return value ? 1 : 0; }

inline Database::Value or_null(std::optional<Millis> time) {
  return time ? Database::Value(*time) : Database::Value();
}

inline std::optional<Millis> time_in(const Database::Row& row, int column) {
  return row.is_null(column) ? std::nullopt : std::optional(row.integer(column));
}

}  // namespace berth
