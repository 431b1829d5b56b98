// Each host's load by the hour. Hosts share a few rows, so that an hour is quick to write in any fleet.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/units.h"
#include "store/database.h"

namespace berth {

inline constexpr Millis kHostSeriesKept = 7 * kDay;

// Shares of the host, kept to a thousandth.
struct HostHour {
  std::optional<double> cpu;
  std::optional<double> cpu_peak;
  std::optional<double> memory;
};

void store_host_hour(Database& records, const std::string& cluster, Millis hour,
                     const std::map<std::string, HostHour>& hosts);
// By their starts.
std::map<Millis, HostHour> host_hours(Database& records, const std::string& cluster, const std::string& host,
                                      Millis from);
void prune_host_series(Database& records, const std::string& cluster, Millis before);

}  // namespace berth
