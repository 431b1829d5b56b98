#include "formats/time_span.h"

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
        fmt::format("makes the trace span {:.1f} years, and the limit is 10; times are in seconds, not "
                    "milliseconds, and an unknown start or end is left empty",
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
  if (life.start && life.end && *life.end < *life.start) {
    table.fail(end_column,
               fmt::format("{} is before the start, {}", table.text(end_column), table.text(start_column)));
  }
  return life;
}

}  // namespace berth
