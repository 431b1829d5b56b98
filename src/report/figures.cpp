#include "report/figures.h"

#include <fmt/core.h>

#include <chrono>

namespace berth {

std::string whole_text(std::size_t count) { return number_text(static_cast<double>(count), 0); }

std::string quantity_text(std::size_t count, const std::string& noun) {
  return whole_text(count) + ' ' + noun + (count == 1 ? "" : "s");
}

std::string change_text(std::optional<double> share) {
  const std::string text = percent_text(share, 2);
  return share > 0 && !reads_as_zero(text) ? '+' + text : text;
}

std::string date_text(Millis time) {
  const std::chrono::sys_time<std::chrono::milliseconds> instant{std::chrono::milliseconds(time)};
  const auto midnight = std::chrono::floor<std::chrono::days>(instant);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(instant - midnight);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count());
}

}  // namespace berth
