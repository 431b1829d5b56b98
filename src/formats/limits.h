// The most that Berth reads. Each limit is well above real use; docs/traces.md lists them.
#pragma once

#include <cstddef>

#include "base/units.h"

namespace berth::limits {

inline constexpr std::size_t kFileBytes = std::size_t{16} << 30U;  // After decompression.
inline constexpr std::size_t kRowBytes = std::size_t{16} << 20U;
inline constexpr std::size_t kLines = 50'000'000;
inline constexpr std::size_t kColumns = 500'000;
inline constexpr std::size_t kTitleLines = 100;

inline constexpr std::size_t kHosts = 1'000'000;
inline constexpr std::size_t kFeatures = 256;
inline constexpr std::size_t kCells = 500'000'000;  // Of one table that is held in memory.

// With these, the capacity of kHosts hosts and the sizes of kLines VMs each sum within 63 bits.
inline constexpr double kCpus = 100'000;
inline constexpr double kGibibytes = 1'000'000;
inline constexpr double kOvercommit = 1000;

inline constexpr double kPercent = 100'000;
inline constexpr double kWatts = 1'000'000;
inline constexpr double kLinkGbps = 100'000;

// Low enough to catch Unix times in milliseconds.
inline constexpr double kSeconds = 1e11;
inline constexpr Millis kSpan = 3653 * kDay;

}  // namespace berth::limits
