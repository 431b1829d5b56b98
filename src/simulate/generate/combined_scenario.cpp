// The other generators' parts on one fleet: churn, daily load, failures and a firmware campaign.
#include <algorithm>
#include <utility>

#include "base/random.h"
#include "formats/trace/trace_campaign.h"
#include "formats/trace/trait_builder.h"
#include "simulate/generate/daily_load.h"
#include "simulate/generate/each_scenario.h"
#include "simulate/generate/generated_fleet.h"
#include "simulate/generate/host_failures.h"
#include "simulate/generate/sampled_trace.h"
#include "simulate/upgrade/world.h"

namespace berth {
namespace {

constexpr double kLoad = 0.6;
constexpr double kCpuOvercommit = 1.5;
// A VM that ends while a host boots for it counts as rejected.
constexpr Millis kShortestLifeMs = 15 * kMinute;
// Once drains have spread the VMs out, a larger one may fit no host.
constexpr Mebibytes kMostMemory = 128 * kGib;
constexpr double kWarnedShare = 0.5;
constexpr Millis kWarningMs = 20 * kMinute;
constexpr std::size_t kHostsPerHostDown = 20;

// It has as much to allocate as before.
HostSpec powered_and_fallible(HostSpec host) {
  host.size.cpus = std::llround(static_cast<double>(host.size.cpus) / kCpuOvercommit);
  host.cpu_overcommit = kCpuOvercommit;
  host.watts = {150, 245, 320, 400, 500};
  host.availability = 0.998;
  host.mtbf_ms = 90 * kDay;
  return host;
}

void add_vms(Trace& trace, const ScenarioSettings& settings) {
  const Trace churn = generate_fleet({.hosts = settings.hosts,
                                      .length_ms = settings.days * kDay,
                                      .load = kLoad,
                                      .unmovable_share = 0,
                                      .drift = false,
                                      .seed = settings.seed});
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < churn.vms.size(); ++row) {
    TraceVm vm = churn.vms[row];
    if (vm.spec.size.memory > kMostMemory) continue;
    if (vm.start && vm.end.value_or(kNever) - *vm.start < kShortestLifeMs) continue;
    if (vm.start) *vm.start += trace.begin;
    if (vm.end) *vm.end += trace.begin;
    trace.vms.push_back(std::move(vm));
    rows.push_back(row);
  }
  for (const TraitColumn& trait : churn.traits) {
    TraitBuilder kept(trait.name);
    for (const std::size_t row : rows) kept.add(trait.values[trait.cells[row]]);
    trace.traits.push_back(std::move(kept).finish());
  }
}

void add_failures(Trace& trace, std::uint64_t seed) {
  trace.failures = draw_failures(trace, seed);
  Random random(seed, "warnings");
  IdVector<HostId, Millis> working_since(trace.hosts.size(), trace.begin);
  for (HostFailure& failure : trace.failures) {
    const Millis since = std::exchange(working_since[failure.host], failure.end.value_or(kNever));
    if (random.chance(kWarnedShare)) failure.warning_ms = std::min(kWarningMs, failure.start - since);
  }
}

// `begin` is the world's time 0. The upgrade has the luck of the day on which it became pending.
TraceUpgrade upgrade_for(const UpgradeWorld& world, const FirmwareJob& job, Millis begin) {
  const FirmwareType& type = world.type_of(job);
  const FirmwareRelease& release = world.releases[job.release];
  return {.host = job.host,
          .listed = {.host = world.hosts[job.host].name,
                     .type = type.name,
                     .version = release.version,
                     .model = world.models[job.host],
                     .prerequisites = type.prerequisites,
                     .subsumes = type.subsumes,
                     .last_run = begin + job.last_run,
                     .reboot = type.reboot},
          .released = release.time > 0 ? std::optional(begin + release.time) : std::nullopt,
          .true_duration_ms = world.true_duration(job, std::max<Millis>(release.time, 0))};
}

TraceCampaign campaign_of(const UpgradeWorld& world, const Trace& trace) {
  TraceCampaign campaign;
  for (const FirmwareRun& run : world.past) {
    campaign.history.push_back({.start = trace.begin + run.start,
                                .type = world.type_of(run.job).name,
                                .duration_ms = run.duration_ms,
                                .features = world.features(run.job, run.start)});
  }
  FirmwareBacklog backlog(world);
  for (const Stretch& window : world.windows) {
    if (trace.begin + window.begin >= trace.finish) break;
    const bool first = campaign.windows.empty();
    campaign.windows.push_back(
        {.start = trace.begin + window.begin,
         .end = trace.begin + window.end,
         .max_down = std::max<std::size_t>(trace.hosts.size() / kHostsPerHostDown, 1)});
    backlog.advance(window.begin);
    for (const FirmwareJob& job : backlog.jobs()) {
      if (first || world.releases[job.release].time > window.begin - kDay)
        campaign.upgrades.push_back(upgrade_for(world, job, trace.begin));
    }
  }
  return campaign;
}

}  // namespace

Trace generate_combined(const ScenarioSettings& settings) {
  Trace trace = start_sampled_trace(settings.days);
  trace.dated = false;
  add_vms(trace, settings);
  add_usage_columns(trace);
  const TraitColumn& tenants = trace.traits.front();
  for (std::size_t vm = 0; vm < trace.vms.size(); ++vm)
    add_daily_load(trace, vm, tenants.cells[vm], settings.seed);

  const UpgradeWorld world = generate_upgrade_world({.hosts = settings.hosts,
                                                     .weeks = static_cast<std::size_t>(settings.days + 6) / 7,
                                                     .seed = settings.seed});
  for (const HostSpec& host : world.hosts) trace.hosts.add(powered_and_fallible(host));
  add_failures(trace, settings.seed);
  trace.campaign = std::make_shared<const TraceCampaign>(campaign_of(world, trace));
  return trace;
}

}  // namespace berth
