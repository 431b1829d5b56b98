#include "config/time_windows.h"

#include <date/tz.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <sstream>

#include "base/error.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
constexpr Millis kWeekMs = 7 * kDay;
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kDateShape = "0000-00-00";

// Each 0 of `shape` stands for a digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char letter, char wanted) {
    return wanted == '0' ? is_digit(letter) : letter == wanted;
  });
}

int number_in(std::string_view digits) { return std::stoi(std::string(digits)); }

// Word processors turn the hyphen of a range into a dash.
std::string with_hyphens(std::string text) {
  constexpr std::string_view kDash = "\u2013";
  for (std::size_t at = text.find(kDash); at != std::string::npos; at = text.find(kDash, at))
    text.replace(at, kDash.size(), "-");
  return text;
}

Millis read_clock(std::string_view written) {
  const std::string_view text = trimmed(written);
  if (has_shape(text, "00:00") || has_shape(text, "0:00")) {
    const Millis minutes = number_in(text.substr(text.size() - 2)) * kMinute;
    const Millis time = number_in(text) * kHour + minutes;
    if (minutes < kHour && time <= kDay) return time;
  }
  throw InputError(in_quotes(text) + " is not a time of day, such as 08:00 or 24:00");
}

// `usual_clock` serves for a day that is given without a time.
Millis read_moment(std::string_view written, Millis usual_clock) {
  const std::string_view text = trimmed(written);
  const std::string_view digits = text.substr(0, kDateShape.size());
  if (!has_shape(digits, kDateShape))
    throw InputError(in_quotes(text) + " is not a date, such as 2026-12-24");
  const date::year_month_day day =
      date::year(number_in(digits)) / number_in(digits.substr(5)) / number_in(digits.substr(8));
  if (!day.ok()) throw InputError(in_quotes(digits) + " is not a day of the calendar");
  std::string_view clock = text.substr(digits.size());
  if (clock.starts_with('T')) clock.remove_prefix(1);
  return date::sys_days(day).time_since_epoch().count() * kDay +
         (clock.empty() ? usual_clock : read_clock(clock));
}

// An end at or before the beginning is on the next day.
std::pair<Millis, Millis> read_hours(std::string_view text) {
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos)
    throw InputError(in_quotes(trimmed(text)) + " is not a range of hours, such as 08:00-18:00");
  const Millis begin = read_clock(text.substr(0, dash));
  const Millis end = read_clock(text.substr(dash + 1));
  if (begin == end || begin == kDay) throw InputError("its hours are empty; a whole day is 00:00-24:00");
  return {begin, end > begin ? end : end + kDay};
}

std::size_t read_weekday(std::string_view written) {
  const std::string_view text = trimmed(written);
  const auto* const day = std::ranges::find_if(
      kWeekdays, [text](std::string_view name) { return text.size() >= 3 && name.starts_with(text); });
  if (day == kWeekdays.end()) throw InputError(in_quotes(text) + " is not a day of the week, such as Mon");
  return day - kWeekdays.begin();
}

// "fri 22:00", from Monday's midnight.
Millis read_time_of_week(std::string_view text) {
  const std::size_t clock = text.find_first_of(kDigits);
  if (clock == 0 || clock == std::string_view::npos)
    throw InputError("write a stretch of several days as Fri 22:00-Mon 06:00");
  return static_cast<Millis>(read_weekday(text.substr(0, clock))) * kDay + read_clock(text.substr(clock));
}

}  // namespace

TimeZone::TimeZone(std::string_view name) {
  try {
    name_ = (name.empty() ? date::current_zone() : date::locate_zone(name))->name();
  } catch (const std::runtime_error&) {
    if (name.empty()) throw InputError("this machine's time zone is unknown; set time_zone");
    throw InputError(in_quotes(name) + " is not a time zone, such as Europe/Berlin or UTC");
  }
}

Millis TimeZone::clock_at(Millis time) const {
  const date::sys_time<std::chrono::milliseconds> moment{std::chrono::milliseconds(time)};
  return date::locate_zone(name_)->to_local(moment).time_since_epoch().count();
}

Stretch TimeZone::between(Millis first_clock, Millis last_clock) const {
  const auto time_of = [zone = date::locate_zone(name_)](Millis clock, date::choose which) {
    const date::local_time<std::chrono::milliseconds> reading{std::chrono::milliseconds(clock)};
    return zone->to_sys(reading, which).time_since_epoch().count();
  };
  return {time_of(first_clock, date::choose::latest), time_of(last_clock, date::choose::earliest)};
}

