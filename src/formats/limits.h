// The most that Berth reads. Each limit is well above real use; docs/traces.md and
// docs/snapshots.md list them.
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
inline constexpr std::size_t kCaveats = 100;
inline constexpr std::size_t kCells = 500'000'000;  // Of one table that is held in memory.

inline constexpr std::size_t kJsonBytes = std::size_t{256} << 20U;  // After decompression.
inline constexpr std::size_t kJsonValues = 20'000'000;
inline constexpr std::size_t kJsonKeys = 100'000;  // Distinct ones.
inline constexpr std::size_t kJsonDepth = 32;
inline constexpr std::size_t kJsonTextBytes = 4096;  // Of one name or other text that is read.

inline constexpr std::size_t kSnapshotHosts = 100'000;
inline constexpr std::size_t kSnapshotVms = 1'000'000;
inline constexpr std::size_t kRules = 1'000'000;
inline constexpr std::size_t kRuleMembers = 10'000'000;  // The VMs and hosts of all rules together.
inline constexpr std::size_t kTags = 10'000;             // Or kinds of device, of one host or VM.
inline constexpr std::size_t kNumaCells = 1024;
inline constexpr std::size_t kDevices = 1'000'000;  // Of one kind.

// With these, the capacity of kHosts hosts and the sizes of kLines VMs each sum within 63 bits.
inline constexpr double kCpus = 100'000;
inline constexpr double kGibibytes = 1'000'000;
inline constexpr double kOvercommit = 1000;
inline constexpr double kLeastFactor = 0.001;  // Of an overcommit or a link's speed.

inline constexpr double kPercent = 100'000;
inline constexpr double kWatts = 1'000'000;
inline constexpr double kLinkGbps = 100'000;
inline constexpr double kDirtyMibPerSecond = 1'000'000;
inline constexpr double kCostPerHour = 1e9;

// Low enough to catch Unix times in milliseconds.
inline constexpr double kSeconds = 1e11;
inline constexpr Millis kSpan = 3653 * kDay;

}  // namespace berth::limits
