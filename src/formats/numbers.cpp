#include "formats/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr std::size_t kGroupDigits = 3;
constexpr std::size_t kLongestNumber = 400;
constexpr auto kNowhere = std::string_view::npos;

bool all_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

// Whether `mark` splits `digits` into thousands, as in 12,345,678.
bool is_grouped(std::string_view digits, char mark) {
  const std::size_t lead = digits.find(mark);
  if (lead == 0 || lead > kGroupDigits || digits.front() == '0') return false;
  if (!all_digits(digits.substr(0, lead))) return false;
  for (std::string_view rest = digits.substr(lead); !rest.empty(); rest.remove_prefix(1 + kGroupDigits)) {
    if (rest.size() <= kGroupDigits || rest.front() != mark) return false;
    if (!all_digits(rest.substr(1, kGroupDigits))) return false;
  }
  return true;
}

// Spreadsheets group digits with apostrophes and several kinds of space.
std::string with_plain_spaces(std::string_view text) {
  constexpr std::array<std::string_view, 5> kSpacers{"'", "\u2019", "\u00a0", "\u2009", "\u202f"};
  std::string plain(text);
  for (const std::string_view spacer : kSpacers) {
    for (std::size_t at = plain.find(spacer); at != kNowhere; at = plain.find(spacer, at))
      plain.replace(at, spacer.size(), " ");
  }
  return plain;
}

std::optional<WrittenNumber> unsigned_number(std::string_view text) {
  if (text.empty() || text.size() > kLongestNumber || text.front() == '-') return std::nullopt;
  if (const std::optional<double> plain = plain_number(text)) {
    if (text.find('.') == kNowhere) return WrittenNumber{.value = *plain};
    return WrittenNumber{.value = *plain, .decimal_mark = '.', .ambiguous = is_grouped(text, '.')};
  }
  std::string digits = with_plain_spaces(text);
  WrittenNumber number;
  std::size_t whole_length = digits.find_last_of(".,");
  if (whole_length != kNowhere && digits.find(digits[whole_length]) == whole_length) {
    number.decimal_mark = digits[whole_length];
    number.ambiguous = is_grouped(digits, number.decimal_mark);
    digits[whole_length] = '.';
  } else {
    whole_length = digits.size();
  }
  std::string whole = digits.substr(0, whole_length);
  if (const std::size_t first_mark = whole.find_first_of("., "); first_mark != kNowhere) {
    number.group_mark = whole[first_mark];
    if (!is_grouped(whole, number.group_mark)) return std::nullopt;
    std::erase(whole, number.group_mark);
  }
  const std::optional<double> value = plain_number(whole + digits.substr(whole_length));
  if (!value) return std::nullopt;
  number.value = *value;
  return number;
}

}  // namespace

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, value);
  if (failure != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<WrittenNumber> written_number(std::string_view text) {
  constexpr std::string_view kMinusSign = "\u2212";
  std::string_view digits = trimmed(text);
  const bool negative = digits.starts_with('-') || digits.starts_with(kMinusSign);
  if (negative || digits.starts_with('+'))
    digits.remove_prefix(digits.starts_with(kMinusSign) ? kMinusSign.size() : 1);
  std::optional<WrittenNumber> number = unsigned_number(digits);
  if (number && negative) number->value = 0 - number->value;
  return number;
}

WrittenNumber parse_written_number(std::string_view text) {
  const std::optional<WrittenNumber> number = written_number(text);
  if (!number) throw InputError(in_quotes(text) + " is not a number");
  return *number;
}

std::string ambiguous_number_cause(std::string_view text) {
  const double fraction = parse_written_number(text).value;
  return fmt::format("{0} could mean {1:.0f} or {2}; write {1:.0f} or {2:.4f}", in_quotes(text),
                     fraction * 1000, fraction);
}

double parse_number(std::string_view text) {
  const WrittenNumber number = parse_written_number(text);
  if (number.ambiguous && number.decimal_mark == ',') throw InputError(ambiguous_number_cause(text));
  return number.value;
}

}  // namespace berth