TimeWindow::TimeWindow(std::string_view text) : text_(trimmed(text)) {
  if (text_.empty()) throw InputError("is empty; write a window such as \"Mon-Fri 08:00-18:00\"");
  const std::string words = with_hyphens(text_);
  if (has_shape(words.substr(0, 4), "0000")) {
    read_dates(words);
  } else {
    read_weekly(lower_case(words));
  }
}

void TimeWindow::read_dates(const std::string& words) {
  if (const std::size_t dots = words.find(".."); dots != std::string::npos) {
    begin_ = read_moment(words.substr(0, dots), 0);
    end_ = read_moment(words.substr(dots + 2), kDay);
    if (end_ <= begin_) throw InputError("ends before it begins");
    return;
  }
  const Millis midnight = read_moment(words.substr(0, kDateShape.size()), 0);
  if (words.size() > kDateShape.size()) {
    if (words.find(':') == std::string::npos)
      throw InputError("write a range of days as 2026-12-24..2027-01-01");
    std::tie(begin_, end_) = read_hours(words.substr(kDateShape.size()));
  }
  begin_ += midnight;
  end_ += midnight;
}

void TimeWindow::read_weekly(const std::string& words) {
  const std::size_t hours = words.find_first_of(kDigits);
  const std::size_t until = words.find('-', hours);
  if (until != std::string::npos && trimmed(words.substr(until + 1)).find_first_of("mtwfs") == 0) {
    const Millis first = read_time_of_week(words.substr(0, until));
    const Millis last = read_time_of_week(words.substr(until + 1));
    if (first >= last && first / kDay == last / kDay) throw InputError("ends before it begins");
    weekdays_.set(first / kDay % 7);
    begin_ = first % kDay;
    end_ = begin_ + (last - first + kWeekMs) % kWeekMs;
    return;
  }
  if (hours != std::string::npos) std::tie(begin_, end_) = read_hours(words.substr(hours));
  std::istringstream ranges(words.substr(0, hours));
  for (std::string range; std::getline(ranges, range, ',');) {
    const std::size_t dash = range.find('-');
    std::size_t day = read_weekday(range.substr(0, dash));
    const std::size_t last = dash == std::string::npos ? day : read_weekday(range.substr(dash + 1));
    for (; day != last; day = (day + 1) % kWeekdays.size()) weekdays_.set(day);
    weekdays_.set(last);
  }
  if (hours == 0) weekdays_.set();
}

bool TimeWindow::covers(Millis time, const TimeZone& zone) const {
  const Millis clock = zone.clock_at(time);
  if (weekdays_.none()) return begin_ <= clock && clock < end_;
  const auto today = date::floor<date::days>(std::chrono::milliseconds(clock));
  for (date::days day = today; clock - day.count() * kDay < end_; --day) {
    if (weekdays_[date::weekday(date::sys_days(day)).iso_encoding() - 1] &&
        begin_ <= clock - day.count() * kDay)
      return true;
  }
  return false;
}

std::vector<Stretch> TimeWindow::stretches(const Stretch& span, const TimeZone& zone) const {
  std::vector<Stretch> found;
  const auto add = [&](Millis midnight) {
    const Stretch stretch = zone.between(midnight + begin_, midnight + end_);
    if (stretch.length() > 0 && stretch.end > span.begin && stretch.begin < span.end)
      found.push_back(stretch);
  };
  if (weekdays_.none()) {
    add(0);
    return found;
  }
  for (int day = static_cast<int>((span.begin - end_) / kDay) - 2; day * kDay < span.end + kDay; ++day) {
    if (weekdays_[date::weekday(date::sys_days(date::days(day))).iso_encoding() - 1]) add(day * kDay);
  }
  return found;
}

std::vector<Stretch> Timetable::stretches(const Stretch& span) const {
  if (windows.empty()) return {};
  const TimeZone clocks(zone);
  std::vector<Stretch> all;
  for (const TimeWindow& window : windows)
    std::ranges::copy(window.stretches(span, clocks), std::back_inserter(all));
  std::ranges::sort(all, {}, &Stretch::begin);
  std::vector<Stretch> joined;
  for (const Stretch& next : all) {
    if (joined.empty() || next.begin > joined.back().end) joined.push_back(next);
    joined.back().end = std::max(joined.back().end, next.end);
  }
  return joined;
}

std::vector<Stretch> without(const std::vector<Stretch>& stretches, const std::vector<Stretch>& cuts) {
  std::vector<Stretch> left;
  for (Stretch rest : stretches) {
    auto cut = std::ranges::upper_bound(cuts, rest.begin, {}, &Stretch::end);
    for (; cut != cuts.end() && cut->begin < rest.end; ++cut) {
      if (cut->begin > rest.begin) left.push_back({rest.begin, cut->begin});
      rest.begin = cut->end;
    }
    if (rest.length() > 0) left.push_back(rest);
  }
  return left;
}

}  // namespace berth
