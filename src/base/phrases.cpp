#include "base/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace berth {

std::string number_text(std::optional<double> number, int decimals) {
  if (!number || !std::isfinite(*number)) return kAbsent;
  std::string text = fmt::format("{:.{}f}", std::abs(*number), decimals);
  for (std::size_t group = std::min(text.find('.'), text.size()); group > 3; group -= 3) {
    text.insert(group - 3, ",");
  }
  return *number < 0 && !reads_as_zero(text) ? '-' + text : text;
}

std::string percent_text(std::optional<double> share, int decimals) {
  if (!share || !std::isfinite(*share)) return kAbsent;
  return number_text(*share * 100, decimals) + '%';
}

bool reads_as_zero(const std::string& figure) {
  return figure.find_first_of("123456789") == std::string::npos;
}

std::string pause_text(Millis duration) {
  return duration < kSecond ? fmt::format("{}ms", duration) : duration_text(duration);
}

std::string list_text(const std::vector<std::string>& items, std::string_view conjunction) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) text += index + 1 < items.size() ? ", " : fmt::format(" {} ", conjunction);
    text += items[index];
  }
  return text;
}

}  // namespace berth
