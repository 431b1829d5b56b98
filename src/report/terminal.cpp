#include "report/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/text.h"

namespace berth {
namespace {

constexpr std::size_t kNarrowest = 40;

Terminal& current() {
  static Terminal shown_on;
  return shown_on;
}

}  // namespace

void set_terminal(const Terminal& shown_on) { current() = shown_on; }

const Terminal& terminal() { return current(); }

std::size_t text_width() {
  const std::size_t columns = terminal().columns;
  return columns == 0 ? kTerminalWidth : std::clamp(columns, kNarrowest, kTerminalWidth);
}

std::string styled(Style style, std::string_view text) {
  if (!terminal().colour) return std::string(text);
  // In the order of Style. The terminal's own palette suits its background, whichever that is.
  constexpr std::array kCodes{"1", "2", "32", "33", "1;31"};
  const std::size_t end = text.find_last_not_of('\n') + 1;
  return fmt::format("\x1b[{}m{}\x1b[0m{}", kCodes.at(static_cast<std::size_t>(style)), text.substr(0, end),
                     text.substr(end));
}

std::string heading_text(std::string_view title) { return '\n' + styled(Style::kHeading, paragraph(title)); }

}  // namespace berth
