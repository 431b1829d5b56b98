// A cluster's totals over time. Each reading is added to a step of every tier, so nothing is thinned out
// later, and the finer tiers are only kept for less long.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/units.h"
#include "store/database.h"

namespace berth {

// In the order in which they are stored. Memory is in GiB.
enum class Measure : std::uint8_t {
  kCpusUsed,
  kCpusAllocated,
  kCpusOn,
  kMemoryUsed,
  kMemoryAllocated,
  kMemoryOn,
  kVms,
  kHostsOn,
  kHostsOff,
  kWatts,
};
inline constexpr std::size_t kMeasureCount = 10;

struct Gauge {
  double readings = 0;
  double total = 0;
  double most = 0;

  void add(const Gauge& other);
  void add(std::optional<double> value) {
    if (value) add(Gauge{1, *value, *value});
  }
  std::optional<double> mean() const { return share_of(total, readings); }
  std::optional<double> peak() const { return readings > 0 ? std::optional(most) : std::nullopt; }
};

struct Gauges {
  std::array<Gauge, kMeasureCount> each;

  Gauge& operator[](Measure measure) { return each.at(static_cast<std::size_t>(measure)); }
  const Gauge& operator[](Measure measure) const { return each.at(static_cast<std::size_t>(measure)); }
};

struct SeriesTier {
  Millis step_ms = 0;
  Millis keep_ms = 0;

  Millis start_of(Millis time) const { return time - time % step_ms; }
};

inline constexpr SeriesTier kFineTier{5 * kMinute, 3 * kDay};
inline constexpr SeriesTier kMiddleTier{30 * kMinute, 35 * kDay};
inline constexpr SeriesTier kCoarseTier{6 * kHour, kNever};
inline constexpr std::array kSeriesTiers{kFineTier, kMiddleTier, kCoarseTier};

class ClusterSeries {
 public:
  ClusterSeries(Database& records, std::string cluster) : records_(records), cluster_(std::move(cluster)) {}

  void add(Millis time, const Gauges& reading) const;
  void add(const SeriesTier& tier, Millis time, const Gauges& reading) const;

  // By their starts, which are from `from` and before `to`. A step without a reading is left out.
  std::map<Millis, Gauges> steps(const SeriesTier& tier, Millis from, Millis to) const;
  std::optional<Millis> first_step(const SeriesTier& tier) const;

  void prune(Millis now, Millis keep_ms) const;

 private:
  Database& records_;
  std::string cluster_;
};

}  // namespace berth
