// Laying out text that may have come from a user.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/phrases.h"

namespace berth {

inline constexpr std::size_t kTerminalWidth = 100;

// One line of valid UTF-8 that cannot steer a terminal: control characters, direction overrides and
// stray bytes are spelt out, as in "\x1b".
std::string printable(std::string_view text);

// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);

// At least one line, each printable and at most `width` wide. Breaks at spaces where it can.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

// Wrapped to the terminal, with `lead` before the first line and the rest indented to match.
std::string paragraph(std::string_view text, std::string_view lead = "");

}  // namespace berth
