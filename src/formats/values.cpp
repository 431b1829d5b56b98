#include "formats/values.h"

#include <date/date.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <optional>
#include <span>

#include "base/error.h"
#include "formats/dates.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/text.h"

namespace berth {
namespace {

struct Unit {
  std::string_view name;
  double worth;
};

constexpr double kDaySeconds = to_seconds(kDay);
constexpr std::array<Unit, 8> kSecondsPerUnit{{{"ms", 0.001},
                                               {"s", 1},
                                               {"m", 60},
                                               {"min", 60},
                                               {"h", 3600},
                                               {"d", kDaySeconds},
                                               {"w", 7 * kDaySeconds},
                                               {"y", 365 * kDaySeconds}}};
constexpr std::array<Unit, 4> kGibPerUnit{{{"k", 0x1p-20}, {"m", 0x1p-10}, {"g", 1}, {"t", 0x1p10}}};

// Removes a number and one of `units` from the front of `text`, and multiplies them.
std::optional<double> take_amount(std::string_view& text, std::span<const Unit> units) {
  const auto* const unit_begin = std::ranges::find_if(text, is_letter);
  const auto* const unit_end = std::find_if_not(unit_begin, text.end(), is_letter);
  const auto unit = std::ranges::find(units, std::string_view(unit_begin, unit_end), &Unit::name);
  if (unit_begin == text.begin() || unit == units.end()) return std::nullopt;
  const double count = parse_number({text.begin(), unit_begin});
  text = {unit_end, text.end()};
  return count * unit->worth;
}

// The number that `text` is, if it has no unit.
std::optional<double> bare_amount(std::string_view text) {
  if (text.empty() || std::ranges::any_of(text, is_letter)) return plain_number(text);
  return parse_number(text);
}

// The GiB that `text` is, if it is a number and a unit.
std::optional<double> gib_with_unit(std::string_view text) {
  if (text.ends_with('b')) text.remove_suffix(1);
  if (text.ends_with('i')) text.remove_suffix(1);
  const std::optional<double> gib = take_amount(text, kGibPerUnit);
  return text.empty() ? gib : std::nullopt;
}

// "1:30:00", as spreadsheets write a duration. With one colon it could be hours or minutes.
std::optional<double> clock_seconds(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::size_t last_colon = text.rfind(':');
  // PowerShell's 1.02:30:00 begins with a day, not with a fraction of an hour.
  if (last_colon != colon + 3 || !std::ranges::all_of(text.substr(0, colon), is_digit)) return std::nullopt;
  const std::optional<double> hours = plain_number(text.substr(0, colon));
  const std::optional<double> minutes = plain_number(text.substr(colon + 1, 2));
  const std::optional<double> seconds = plain_number(text.substr(last_colon + 1));
  if (!hours || !minutes || !seconds || std::min(*minutes, *seconds) < 0 ||
      std::max(*minutes, *seconds) >= 60)
    return std::nullopt;
  return (*hours * 60 + *minutes) * 60 + *seconds;
}

void refuse_negative(double amount, std::string_view text) {
  if (amount < 0) throw InputError(in_quotes(text) + " is negative");
}

}  // namespace

Millis parse_duration(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  std::string_view rest = lower;
  const std::optional<double> bare =
      rest.find(':') == std::string_view::npos ? bare_amount(rest) : clock_seconds(rest);
  double seconds = bare.value_or(0);
  refuse_negative(seconds, text);
  for (bool more = !bare; more; more = !rest.empty()) {
    const std::optional<double> part = take_amount(rest, kSecondsPerUnit);
    if (!part) throw InputError(in_quotes(text) + " is not a duration such as 180s, 30m, 4h, 7d or 1h30m");
    refuse_negative(*part, text);
    seconds += *part;
  }
  if (seconds > limits::kSeconds) throw InputError(in_quotes(text) + " is too long");
  return from_seconds(seconds);
}

double parse_share(std::string_view text) {
  std::string_view digits = trimmed(text);
  const bool in_percent = digits.ends_with('%');
  if (in_percent) digits.remove_suffix(1);
  const std::optional<double> number = bare_amount(digits);
  if (!number) throw InputError(in_quotes(text) + " is not a share such as 2% or 0.02");
  refuse_negative(*number, text);
  if (*number > limits::kPercent) throw InputError(in_quotes(text) + " is too large");
  if (!in_percent && *number > 1)
    throw InputError(fmt::format("{} is more than the whole; for a percentage, write {}%", digits, digits));
  return in_percent ? *number / 100 : *number;
}

Mebibytes parse_size(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  std::optional<double> gib = bare_amount(lower);
  if (!gib) gib = gib_with_unit(lower);
  if (!gib) throw InputError(in_quotes(text) + " is not a size such as 16GiB or 512MiB");
  refuse_negative(*gib, text);
  if (*gib > limits::kGibibytes)
    throw InputError(fmt::format("{} is above the limit of {} GiB", in_quotes(text), limits::kGibibytes));
  return from_gib(*gib);
}

std::int64_t parse_page_size(std::string_view text) {
  constexpr double kKibPerGib = 0x1p20;
  const double gib = gib_with_unit(lower_case(trimmed(text))).value_or(0);
  const double kib = std::clamp(gib, 0.0, limits::kGibibytes) * kKibPerGib;
  if (kib != std::floor(kib) || !std::has_single_bit(static_cast<std::uint64_t>(kib)))
    throw InputError(in_quotes(text) + " is not a page size such as 2M or 1G");
  return std::llround(kib);
}

double checked_number(double value, double least, double most) {
  if (value < 0 && least >= 0) throw InputError(fmt::format("{} is negative", value));
  if (value < least) throw InputError(fmt::format("{} is below the least allowed, {}", value, least));
  if (value > most) throw InputError(fmt::format("{} is above the limit of {}", value, most));
  return value;
}

Millis parse_time(std::string_view text) {
  DateOrder order = DateOrder::kUnknown;
  if (looks_like_date(text)) return parse_date(text, order);
  const double seconds = parse_number(text);
  if (could_be_compact_date(text, seconds)) throw InputError(compact_date_cause(seconds));
  return checked_time(seconds);
}

Millis checked_time(double seconds) {
  if (std::abs(seconds) > limits::kSeconds) {
    throw InputError(
        fmt::format("{} seconds is thousands of years; if it is in milliseconds, divide by 1000", seconds));
  }
  return from_seconds(seconds);
}

std::string seconds_text(Millis time) {
  if (time % kSecond == 0) return fmt::format_int(time / kSecond).str();
  std::string text =
      fmt::format("{}{}.{:03}", time < 0 ? "-" : "", std::abs(time / kSecond), std::abs(time % kSecond));
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

std::string iso_time_text(Millis time) {
  const date::sys_time<std::chrono::milliseconds> instant{std::chrono::milliseconds(time)};
  return time % kSecond == 0 ? date::format("%FT%TZ", date::floor<std::chrono::seconds>(instant))
                             : date::format("%FT%TZ", instant);
}

}  // namespace berth
