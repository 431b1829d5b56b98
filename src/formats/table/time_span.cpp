#include "formats/table/time_span.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "formats/limits.h"

namespace berth {

void TimeSpan::include(Millis time) {
  first_ = std::min(first_, time);
  last_ = std::max(last_, time);
  if (last_ - first_ > limits::kSpan) {
    throw InputError(
        fmt::format("makes the times span {:.1f} years, and the limit is 10; write dates or seconds, not "
                    "milliseconds, a spreadsheet's day numbers, or a stand-in for an unknown time",
                    to_days(last_ - first_) / 365.25));
  }
}

Millis TimeSpan::read(TableReader& table, std::size_t column) {
  const Millis time = table.time(column);
  try {
    include(time);
  } catch (const InputError& error) {
    table.fail(column, fmt::format("{} {}", table.text(column), error.what()));
  }
  return time;
}

Lifespan TimeSpan::read_lifespan(TableReader& table, std::size_t start_column, std::size_t end_column) {
  Lifespan life;
  if (table.has_value(start_column)) life.start = read(table, start_column);
  if (table.has_value(end_column)) life.end = read(table, end_column);
  if (life.start && life.end && *life.end < *life.start) fail_before_start(table, start_column, end_column);
  return life;
}

void warn_of_day_numbers(const std::string& place, Millis first, Millis last,
                         std::vector<std::string>& warnings) {
  if (first > last || !could_be_day_numbers(first, last)) return;
  warnings.push_back(
      fmt::format("{}: the times are read as seconds, and span {}; if they are a spreadsheet's day numbers, "
                  "save them as dates",
                  place, duration_text(last - first)));
}

void fail_before_start(const TableReader& table, std::size_t start_column, std::size_t end_column) {
  table.fail(end_column,
             fmt::format("{} is before the start, {}", table.text(end_column), table.text(start_column)));
}

}  // namespace berth
