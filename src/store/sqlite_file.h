// How Berth's SQLite file, and the lock files beside it, are known.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <string>

#include "base/random.h"

namespace berth {

// "BRTH", so that another program's database is never taken for Berth's.
inline constexpr std::int64_t kSqliteApplicationId = 0x42525448;

inline std::string lock_file_of(const std::filesystem::path& state, const std::string& lease) {
  return fmt::format("{}.{:016x}.lock", state.string(), Random(0, lease)());
}

inline bool is_lock_file_of(const std::filesystem::path& state, const std::filesystem::path& file) {
  return file.extension() == ".lock" && file.parent_path() / file.stem().stem() == state &&
         file.string().size() == lock_file_of(state, "").size();
}

}  // namespace berth
