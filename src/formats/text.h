// Small operations on text that people typed.
#pragma once

#include <string>
#include <string_view>

namespace berth {

inline constexpr std::string_view kByteOrderMark = "\ufeff";

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}
// Whether a byte of UTF-8 is not the first of its character.
constexpr bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

// Without the spaces, tabs and no-break spaces around it.
constexpr std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  while (!text.empty()) {
    if (text.front() == ' ' || text.front() == '\t') {
      text.remove_prefix(1);
    } else if (text.back() == ' ' || text.back() == '\t') {
      text.remove_suffix(1);
    } else if (text.front() == kNoBreakSpace.front() && text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.back() == kNoBreakSpace.back() && text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

// Changes ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

// For a message: in quotes, on one line, and cut short if long.
std::string in_quotes(std::string_view text);

// A heading reduced to its words: "Memory (GiB)" becomes "memory_gib".
std::string column_key(std::string_view heading);

// Whether one slip, or two in a long word, turns `meant` into `typed`.
bool is_near_miss(std::string_view typed, std::string_view meant);

}  // namespace berth
