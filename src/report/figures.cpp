#include "report/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace berth {
namespace {

bool reads_as_zero(const std::string& text) { return text.find_first_of("123456789") == std::string::npos; }

}  // namespace

std::string number_text(std::optional<double> number, int decimals) {
  if (!number || !std::isfinite(*number)) return kAbsent;
  std::string text = fmt::format("{:.{}f}", std::abs(*number), decimals);
  for (std::size_t group = std::min(text.find('.'), text.size()); group > 3; group -= 3) {
    text.insert(group - 3, ",");
  }
  return *number < 0 && !reads_as_zero(text) ? '-' + text : text;
}

std::string whole_text(std::size_t count) { return number_text(static_cast<double>(count), 0); }

std::string quantity_text(std::size_t count, const std::string& noun) {
  return whole_text(count) + ' ' + noun + (count == 1 ? "" : "s");
}

std::string percent_text(std::optional<double> share, int decimals) {
  if (!share || !std::isfinite(*share)) return kAbsent;
  return number_text(*share * 100, decimals) + '%';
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
