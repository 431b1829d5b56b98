// The scheduling side of the [upgrade] table. docs/upgrade.md lists its keys.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/time_windows.h"
#include "decide/upgrade/campaign.h"
#include "formats/upgrade/pending_upgrades.h"
#include "predict/load/series.h"

namespace berth {

struct Config;

// What holds for every upgrade of a type, unless its row says otherwise.
struct UpgradeType {
  int priority = 0;
  std::vector<std::string> prerequisites;
  std::vector<std::string> subsumes;
  bool reboot = true;
  std::optional<Millis> worst_case_ms;  // Stands in for a history.
};

struct UpgradeConfig {
  Timetable windows;
  Timetable blackouts;  // Those of [apply], which no window includes.
  std::filesystem::path pending;
  std::function<std::vector<PendingUpgrade>(const Snapshot&, Millis now)> list_pending;  // In place of it.
  std::filesystem::path history;                                                         // Empty for none.
  Millis worst_case_ms = kHour;  // For a type that has neither a history nor its own.
  std::optional<Series> load;    // The cluster's past load, in place of the platform's record.
  UpgradeSettings settings;
  std::map<std::string, UpgradeType> types;
  std::map<std::string, std::string> models;  // By host.
  std::map<std::string, std::string> groups;  // By host.
  std::optional<std::set<std::string>> voters;
  std::set<std::string> storage_hosts;
  bool storage_listed = false;  // Otherwise every host that is kept on counts as one too.
  std::string own_host;         // The one that Berth runs on, if any.
  std::map<std::string, VmMaintenance> maintenance;  // By a VM's id or name.
};

// Throws an InputError that holds only the cause.
double checked_slo(double share);

// The keys `run`, `commands` and `gates` are left to the reader of the running side.
UpgradeConfig read_upgrade_config(const Config& config);

}  // namespace berth
