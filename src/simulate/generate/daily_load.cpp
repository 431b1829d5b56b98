#include "simulate/generate/daily_load.h"

#include <cmath>
#include <numbers>

#include "simulate/generate/draws.h"
#include "simulate/generate/sampled_trace.h"

namespace berth {

void add_daily_load(Trace& trace, std::size_t vm, std::size_t site, std::uint64_t seed) {
  Random habits = Random(seed, "web sites").for_item(site);
  const double peak_hour = between(habits, 12, 20);
  const double low_percent = between(habits, 8, 20);
  const double high_percent = between(habits, 50, 85);
  DriftingNoise site_noise(habits.for_item(0));
  DriftingNoise own_noise(Random(seed, "web noise").for_item(vm));
  const Millis start = trace.vms[vm].start.value_or(trace.begin);
  const Millis end = trace.vms[vm].end.value_or(kNever);
  UsageTable& usage = trace.usage;
  double percent = 0;
  for (std::size_t row = 0; row < usage.times.size(); ++row) {
    const Millis time = usage.times[row];
    if (time < end) {
      const double shared_noise = site_noise.next();
      if (time + kUsageStep <= start) continue;
      const double activity = (1 + std::cos(2 * std::numbers::pi * (hour_of_day(time) - peak_hour) / 24)) / 2;
      percent = std::lerp(low_percent, high_percent, activity) *
                (1 + (0.08 * shared_noise + 0.05 * own_noise.next()));
    }
    // A table that is read keeps each column's last value.
    set_percent(usage, row, vm, percent);
  }
}

}  // namespace berth
