// Integer units for everything that decisions depend on, so that sums are exact and repeatable.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace berth {

using Millis = std::int64_t;
using MilliCpus = std::int64_t;
using Mebibytes = std::int64_t;

inline constexpr Millis kSecond = 1000;
inline constexpr Millis kMinute = 60 * kSecond;
inline constexpr Millis kHour = 60 * kMinute;
inline constexpr Millis kDay = 24 * kHour;
// Later than any real time, and small enough to add to one without overflow.
inline constexpr Millis kNever = std::numeric_limits<Millis>::max() / 4;

inline constexpr MilliCpus kCpu = 1000;
inline constexpr Mebibytes kGib = 1024;

inline Millis from_seconds(double seconds) { return std::llround(seconds * kSecond); }

// To a whole number of `unit`, for a time that is not negative.
constexpr Millis round_down(Millis time, Millis unit) { return time / unit * unit; }
constexpr Millis round_up(Millis time, Millis unit) { return round_down(time + unit - 1, unit); }

// Rounds down wherever that costs under 0.2%, so that sizes which exactly fill a host still fit it.
inline std::int64_t whole_units(double amount) {
  constexpr double kCoarse = 512;
  constexpr double kFloatError = 1e-6;
  return std::llround(amount < kCoarse ? amount : std::floor(amount + kFloatError));
}
inline MilliCpus from_cpus(double cpus) { return whole_units(cpus * kCpu); }
inline Mebibytes from_gib(double gib) { return whole_units(gib * kGib); }

template <typename Part, typename Whole>
constexpr double ratio(Part part, Whole whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// Absent, rather than zero, when there is nothing to divide by.
template <typename Part, typename Whole>
constexpr std::optional<double> share_of(Part part, Whole whole) {
  return whole == 0 ? std::nullopt : std::optional(ratio(part, whole));
}

constexpr double to_seconds(Millis time) { return ratio(time, kSecond); }
constexpr double to_hours(Millis time) { return ratio(time, kHour); }
constexpr double to_days(Millis time) { return ratio(time, kDay); }
constexpr double to_cpus(MilliCpus cpus) { return ratio(cpus, kCpu); }
constexpr double to_gib(Mebibytes memory) { return ratio(memory, kGib); }

// In the largest unit that reads well: "90s", "4h", "5.7d".
std::string duration_text(Millis duration);

// "1 host", "2 hosts".
std::string count_text(std::size_t count, const std::string& noun);

}  // namespace berth
