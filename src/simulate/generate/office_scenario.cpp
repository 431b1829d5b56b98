// After the experiment of Liu et al.: equal hosts that an office fills by day and leaves idle by night.
// The paper gives the number of hosts; every other figure is ours.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "formats/profile_pool.h"
#include "formats/trace/profile_columns.h"
#include "simulate/generate/day_shapes.h"
#include "simulate/generate/draws.h"
#include "simulate/generate/each_scenario.h"
#include "simulate/generate/sampled_trace.h"

namespace berth {
namespace {

constexpr std::array<std::int64_t, 8> kVmCpusOnEachHost{8, 8, 4, 4, 4, 4, 2, 2};
constexpr Mebibytes kMemoryPerCpu = 2 * kGib;
constexpr std::size_t kVmsPerNightWorker = 11;
constexpr std::array kImportances{0.2, 0.5, 0.9};
constexpr std::array kImportanceWeights{0.3, 0.5, 0.2};
constexpr double kWeekendActivity = 0.1;
constexpr double kSpikesPerVmDay = 0.3;
constexpr std::size_t kLongestSpikeSteps = 5;

HostSpec office_host(std::size_t index) {
  return {.name = fmt::format("host-{}", index + 1),
          .size = {32 * kCpu, 256 * kGib},
          .reserved_memory = 8 * kGib,
          .cpu_overcommit = 4,
          .boot_ms = 3 * kMinute,
          .watts = {120, 195, 255, 320, 400}};
}

void add_vms(Trace& trace, const Random& streams) {
  ProfilePool profiles;
  for (const HostId host : trace.hosts.ids()) {
    for (const std::int64_t cpus : kVmCpusOnEachHost) {
      Random random = streams.for_item(trace.vms.size());
      const Resources size{cpus * kCpu, cpus * kMemoryPerCpu};
      const VmProfile profile{
          .importance = kImportances.at(random.pick(kImportanceWeights)),
          .dirty_mib_per_s = std::round(log_between(random, 5, 200)),
          .working_set = std::llround(between(random, 0.05, 0.3) * static_cast<double>(size.memory))};
      trace.vms.push_back({.spec = {.name = fmt::format("vm-{}", trace.vms.size() + 1),
                                    .size = size,
                                    .given_profile = profiles.share(profile)},
                           .host = host});
    }
  }
}

// What stays the same about a VM from day to day.
struct Habit {
  bool works_at_night;
  Millis shift_ms;  // Some people start earlier than others.
  double idle_percent;
  double busy_percent;
  double idle_memory_share;

  double activity(Millis time) const {
    const double hour = hour_of_day(time + shift_ms);
    if (works_at_night) return activity_at(kNightShift, hour);
    return activity_at(kOfficeDay, hour) * (is_weekend(time) ? kWeekendActivity : 1);
  }
};

void add_usage(Trace& trace, std::size_t vm, const Random& streams) {
  Random random = streams.for_item(vm);
  const Habit habit{.works_at_night = vm % kVmsPerNightWorker == kVmsPerNightWorker - 1,
                    .shift_ms = from_seconds(between(random, -2700, 2700)),
                    .idle_percent = between(random, 3, 10),
                    .busy_percent = between(random, 55, 85),
                    .idle_memory_share = between(random, 0.4, 0.65)};
  DriftingNoise noise(random.for_item(0));
  const Random days = random.for_item(1);
  UsageTable& usage = trace.usage;
  std::size_t spike_end_row = 0;
  for (std::size_t row = 0; row < usage.times.size(); ++row) {
    Random today = days.for_item(usage.times[row] / kDay);
    const double activity = habit.activity(usage.times[row]) * between(today, 0.9, 1.1);
    // Not straight after another, or the two would make one long spike.
    if (row > spike_end_row && random.chance(kSpikesPerVmDay * to_days(kUsageStep)))
      spike_end_row = row + 1 + random.below(kLongestSpikeSteps);
    const double usual =
        std::lerp(habit.idle_percent, habit.busy_percent, activity) * (1 + 0.1 * noise.next());
    set_percent(usage, row, vm, row < spike_end_row ? between(random, 90, 100) : usual);

    const double gib = to_gib(trace.vms[vm].spec.size.memory) * (habit.idle_memory_share + 0.25 * activity);
    usage.memory_gib[row * usage.vms.size() + vm] = static_cast<float>(std::round(gib * 100) / 100);
  }
}

}  // namespace

Trace generate_office(const ScenarioSettings& settings) {
  Trace trace = start_sampled_trace(settings.days);
  for (std::size_t index = 0; index < settings.hosts; ++index) trace.hosts.add(office_host(index));
  add_vms(trace, Random(settings.seed, "office VMs"));
  add_profile_traits(trace);

  add_usage_columns(trace);
  trace.usage.memory_gib.resize(trace.usage.percents.size());
  for (std::size_t vm = 0; vm < trace.vms.size(); ++vm)
    add_usage(trace, vm, Random(settings.seed, "office usage"));

  // On the last afternoon, so that the days before show load alone.
  const Millis failure = trace.finish - kDay + 15 * kHour;
  trace.failures.push_back(
      {.host = HostId(0), .start = failure, .end = failure + 4 * kHour, .warning_ms = 20 * kMinute});
  return trace;
}

}  // namespace berth
