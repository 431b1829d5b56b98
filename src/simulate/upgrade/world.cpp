#include "simulate/upgrade/world.h"

#include <fmt/core.h>

#include <algorithm>

#include "simulate/generate/draws.h"

namespace berth {
namespace {

constexpr Resources kHostSize{96 * kCpu, 384 * kGib};
constexpr std::size_t kHostsPerRack = 12;
constexpr std::size_t kModels = 3;
constexpr std::size_t kHostsPerHostDown = 32;
constexpr double kLoad = 0.7;
constexpr Millis kWindowBegins = kHour;
constexpr Millis kPast = 182 * kDay;
// In the past, each version reached every host within this time.
constexpr std::size_t kRolloutDays = 14;

// Deviations of logarithms.
constexpr double kModelDeviation = 0.25;
constexpr double kVersionDeviation = 0.15;
constexpr double kRackDeviation = 0.1;
constexpr double kRackNightDeviation = 0.15;
constexpr double kSlowerPerDoubledAge = 0.1;
constexpr double kStragglerShare = 0.015;
constexpr double kDrift = 1.8;
constexpr std::string_view kDriftingType = "bios";

std::vector<FirmwareType> firmware_types() {
  return {
      {.name = "bic", .median_minutes = 6, .deviation = 0.2, .reboot = false},
      {.name = "bios", .median_minutes = 25, .deviation = 0.2, .prerequisites = {"bic"}, .subsumes = {"me"}},
      {.name = "bmc", .median_minutes = 18, .deviation = 0.25, .reboot = false},
      {.name = "cpld", .median_minutes = 10, .deviation = 0.15, .prerequisites = {"bmc"}},
      {.name = "disk", .median_minutes = 30, .deviation = 0.35},
      {.name = "flash", .median_minutes = 20, .deviation = 0.35},
      {.name = "me", .median_minutes = 12, .deviation = 0.2},
      {.name = "nic", .median_minutes = 8, .deviation = 0.3}};
}

double log_normal(Random random, double deviation) { return std::exp(deviation * normal(random)); }

void add_hosts(UpgradeWorld& world) {
  for (std::size_t index = 0; index < world.settings.hosts; ++index) {
    const std::size_t rack = index / kHostsPerRack;
    world.hosts.add({.name = fmt::format("host-{:04}", index),
                     .rack = fmt::format("rack-{:03}", rack),
                     .size = kHostSize});
    world.models.add(fmt::format("gen-{}", 1 + rack % kModels));
  }
  world.max_down = std::max<std::size_t>(world.settings.hosts / kHostsPerHostDown, 1);
}

// Each type has a new version every two to four weeks.
void add_releases(UpgradeWorld& world) {
  for (std::size_t type = 0; type < world.types.size(); ++type) {
    Random random = Random(world.settings.seed, "releases").for_item(type);
    const auto gap = [&random] { return static_cast<Millis>(14 + random.below(15)) * kDay; };
    std::size_t number = 0;
    for (Millis time = gap() - kPast; time < world.releases_end(); time += gap()) {
      world.releases.push_back({.time = time,
                                .type = type,
                                .version = fmt::format("v{}", ++number),
                                .slowness = std::exp(kVersionDeviation * normal(random))});
    }
  }
  std::ranges::stable_sort(world.releases, {}, &FirmwareRelease::time);
  for (std::size_t index = 0; world.settings.drift && index < world.releases.size(); ++index) {
    FirmwareRelease& release = world.releases[index];
    if (world.types[release.type].name != kDriftingType || release.time < world.releases_end() / 4) continue;
    release.slowness *= kDrift;
    if (!world.drifting_release) world.drifting_release = index;
  }
}

// The luck of a run depends on its host, type and day, so that every policy meets the same.
auto duration_law(const UpgradeWorld& world) {
  return [types = world.types, releases = world.releases, seed = world.settings.seed](const FirmwareJob& job,
                                                                                      Millis start) {
    const FirmwareRelease& release = releases[job.release];
    const FirmwareType& type = types[release.type];
    const std::size_t rack = job.host.index() / kHostsPerRack;
    const Millis day = (start + kPast) / kDay;
    Random own = Random(seed, "runs").for_item(job.host.index()).for_item(release.type).for_item(day);
    double minutes = type.median_minutes * release.slowness * std::exp(type.deviation * normal(own));
    minutes *=
        log_normal(Random(seed, "models").for_item(release.type).for_item(rack % kModels), kModelDeviation);
    minutes *= log_normal(Random(seed, "racks").for_item(rack), kRackDeviation);
    minutes *= log_normal(Random(seed, "rack nights").for_item(rack).for_item(day), kRackNightDeviation);
    minutes *= 1 + kSlowerPerDoubledAge * std::log2(1 + std::round(to_days(start - job.last_run)) / 30);
    if (own.chance(kStragglerShare)) minutes *= log_between(own, 2, 6);
    return std::llround(minutes * 60) * kSecond;
  };
}

void add_past(UpgradeWorld& world) {
  for (const HostId host : world.hosts.ids()) {
    std::vector<Millis> last_runs(world.types.size(), -kPast);
    for (std::size_t index = 0; index < world.releases.size() && world.releases[index].time < 0; ++index) {
      const FirmwareRelease& release = world.releases[index];
      // Racks take turns, as they do at Meta.
      Random turn =
          Random(world.settings.seed, "turns").for_item(index).for_item(host.index() / kHostsPerRack);
      const Millis start = release.time + static_cast<Millis>(turn.below(kRolloutDays)) * kDay +
                           kWindowBegins + static_cast<Millis>(host.index() % kHostsPerRack) * 15 * kMinute;
      if (start >= 0) continue;
      const FirmwareJob job{.host = host, .release = index, .last_run = last_runs[release.type]};
      world.past.push_back({.job = job, .start = start, .duration_ms = world.true_duration(job, start)});
      last_runs[release.type] = start;
    }
  }
  std::ranges::stable_sort(world.past, {}, &FirmwareRun::start);
}

}  // namespace

NamedFeatures UpgradeWorld::features(const FirmwareJob& job, Millis start) const {
  return {{kHostFeature, hosts[job.host].name},
          {kVersionFeature, releases[job.release].version},
          {kModelFeature, models[job.host]},
          {kRackFeature, hosts[job.host].rack},
          {"days_since_last", std::to_string(std::lround(to_days(start - job.last_run)))}};
}

UpgradeWorld generate_upgrade_world(const UpgradeWorldSettings& settings) {
  constexpr Millis kTimeToClear = 180 * kDay;
  UpgradeWorld world{.settings = settings, .types = firmware_types()};
  add_hosts(world);
  add_releases(world);
  world.true_duration = duration_law(world);
  add_past(world);
  const Millis end = world.releases_end() + kTimeToClear;
  for (Millis day = 0; day < end; day += kDay)
    world.windows.push_back({day + kWindowBegins, day + kWindowBegins + settings.window_ms});
  world.vms =
      generate_workload({.mean_cpus = kLoad * to_cpus(kHostSize.cpus) * static_cast<double>(settings.hosts),
                         .length_ms = end,
                         .unmovable_share = 0,
                         .drift = false,
                         .seed = settings.seed},
                        -kUpgradeRunInMs);
  return world;
}

FirmwareBacklog::FirmwareBacklog(const UpgradeWorld& world)
    : world_(world), slots_(world.hosts.size(), std::vector<Slot>(world.types.size(), {.last_run = -kPast})) {
  for (const FirmwareRun& run : world.past) {
    advance(run.start);
    complete(run);
  }
  advance(0);
}

void FirmwareBacklog::advance(Millis now) {
  for (; released_ < world_.releases.size() && world_.releases[released_].time <= now; ++released_) {
    for (std::vector<Slot>& slots : slots_) slots[world_.releases[released_].type].pending = released_;
  }
}

void FirmwareBacklog::complete(const FirmwareRun& run) {
  const FirmwareType& done = world_.type_of(run.job);
  for (std::size_t type = 0; type < world_.types.size(); ++type) {
    Slot& slot = slots_[run.job.host][type];
    if (slot.pending == run.job.release) {
      slot = {.last_run = run.start};
    } else if (std::ranges::count(done.subsumes, world_.types[type].name) > 0) {
      slot.pending.reset();
    }
  }
}

std::vector<FirmwareJob> FirmwareBacklog::jobs() const {
  std::vector<FirmwareJob> jobs;
  for (const HostId host : slots_.ids()) {
    for (const Slot& slot : slots_[host]) {
      if (slot.pending) jobs.push_back({.host = host, .release = *slot.pending, .last_run = slot.last_run});
    }
  }
  return jobs;
}

}  // namespace berth
