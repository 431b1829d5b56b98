// The tables of past upgrades and of those to be predicted. docs/durations.md describes them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "predict/duration/history.h"

namespace berth {

// `start`, `type` and `duration_s`; any other column is a feature, named by its `column_key`.
// A header without rows is an empty history. Throws InputError.
DurationHistory read_duration_history(const std::filesystem::path& path, std::vector<std::string>& warnings);

}  // namespace berth
