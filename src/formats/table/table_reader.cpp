#include "formats/table/table_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/text.h"
#include "formats/values.h"

namespace berth {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view text, Words words) {
  return std::ranges::count(words, lower_case(trimmed(text))) > 0;
}

bool has_unit(std::string_view text) { return is_letter(text.back()) && is_digit(text.front()); }

}  // namespace

bool TableReader::next() {
  if (RowReader::next()) return true;
  refuse_doubts(1);
  refuse_day_numbers();
  if (bare_times_.only_compact_dates && !bare_times_.compact_doubt.empty() && !bare_times_are_expected())
    throw InputError(bare_times_.compact_doubt);
  return false;
}

void TableReader::fail(std::size_t column, const std::string& cause) const {
  // A misread 1,200 would otherwise be reported as, say, an end before its start.
  refuse_doubts(line());
  if (column == bare_times_.fine_column) refuse_day_numbers();
  throw InputError(place(column), is_totals() ? cause + "; if this row holds totals, remove it" : cause);
}

void TableReader::refuse_doubts(std::size_t from_line) const {
  const auto refuse_unless = [from_line](bool is_decimal_mark, const MarkUse& mark) {
    if (mark.doubt_line >= std::max<std::size_t>(from_line, 1) && (!is_decimal_mark || mark.groups_thousands))
      throw InputError(mark.doubt);
  };
  // Semicolons suggest a country where the point groups thousands. A spreadsheet leaves the points in a
  // text cell alone, so a file may have both marks, and then neither settles anything.
  // Between commas, though, a quoted 1,2 is more likely a list.
  const bool point_is_decimal = comma_.starts_decimals ? point_.starts_decimals && separator() == ','
                                                       : point_.starts_decimals || separator() != ';';
  refuse_unless(point_is_decimal, point_);
  refuse_unless(comma_.starts_decimals && !point_.starts_decimals, comma_);
}

void TableReader::note_bare_time(std::size_t column, double seconds) {
  constexpr double kFloatErrorMs = 1e-4;
  const Millis time = from_seconds(seconds);
  bare_times_.first = std::min(bare_times_.first, time);
  bare_times_.last = std::max(bare_times_.last, time);
  if (bare_times_.only_compact_dates) {
    bare_times_.only_compact_dates = could_be_compact_date(text(column), seconds);
    if (bare_times_.only_compact_dates && bare_times_.compact_doubt.empty())
      bare_times_.compact_doubt = place(column) + ": " + compact_date_cause(seconds);
  }
  if (!bare_times_.doubt.empty() || std::abs(seconds * kSecond - static_cast<double>(time)) < kFloatErrorMs)
    return;
  bare_times_.fine_column = column;
  bare_times_.doubt = fmt::format(
      "{}: {} looks like a spreadsheet's day number; save it as a date or, if it is seconds, round it to "
      "milliseconds",
      place(column), in_quotes(text(column)));
}

bool TableReader::bare_times_are_expected() const {
  return bare_times_.first <= expected_last_ && bare_times_.last >= expected_first_;
}

void TableReader::refuse_day_numbers() const {
  if (!bare_times_.doubt.empty() && !bare_times_are_expected() &&
      could_be_day_numbers(bare_times_.first, bare_times_.last))
    throw InputError(bare_times_.doubt);
}

// An export often begins on the first of a month. A pipe cannot be read twice.
DateOrder TableReader::order_of_any_date() const {
  if (std::error_code unseen; path_ == "-" || !std::filesystem::is_regular_file(path_, unseen))
    return DateOrder::kUnknown;
  try {
    for (RowReader rows(path_, layout_); rows.next();) {
      for (std::size_t column = 0; column < rows.headings().size(); ++column) {
        if (const DateOrder order = order_shown_by(rows.text(column)); order != DateOrder::kUnknown)
          return order;
      }
    }
  } catch (const InputError&) {
    // The date is the earlier fault.
    return DateOrder::kUnknown;
  }
  return DateOrder::kUnknown;
}

bool TableReader::means_no_value(std::string_view cell) {
  return is_one_of(cell, {"", "-", "null", "\\n", "none", "na", "n/a", "#n/a"});
}

std::string_view TableReader::name(std::size_t column) const {
  if (trimmed(text(column)).empty()) fail(column, "is empty");
  return text(column);
}

