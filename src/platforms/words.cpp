#include "platforms/words.h"

#include <algorithm>

#include "formats/text.h"

namespace berth {

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [text](std::string_view words) { return mentions(text, words); });
}

bool is_plain_word(std::string_view text, std::string_view marks) {
  return !text.empty() && !text.starts_with('-') && std::ranges::all_of(text, [marks](char letter) {
    return is_letter(letter) || is_digit(letter) || marks.find(letter) != std::string_view::npos;
  });
}

}  // namespace berth
