// A scaler's model and state, as a versioned JSON file.
#pragma once

#include <filesystem>

#include "decide/scale/scaler.h"

namespace berth {

// Both throw InputError. The file is replaced whole or not at all.
void write_scale_model(const std::filesystem::path& path, const SavedScaler& saved);
SavedScaler read_scale_model(const std::filesystem::path& path);

}  // namespace berth
