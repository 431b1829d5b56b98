// How text is shown to a person: its width and its colours. Without a terminal, it is plain and
// kTerminalWidth wide.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace berth {

struct Terminal {
  std::size_t columns = 0;  // Zero for a pipe or a file.
  bool colour = false;
};

// For the whole process, so it is set before any thread starts.
void set_terminal(const Terminal& shown_on);
const Terminal& terminal();

// What prose and tables are wrapped to.
std::size_t text_width();

enum class Style { kHeading, kFaint, kGood, kWarning, kBad };

// Comes last, since `printable` and `wrap` would spell the colours out.
std::string styled(Style style, std::string_view text);

// A blank line, then the title of a section.
std::string heading_text(std::string_view title);

}  // namespace berth
