#pragma once

#include <filesystem>

#include "store/state_place.h"

namespace berth {

// Copies SQLite's file as it is at one moment, while others go on using it. `target` is replaced whole or not
// at all, and only its owner may read it. Throws InputError, also for PostgreSQL.
void back_up(const StatePlace& place, const std::filesystem::path& target);

// Whether it is an earlier backup, an empty file such as mktemp makes, or absent.
bool holds_backup_or_nothing(const std::filesystem::path& file);

}  // namespace berth
