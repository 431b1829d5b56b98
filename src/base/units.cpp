#include "base/units.h"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace berth {

std::string duration_text(Millis duration) {
  constexpr std::array<std::pair<Millis, char>, 3> kUnits{{{kDay, 'd'}, {kHour, 'h'}, {kMinute, 'm'}}};
  const auto in_unit = [duration](Millis unit, char suffix) {
    return fmt::format("{}{}", std::round(ratio(duration, unit) * 10) / 10, suffix);
  };
  for (const auto& [unit, suffix] : kUnits) {
    if (duration == unit || duration >= 2 * unit) return in_unit(unit, suffix);
  }
  return in_unit(kSecond, 's');
}

std::string count_text(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace berth
