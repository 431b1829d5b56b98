// Integrates power, load and alerts, host by host.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "simulate/demand.h"
#include "simulate/results.h"
#include "simulate/schedule.h"
#include "simulate/settings.h"

namespace berth {

class LoadMeter {
 public:
  LoadMeter(const Trace& trace, const Fleet& fleet, const Demand& demand, const ReplaySettings& settings);

  // Call for a host whose demand or state has changed, before time moves on.
  void read(HostId host, Millis now);
  // Call once every change of an instant has been read.
  void end_instant() { least_on_ = std::min(least_on_, on_); }
  // Fills in the means since the previous call.
  void close_interval(TimelinePoint& point);

  // Needs `result.host_hours`.
  void report(RunResult& result) const;

 private:
  enum Measure : std::uint8_t {
    kHosts,
    kOn,
    kCpusOn,
    kCpusDemanded,
    kWatts,
    kFixedCost,
    kOverloaded,
    kOutOfMemory,
    kFailed,
    kFailing,
    kHot,
    kIdle,
    kMeasures
  };
  // A host's present values, or sums of them times the hours for which they held.
  using Measures = std::array<double, kMeasures>;

  struct Host {
    Measures values{};
    Millis since = 0;
  };

  Measures measure(HostId host) const;
  void settle(HostId host, Millis now);
  std::size_t row_of(HostId host) const { return host.index() * rows_.size() / hosts_.size(); }

  const Fleet& fleet_;
  const Demand& demand_;
  LoadThresholds thresholds_;
  double price_per_kwh_;
  bool has_watts_;
  bool has_load_;
  bool has_memory_use_;
  double fleet_cpus_ = 0;
  IdVector<HostId, Host> hosts_;
  std::vector<Measures> rows_;  // Of the heat map, over the present interval.
  Measures total_{};
  std::array<std::size_t, kMeasures> onsets_{};  // How often each has risen from zero.
  std::size_t on_ = 0;
  std::size_t least_on_;
  HeatMap heat_map_;
};

}  // namespace berth
