#include "report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "report/terminal.h"

namespace berth {
namespace {

struct Character {
  std::size_t bytes = 1;
  std::optional<char32_t> code;  // Absent for a byte that starts no valid character.
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) return {.code = lead};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};

  char32_t code = lead & (0x7fU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if (std::countl_one(byte) != 1) return {};
    code = (code << 6U) | (byte & 0x3fU);
  }
  const bool overlong = code < (bytes == 2 ? 0x80U : 1U << (5 * bytes - 4));
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (overlong || surrogate || code > 0x10ffff) return {};
  return {.bytes = bytes, .code = code};
}

bool steers_output(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return control || breaks_or_reorders;
}

// Nearly all text is, and then a byte is a column. That keeps long listings quick.
bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

// The bytes of as many characters as fit, and of one at least.
std::size_t fitting_bytes(std::string_view text, std::size_t width) {
  if (is_plain_ascii(text.substr(0, width + 1)))
    return std::min(text.size(), std::max<std::size_t>(width, 1));
  std::size_t end = 0;
  for (std::size_t used = 0; end < text.size();) {
    const std::size_t bytes = first_character(text.substr(end)).bytes;
    used += display_width(text.substr(end, bytes));
    if (used > width && end > 0) break;
    end += bytes;
  }
  return end;
}

}  // namespace

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string safe;
  while (!text.empty()) {
    const auto [bytes, code] = first_character(text);
    if (code && !steers_output(*code)) {
      safe += text.substr(0, bytes);
    } else {
      for (const char byte : text.substr(0, bytes)) {
        safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
      }
    }
    text.remove_prefix(bytes);
  }
  return safe;
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  // fmt knows which characters are wide, and tells only through the padding that it adds.
  const std::size_t field = text.size() + 1;
  const std::size_t padding = fmt::formatted_size("{:<{}}", text, field) - text.size();
  return field - padding;
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  const std::string safe = printable(text);
  std::string_view rest = safe;
  std::vector<std::string> lines;
  while (!rest.empty() || lines.empty()) {
    std::size_t end = fitting_bytes(rest, width);
    const std::size_t space = rest.rfind(' ', end);
    const bool at_space = end < rest.size() && space != std::string_view::npos;
    if (at_space) {
      end = space;
    } else if (const std::size_t comma = rest.substr(0, end).rfind(','); end < rest.size() && comma < end) {
      end = comma + 1;
    }
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(at_space ? end + 1 : end);
  }
  return lines;
}

std::string paragraph(std::string_view text, std::string_view lead) {
  const std::size_t indent = display_width(lead);
  std::string lines;
  for (const std::string& line : wrap(text, text_width() - std::min(indent, text_width() / 2))) {
    lines += fmt::format("{:<{}}{}\n", std::exchange(lead, ""), indent, line);
  }
  return lines;
}

}  // namespace berth
