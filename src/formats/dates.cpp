#include "formats/dates.h"

#include <date/date.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <span>
#include <string>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
constexpr std::string_view kDateSeparators = "-/., ";
constexpr std::string_view kDigits = "0123456789";

// Reads one date from left to right. Trying date::parse with each spelling costs a stream per try,
// which is too slow for millions of rows.
class DateScanner {
 public:
  DateScanner(std::string_view text, DateOrder& order, const std::function<DateOrder()>& find_order)
      : text_(text), lower_(lower_case(text)), rest_(lower_), order_(order), find_order_(find_order) {}

  Millis scan() {
    if (take_name(kWeekdays)) skip(", ");
    const date::year_month_day day = take_day();
    if (!day.ok()) fail("is not a day of the calendar");
    skip("t_, ");
    Millis time = date::sys_days(day).time_since_epoch().count() * kDay;
    if (!rest_.empty()) time += take_clock();
    time -= take_zone_offset();
    if (!rest_.empty()) fail_to_read();
    return time;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(in_quotes(text_) + " " + cause); }
  [[noreturn]] void fail_to_read() const {
    fail("is not a time; write seconds, or a date such as 2024-02-13T09:30:00Z");
  }

  void skip(std::string_view letters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(letters), rest_.size()));
  }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::size_t digits_ahead() const { return std::ranges::find_if_not(rest_, is_digit) - rest_.begin(); }

  unsigned take_digits(std::size_t fewest, std::size_t most) {
    const std::size_t count = std::min(digits_ahead(), most);
    if (count < fewest) fail_to_read();
    unsigned value = 0;
    for (const char digit : rest_.substr(0, count)) value = value * 10 + (digit - '0');
    rest_.remove_prefix(count);
    return value;
  }

  // The position, from 1, of the name that the next word spells or shortens.
  std::optional<unsigned> take_name(std::span<const std::string_view> names) {
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    if (word.size() < 3) return std::nullopt;
    for (unsigned index = 0; index < names.size(); ++index) {
      if (names[index].starts_with(word) && take(word)) return index + 1;
    }
    return std::nullopt;
  }

  unsigned take_field() {
    skip(kDateSeparators);
    const std::optional<unsigned> month = take_name(kMonths);
    return month ? *month : take_digits(1, 2);
  }

  date::year take_year() {
    skip(kDateSeparators);
    if (digits_ahead() == 2) fail("has no four-digit year; write dates as 2024-02-13");
    return date::year(static_cast<int>(take_digits(4, 4)));
  }

  date::year_month_day take_day() {
    if (digits_ahead() >= 4) {
      const date::year year = take_year();
      const date::month month(take_field());
      return {year, month, date::day(take_field())};
    }
    const bool named_first = digits_ahead() == 0;
    const unsigned first = take_field();
    const bool dotted = rest_.starts_with('.');
    skip(kDateSeparators);
    const bool named_second = digits_ahead() == 0;
    const unsigned second = take_field();
    const date::year year = take_year();
    if (named_first && named_second) fail_to_read();
    // Those who write dates with dots put the day first.
    const bool day_first = !named_first && (named_second || dotted || is_day_first(first, second, year));
    return {year, date::month(day_first ? second : first), date::day(day_first ? first : second)};
  }

  bool is_day_first(unsigned first, unsigned second, date::year year) {
    if (first > kMonths.size() || second > kMonths.size()) {
      const DateOrder shown = first > kMonths.size() ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
      if (order_ != DateOrder::kUnknown && order_ != shown)
        fail("orders its day and month unlike other dates of the file; write dates as 2024-02-13");
      order_ = shown;
    }
    if (order_ == DateOrder::kUnknown && first != second && find_order_) order_ = find_order_();
    if (order_ == DateOrder::kUnknown && first != second) {
      fail(fmt::format("could have its day or its month first; write {0}-{1:02}-{2:02} or {0}-{2:02}-{1:02}",
                       static_cast<int>(year), second, first));
    }
    return order_ == DateOrder::kDayFirst;
  }

  Millis take_fraction() {
    if (!take(".") && !take(",")) return 0;
    const std::string_view digits = rest_.substr(0, digits_ahead());
    if (digits.empty()) fail_to_read();
    take(digits);
    return from_seconds(plain_number("0." + std::string(digits)).value_or(0));
  }

  Millis take_clock() {
    unsigned hours = take_digits(1, 2);
    const auto take_sixtieths = [this] { return take(":") || digits_ahead() > 0 ? take_digits(2, 2) : 0; };
    const unsigned minutes = take_sixtieths();
    const bool has_seconds = rest_.starts_with(':') || digits_ahead() > 0;
    const unsigned seconds = take_sixtieths();
    const Millis fraction = has_seconds ? take_fraction() : 0;
    skip(" ");
    take("\u202f");
    if (const bool afternoon = take("pm"); afternoon || take("am")) {
      if (hours == 0 || hours > 12) fail("is not a time of day");
      hours = hours % 12 + (afternoon ? 12 : 0);
    }
    const Millis time = hours * kHour + minutes * kMinute + seconds * kSecond;
    // ISO 8601 allows 24:00 and leap seconds.
    if (time > kDay || minutes > 59 || seconds > 60) fail("is not a time of day");
    return time + fraction;
  }

  Millis take_zone_offset() {
    skip(" ");
    if (take("z")) return 0;
    if (!take("utc") && !take("gmt") && !rest_.empty() && is_letter(rest_.front()))
      fail("names a zone, and such names are not unique; write its offset, such as +01:00");
    const bool behind = take("-");
    if (!behind && !take("+")) return 0;
    const unsigned hours = take_digits(1, 2);
    const unsigned minutes = take(":") || digits_ahead() > 0 ? take_digits(2, 2) : 0;
    if (hours > 23 || minutes > 59) fail("has an impossible zone offset");
    return (behind ? -1 : 1) * (hours * kHour + minutes * kMinute);
  }

  std::string_view text_;
  std::string lower_;
  std::string_view rest_;
  DateOrder& order_;
  const std::function<DateOrder()>& find_order_;
};

}  // namespace

