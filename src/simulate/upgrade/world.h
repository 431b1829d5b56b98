// A synthetic fleet whose firmware keeps needing upgrades. docs/durations.md describes it.
// Its time 0 is when the replay begins.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "decide/upgrade/campaign.h"
#include "fleet/specs.h"
#include "predict/duration/history.h"
#include "simulate/generate/workload.h"

namespace berth {

struct UpgradeWorldSettings {
  std::size_t hosts = 96;
  std::size_t weeks = 8;  // For which new versions keep coming.
  Millis window_ms = 4 * kHour;
  bool drift = true;
  std::uint64_t seed = 1;
};

struct FirmwareType {
  std::string name;
  double median_minutes = 0;
  double deviation = 0;  // Of the logarithm of one run.
  bool reboot = true;
  std::vector<std::string> prerequisites;
  std::vector<std::string> subsumes;
};

struct FirmwareRelease {
  Millis time = 0;
  std::size_t type = 0;
  std::string version;
  double slowness = 1;
};

// An upgrade that a host needs.
struct FirmwareJob {
  HostId host;
  std::size_t release = 0;
  Millis last_run = 0;
};

struct FirmwareRun {
  FirmwareJob job;
  Millis start = 0;
  Millis duration_ms = 0;
};

struct UpgradeWorld {
  UpgradeWorldSettings settings;
  IdVector<HostId, HostSpec> hosts;
  IdVector<HostId, std::string> models;
  std::size_t max_down = 1;
  std::vector<FirmwareType> types;
  std::vector<Stretch> windows;   // They go on after the last release, so that a backlog can be cleared.
  std::vector<FirmwareRun> past;  // In order of start.

  // A policy may know of these only what has happened.
  std::vector<FirmwareRelease> releases;  // In order of time.
  std::optional<std::size_t> drifting_release;
  std::vector<WorkloadVm> vms;
  std::function<Millis(const FirmwareJob&, Millis start)> true_duration;

  Millis releases_end() const { return static_cast<Millis>(settings.weeks) * 7 * kDay; }
  const FirmwareType& type_of(const FirmwareJob& job) const { return types[releases[job.release].type]; }
  NamedFeatures features(const FirmwareJob& job, Millis start) const;
};

// VMs are observed, and placed, from this long before time 0.
inline constexpr Millis kUpgradeRunInMs = 30 * kDay;

UpgradeWorld generate_upgrade_world(const UpgradeWorldSettings& settings);

// Writes history.csv, pending.csv and cluster.json as they stand at time 0. Throws an InputError, also
// if one of them exists and may not be replaced.
void write_upgrade_world(const UpgradeWorld& world, const std::filesystem::path& dir, bool replace);

// What each host needs. A new version takes the place of an older one that has not been run.
class FirmwareBacklog {
 public:
  // As the world's past left it.
  explicit FirmwareBacklog(const UpgradeWorld& world);

  void advance(Millis now);
  void complete(const FirmwareRun& run);
  std::vector<FirmwareJob> jobs() const;

 private:
  struct Slot {
    std::optional<std::size_t> pending;
    Millis last_run = 0;
  };

  const UpgradeWorld& world_;
  IdVector<HostId, std::vector<Slot>> slots_;  // For each type.
  std::size_t released_ = 0;
};

}  // namespace berth