// The commonest cells by far, such as 12 and 3.25, which need no judgement. So few digits and their
// power of ten are both exact, so that dividing them rounds as a full parser would.
inline std::optional<double> TableReader::read_short_number(std::string_view digits) {
  constexpr std::size_t kGroupDigits = 3;
  if (digits.empty() || digits.size() > std::numeric_limits<double>::digits10) return std::nullopt;
  std::int64_t value = 0;
  std::size_t at = 0;
  for (; at < digits.size() && is_digit(digits[at]); ++at) value = value * 10 + (digits[at] - '0');
  if (at == digits.size()) return static_cast<double>(value);

  const std::string_view decimals = digits.substr(at + 1);
  const bool could_be_grouped = decimals.size() == kGroupDigits && digits.front() != '0';
  if (digits[at] != '.' || decimals.empty() || could_be_grouped) return std::nullopt;
  std::int64_t scale = 1;
  for (const char digit : decimals) {
    if (!is_digit(digit)) return std::nullopt;
    value = value * 10 + (digit - '0');
    scale *= 10;
  }
  point_.starts_decimals = true;
  return ratio(value, scale);
}

double TableReader::read_number(std::size_t column, std::string_view digits) {
  if (const std::optional<double> value = read_short_number(digits)) return *value;
  const WrittenNumber number = in_place(column, [digits] { return parse_written_number(digits); });
  if (number.group_mark == '.') point_.groups_thousands = true;
  if (number.group_mark == ',') comma_.groups_thousands = true;
  if (number.decimal_mark == 0) return number.value;

  MarkUse& mark = number.decimal_mark == '.' ? point_ : comma_;
  if (!number.ambiguous) {
    mark.starts_decimals = true;
  } else if (mark.groups_thousands && !mark.starts_decimals) {
    return std::round(number.value * 1000);
  } else if (mark.doubt_line == 0) {
    mark.doubt_line = line();
    mark.doubt = place(column) + ": " + ambiguous_number_cause(digits);
  }
  return number.value;
}

double TableReader::number_in(std::size_t column, std::string_view digits, double least, double most) {
  const double value = read_number(column, digits);
  return in_place(column, [=] { return checked_number(value, least, most); });
}

double TableReader::number(std::size_t column) { return read_number(column, name(column)); }

double TableReader::number(std::size_t column, double least, double most) {
  return number_in(column, name(column), least, most);
}

std::int64_t TableReader::whole_number(std::size_t column, double least, double most) {
  const double value = number(column, least, most);
  if (value != std::floor(value)) fail(column, "must be a whole number");
  return std::llround(value);
}

double TableReader::percent(std::size_t column) {
  if (const auto value = read_short_number(text(column)); value && *value <= limits::kPercent) return *value;
  std::string_view digits = name(column);
  if (digits.ends_with('%')) digits.remove_suffix(1);
  return number_in(column, digits, 0, limits::kPercent);
}

double TableReader::share(std::size_t column) {
  const std::string_view cell = name(column);
  const double value = percent(column);
  const double whole = cell.ends_with('%') ? 100 : 1;
  if (value <= whole) return value / whole;
  fail(column, fmt::format("{} is more than the whole; write a share such as 0.95 or 95%", cell));
}

MilliCpus TableReader::cpus(std::size_t column) { return from_cpus(number(column, 0, limits::kCpus)); }

Mebibytes TableReader::memory(std::size_t column) { return from_gib(gib(column)); }

double TableReader::gib(std::size_t column) {
  const std::string_view cell = name(column);
  if (has_unit(cell)) return to_gib(in_place(column, [cell] { return parse_size(cell); }));
  return number_in(column, cell, 0, limits::kGibibytes);
}

Millis TableReader::duration(std::size_t column) {
  const std::string_view cell = name(column);
  if (has_unit(cell) || cell.find(':') != std::string_view::npos)
    return in_place(column, [cell] { return parse_duration(cell); });
  return from_seconds(number_in(column, cell, 0, limits::kSeconds));
}

Millis TableReader::time(std::size_t column) {
  const std::string_view cell = name(column);
  std::optional<double> seconds = read_short_number(cell);
  if (!seconds && looks_like_date(cell)) {
    has_dates_ = true;
    if (is_digit(cell.front()) && cell.find(':') <= 2)
      fail(column, in_quotes(cell) + " has no date; write the date and the time in one cell");
    return in_place(column,
                    [&] { return parse_date(cell, date_order_, [this] { return order_of_any_date(); }); });
  }
  if (!seconds) seconds = read_number(column, cell);
  const Millis time = in_place(column, [value = *seconds] { return checked_time(value); });
  note_bare_time(column, *seconds);
  return time;
}

bool TableReader::boolean(std::size_t column) const {
  const std::string_view cell = name(column);
  // Spreadsheets write these words in their user's language.
  if (is_one_of(cell,
                {"true", "1", "yes", "y", "t", "on", "1.0", "wahr", "vrai", "verdadero", "vero", "waar"}))
    return true;
  if (is_one_of(cell, {"false", "0", "no", "n", "f", "off", "0.0", "falsch", "faux", "falso", "onwaar"}))
    return false;
  fail(column, in_quotes(cell) + " is neither true nor false");
}

}  // namespace berth
