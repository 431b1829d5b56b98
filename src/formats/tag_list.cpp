#include "formats/tag_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "formats/files/input_file.h"
#include "formats/limits.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr std::string_view kSeparators = " \t\r\n,;";
constexpr std::string_view kNoBreakSpace = "\u00a0";

// Text copied from a web page has no-break spaces where it shows spaces.
std::string with_no_break_spaces_as(std::string_view replacement, std::string_view text) {
  std::string changed;
  for (std::size_t at = text.find(kNoBreakSpace); at != std::string_view::npos;
       at = text.find(kNoBreakSpace)) {
    changed.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + kNoBreakSpace.size());
  }
  return changed.append(text);
}

std::string unescaped(std::string_view written) {
  std::string tag;
  for (std::size_t index = 0; index < written.size(); ++index) {
    if (written[index] != '%') {
      tag += written[index];
      continue;
    }
    const std::string_view digits = written.substr(index + 1, 2);
    unsigned char byte = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2)
      throw InputError(in_quotes(written) + " has a % without two hexadecimal digits; write %25 for a %");
    tag += static_cast<char>(byte);
    index += 2;
  }
  if (tag.size() > limits::kJsonTextBytes)
    throw InputError(fmt::format("a tag is longer than the limit of {} bytes", limits::kJsonTextBytes));
  return tag;
}

}  // namespace

std::vector<std::string> parse_tag_list(std::string_view written) {
  const std::string text = with_no_break_spaces_as(" ", written);
  std::vector<std::string> tags;
  for (std::size_t begin = text.find_first_not_of(kSeparators); begin != std::string_view::npos;) {
    if (tags.size() == limits::kTags)
      throw InputError(fmt::format("has more than the limit of {} tags", limits::kTags));
    const std::size_t end = text.find_first_of(kSeparators, begin);
    tags.push_back(unescaped(text.substr(begin, end - begin)));
    begin = text.find_first_not_of(kSeparators, end);
  }
  std::ranges::sort(tags);
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
  return tags;
}

std::string tag_list_text(std::span<const std::string> tags) {
  std::string text;
  for (const std::string& tag : tags) {
    if (!text.empty()) text += ' ';
    const unsigned last_plain = is_utf8_text(tag) ? 0xff : '~';
    for (const char letter : tag) {
      const auto byte = static_cast<unsigned char>(letter);
      const bool special = byte < ' ' || byte > last_plain || letter == '%' ||
                           kSeparators.find(letter) != std::string_view::npos;
      text += special ? fmt::format("%{:02X}", byte) : std::string(1, letter);
    }
  }
  return with_no_break_spaces_as("%C2%A0", text);
}

}  // namespace berth
