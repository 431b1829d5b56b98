#include "formats/text.h"

#include <algorithm>

namespace berth {
namespace {

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

// A slip adds, drops or changes a letter, or swaps two neighbours.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than `slips`.
bool within_slips(std::string_view left, std::string_view right, std::size_t slips) {
  const auto shared = static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  left.remove_prefix(shared);
  right.remove_prefix(shared);
  if (left.empty() || right.empty()) return left.size() + right.size() <= slips;
  if (slips == 0) return false;
  const bool swapped = left.size() > 1 && right.size() > 1 && left[0] == right[1] && left[1] == right[0];
  const std::size_t changed = swapped ? 2 : 1;
  return within_slips(left.substr(1), right, slips - 1) || within_slips(left, right.substr(1), slips - 1) ||
         within_slips(left.substr(changed), right.substr(changed), slips - 1);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  std::size_t length = std::min(text.size(), kLongest);
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](char byte) { return is_ascii(byte) && byte < ' '; }, ' ');
  return '"' + shown + (length < text.size() ? "...\"" : "\"");
}

std::string column_key(std::string_view heading) {
  std::string key;
  bool between_words = false;
  for (const char letter : lower_case(trimmed(heading))) {
    const bool in_word = is_letter(letter) || is_digit(letter) || !is_ascii(letter);
    if (in_word && between_words && !key.empty()) key += '_';
    if (in_word) key += letter;
    between_words = !in_word;
  }
  return key;
}

bool is_near_miss(std::string_view typed, std::string_view meant) {
  constexpr std::size_t kLongWord = 8;
  return typed != meant && within_slips(typed, meant, meant.size() >= kLongWord ? 2 : 1);
}

}  // namespace berth
