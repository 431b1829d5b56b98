// After Chen's experiment: batch and web VMs on three groups of hosts. The paper gives the groups and
// their creation and migration times; every other figure is ours.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "formats/profile_pool.h"
#include "formats/trace/profile_columns.h"
#include "simulate/generate/batch_jobs.h"
#include "simulate/generate/daily_load.h"
#include "simulate/generate/draws.h"
#include "simulate/generate/each_scenario.h"
#include "simulate/generate/host_failures.h"
#include "simulate/generate/sampled_trace.h"

namespace berth {
namespace {

struct Reliability {
  double availability;
  Millis mtbf_ms;
};

struct HostGroup {
  std::string_view name;
  Millis create_ms;
  Millis migration_overhead_ms;
  Millis boot_ms;
  std::array<double, 5> watts;
  double cost_per_hour;
  Reliability sound;
  Reliability flaky;
};

constexpr auto kGroups = std::to_array<HostGroup>({
    {"fast",
     20 * kSecond,
     30 * kSecond,
     2 * kMinute,
     {70, 120, 160, 200, 250},
     0.03,
     {0.999, 90 * kDay},
     {0.9, 3 * kDay}},
    {"medium",
     40 * kSecond,
     60 * kSecond,
     4 * kMinute,
     {110, 160, 205, 250, 300},
     0.02,
     {0.997, 45 * kDay},
     {0.88, 2 * kDay}},
    {"slow",
     60 * kSecond,
     80 * kSecond,
     6 * kMinute,
     {170, 215, 260, 305, 350},
     0.01,
     {0.99, 20 * kDay},
     {0.85, 2 * kDay}},
});
constexpr std::size_t kHostsPerFlakyOne = 10;

// Web VMs come in threes that share their users, and so their daily peak.
constexpr std::size_t kVmsPerSite = 3;
constexpr std::size_t kHostsPerSite = 2;

// The groups take turns, so that preferring the first listed hosts favours none of them.
HostSpec mixed_host(std::size_t index) {
  const HostGroup& group = kGroups.at(index % kGroups.size());
  const Reliability& reliability =
      index % kHostsPerFlakyOne == kHostsPerFlakyOne / 2 ? group.flaky : group.sound;
  return {.name = fmt::format("{}-{:02}", group.name, index / kGroups.size() + 1),
          .size = {16 * kCpu, 64 * kGib},
          .boot_ms = group.boot_ms,
          .create_ms = group.create_ms,
          .migration_overhead_ms = group.migration_overhead_ms,
          .availability = reliability.availability,
          .mtbf_ms = reliability.mtbf_ms,
          .cost_per_hour = group.cost_per_hour,
          .watts = {group.watts.begin(), group.watts.end()}};
}

void add_web_vms(Trace& trace, ProfilePool& profiles, const Random& streams) {
  const std::size_t sites = (trace.hosts.size() + kHostsPerSite - 1) / kHostsPerSite;
  for (std::size_t vm = 0; vm < sites * kVmsPerSite; ++vm) {
    Random random = streams.for_item(vm);
    const std::size_t site = vm / kVmsPerSite;
    const std::int64_t cpus = random.chance(0.5) ? 2 : 4;
    const VmProfile profile{.service = Service::kWeb,
                            .importance = 0.8,
                            .dirty_mib_per_s = std::round(log_between(random, 5, 60)),
                            .working_set = cpus * kGib / 2,
                            .application = site % 3 == 2 ? "" : fmt::format("app-{}", site + 1)};
    trace.vms.push_back({.spec = {.name = fmt::format("web-{}", vm + 1),
                                  .size = {cpus * kCpu, 2 * cpus * kGib},
                                  .given_profile = profiles.share(profile)}});
  }
}

void add_batch_vms(Trace& trace, ProfilePool& profiles, std::uint64_t seed) {
  std::size_t number = 0;
  for (const BatchJob& job : draw_batch_jobs(trace.hosts.size(), trace.begin, trace.finish, seed)) {
    const Millis end = job.start + job.work_ms;
    trace.vms.push_back({.spec = {.name = fmt::format("job-{}", ++number),
                                  .size = job.size,
                                  .given_profile = profiles.share(job.profile)},
                         .start = job.start,
                         .end = end <= trace.finish ? std::optional(end) : std::nullopt});
  }
}

// One value, to the end of the table, since a replay runs a job for longer when it waits or crashes.
void add_batch_usage(UsageTable& usage, std::size_t vm, Millis start, std::uint64_t seed) {
  Random random = Random(seed, "batch usage").for_item(vm);
  const double percent = between(random, 70, 100);
  for (std::size_t row = (start - usage.times.front()) / kUsageStep; row < usage.times.size(); ++row)
    set_percent(usage, row, vm, percent);
}

}  // namespace

Trace generate_mixed(const ScenarioSettings& settings) {
  Trace trace = start_sampled_trace(settings.days);
  for (std::size_t index = 0; index < settings.hosts; ++index) trace.hosts.add(mixed_host(index));
  ProfilePool profiles;
  add_web_vms(trace, profiles, Random(settings.seed, "web VMs"));
  add_batch_vms(trace, profiles, settings.seed);
  add_profile_traits(trace);

  add_usage_columns(trace);
  for (std::size_t vm = 0; vm < trace.vms.size(); ++vm) {
    if (const std::optional<Millis> start = trace.vms[vm].start) {
      add_batch_usage(trace.usage, vm, *start, settings.seed);
    } else {
      add_daily_load(trace, vm, vm / kVmsPerSite, settings.seed);
    }
  }
  trace.failures = draw_failures(trace, settings.seed);
  return trace;
}

}  // namespace berth
