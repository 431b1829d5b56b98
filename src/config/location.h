#pragma once

#include <filesystem>
#include <optional>

namespace berth {

// `given`, then $BERTH_CONFIG, then the first berth.toml in the working folder, ~/.config/berth and
// /etc/berth.
std::optional<std::filesystem::path> find_config(const std::optional<std::filesystem::path>& given);

// Where Berth keeps its records unless berth.toml says otherwise.
std::filesystem::path default_state_file();

}  // namespace berth
