#include "predict/migration.h"

#include <algorithm>

namespace berth {
namespace {

constexpr double kMibPerGigabit = 1e9 / 8 / (1U << 20U);
// Handing over the processor and device state, in any mode.
constexpr Millis kSwitchMs = 30;
constexpr Millis kPauseWeight = 100;

// Where the dirty rate was not measured: a busy server's, on a tenth of its memory.
constexpr double kUsualDirtyMibPerCpu = 10;
constexpr double kUsualWorkingShare = 0.1;

struct Copying {
  double running_s = 0;  // Spent on rounds.
  double left_mib = 0;   // Dirty when they end.
  int rounds = 0;
};

Copying copy_in_rounds(const VmSpec& vm, const MigrationSettings& settings, double mib_per_s) {
  const VmProfile& profile = vm.profile();
  const auto memory = static_cast<double>(vm.size.memory);
  const double usual_rate = kUsualDirtyMibPerCpu * to_cpus(vm.size.cpus);
  const double dirty_rate = vm.state == VmState::kRunning ? profile.dirty_mib_per_s.value_or(usual_rate) : 0;
  const double working_set = profile.working_set ? std::min(static_cast<double>(*profile.working_set), memory)
                                                 : kUsualWorkingShare * memory;
  const double sendable_in_pause = to_seconds(settings.downtime_limit_ms) * mib_per_s;

  Copying copying{.left_mib = memory};
  if (settings.mode == CopyMode::kPostCopy) return copying;
  while (copying.rounds < settings.max_rounds) {
    const double sent = copying.left_mib;
    copying.running_s += sent / mib_per_s;
    copying.left_mib = std::min(working_set, dirty_rate * sent / mib_per_s);
    ++copying.rounds;
    const bool shrinks = copying.left_mib < sent;
    if (copying.left_mib <= sendable_in_pause || (settings.mode == CopyMode::kHybrid && !shrinks)) break;
  }
  return copying;
}

}  // namespace

double path_gbps(const HostSpec& from, const HostSpec& to) {
  const double links = std::min(from.link_gbps, to.link_gbps);
  if ((!from.uplink_gbps && !to.uplink_gbps) || from.rack == to.rack) return links;
  return std::min({links, from.uplink_gbps.value_or(links), to.uplink_gbps.value_or(links)});
}

MigrationEstimate estimate_migration(const VmSpec& vm, const HostSpec& from, const HostSpec& to,
                                     const MigrationSettings& settings, double gbps) {
  const Millis overhead_ms = std::max(from.migration_overhead_ms, to.migration_overhead_ms);
  // A stopped VM has no memory to copy and nothing to pause.
  if (!vm.active()) return {.total_ms = overhead_ms};

  const double mib_per_s = gbps * kMibPerGigabit;
  const Copying copying = copy_in_rounds(vm, settings, mib_per_s);
  const Millis rest_ms = from_seconds(copying.left_mib / mib_per_s);
  const bool fits_pause = rest_ms <= settings.downtime_limit_ms;
  const bool on_demand =
      settings.mode == CopyMode::kPostCopy || (settings.mode == CopyMode::kHybrid && !fits_pause);
  return {.total_ms = overhead_ms + from_seconds(copying.running_s) + kSwitchMs + rest_ms,
          .downtime_ms = kSwitchMs + (on_demand ? 0 : rest_ms),
          .post_copy_ms = on_demand ? rest_ms : 0,
          .rounds = copying.rounds,
          .converges = on_demand || fits_pause};
}

// A pause within the limit depends on where the last round happens to end, and a busier VM often gets
// a shorter one by taking one more round. Weighing it would make that VM look the cheaper to move.
Millis disturbance_ms(const MigrationEstimate& estimate) {
  return estimate.total_ms + (estimate.converges ? 0 : kPauseWeight * estimate.downtime_ms);
}

}  // namespace berth
