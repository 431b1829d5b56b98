#pragma once

#include <filesystem>

namespace berth {

// Where Berth keeps its records unless berth.toml says otherwise.
std::filesystem::path default_state_file();

}  // namespace berth
