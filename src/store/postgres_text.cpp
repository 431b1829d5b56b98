#include "store/postgres_text.h"

#include <algorithm>

#include "formats/text.h"

namespace berth {
namespace {

unsigned byte_at(std::string_view text, std::size_t index) { return static_cast<unsigned char>(text[index]); }

// The length of the first character, or 0 if it is NUL or not UTF-8.
std::size_t character_length(std::string_view text) {
  const unsigned lead = byte_at(text, 0);
  if (lead < 0x80) return lead == 0 ? 0 : 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const std::size_t length = 2 + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
  if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), continues_character)) return 0;
  const unsigned next = byte_at(text, 1);
  const bool overlong = (lead == 0xe0 && next < 0xa0) || (lead == 0xf0 && next < 0x90);
  const bool no_character = (lead == 0xed && next >= 0xa0) || (lead == 0xf4 && next >= 0x90);
  return overlong || no_character ? 0 : length;
}

// The UTF-8 of U+10FF00 to U+10FFFF is F4 8F, then BC to BF, then 80 to BF.
constexpr std::string_view kStandInPrefix = "\xf4\x8f";
constexpr std::size_t kStandInLength = 4;

bool starts_with_stand_in(std::string_view text) {
  return text.size() >= kStandInLength && text.starts_with(kStandInPrefix) && byte_at(text, 2) >= 0xbc;
}

}  // namespace

std::string postgres_statement(std::string_view sql) {
  std::string result;
  char open_quote = 0;
  int highest = 0;
  for (std::size_t at = 0; at < sql.size(); ++at) {
    const char letter = sql[at];
    if (letter == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (letter == '\'' || letter == '"')) {
      open_quote = letter;
    }
    if (letter != '?' || open_quote != 0) {
      result += letter;
      continue;
    }
    int number = 0;
    while (at + 1 < sql.size() && is_digit(sql[at + 1])) number = (10 * number) + (sql[++at] - '0');
    if (number == 0) number = highest + 1;
    highest = std::max(highest, number);
    result += '$' + std::to_string(number);
  }
  return result;
}

std::string postgres_schema(std::string_view script) {
  constexpr std::string_view kType = " TEXT";
  std::string result;
  for (std::size_t at = script.find(kType); at != std::string_view::npos; at = script.find(kType)) {
    result += script.substr(0, at + kType.size());
    script.remove_prefix(at + kType.size());
    if (script.find_first_of(" \n,);") == 0) result += R"( COLLATE "C")";
  }
  return result.append(script);
}

std::string storable_text(std::string_view text) {
  std::string stored;
  stored.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = starts_with_stand_in(text) ? 0 : character_length(text);
    if (length > 0) {
      stored += text.substr(0, length);
    } else {
      stored += kStandInPrefix;
      stored += static_cast<char>(0xbcU | byte_at(text, 0) >> 6U);
      stored += static_cast<char>(0x80U | (byte_at(text, 0) & 0x3fU));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return stored;
}

std::string restored_text(std::string_view stored) {
  if (stored.find(kStandInPrefix) == std::string_view::npos) return std::string(stored);
  std::string text;
  while (!stored.empty()) {
    const bool stands_in = starts_with_stand_in(stored);
    text += stands_in ? static_cast<char>((byte_at(stored, 2) & 0x3U) << 6U | (byte_at(stored, 3) & 0x3fU))
                      : stored.front();
    stored.remove_prefix(stands_in ? kStandInLength : 1);
  }
  return text;
}

}  // namespace berth