bool looks_like_date(std::string_view text) {
  // 13.02.2024 and 2024.02.13 have a short middle, unlike the thousands in 1.302.024.
  const std::size_t first_dot = text.find('.');
  const std::size_t second_dot = text.find('.', first_dot + 1);
  if (second_dot != std::string_view::npos && second_dot - first_dot <= 3) return true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '-' && at > 0 && is_digit(text[at - 1])) return true;
    if (letter == '/' || letter == ':' || (is_letter(letter) && letter != 'e' && letter != 'E')) return true;
  }
  return false;
}

bool could_be_day_numbers(Millis first, Millis last) {
  constexpr Millis kFirstDay = 36'526 * kSecond;
  constexpr Millis kLastDay = 73'051 * kSecond;
  return first >= kFirstDay && last <= kLastDay && last - first <= limits::kSpan / kDay * kSecond;
}

bool could_be_compact_date(std::string_view text, double seconds) {
  if (seconds < 1990'01'01 || seconds > 2099'12'31) return false;
  if (!std::ranges::all_of(trimmed(text), is_digit)) return false;
  const auto digits = static_cast<int>(seconds);
  return (date::year(digits / 10'000) / (digits / 100 % 100) / (digits % 100)).ok();
}

std::string compact_date_cause(double seconds) {
  const auto digits = static_cast<int>(seconds);
  return fmt::format("{0} could be a date or seconds; write {1}-{2:02}-{3:02} or {0}.0", digits,
                     digits / 10'000, digits / 100 % 100, digits % 100);
}

DateOrder order_shown_by(std::string_view text) {
  constexpr std::size_t kYearDigits = 4;
  std::array<unsigned, 2> fields{};
  text = trimmed(text);
  for (unsigned& field : fields) {
    const std::size_t end = text.find_first_not_of(kDigits);
    if (end == 0 || end > 2 || (text[end] != '/' && text[end] != '-')) return DateOrder::kUnknown;
    std::from_chars(text.data(), text.data() + end, field);
    text.remove_prefix(end + 1);
  }
  const auto [first, second] = fields;
  const bool has_year = std::min(text.find_first_not_of(kDigits), text.size()) == kYearDigits;
  if (!has_year || (first > kMonths.size()) == (second > kMonths.size())) return DateOrder::kUnknown;
  return first > second ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

Millis parse_date(std::string_view text, DateOrder& order, const std::function<DateOrder()>& find_order) {
  return DateScanner(trimmed(text), order, find_order).scan();
}

}  // namespace berth
