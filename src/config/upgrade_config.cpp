#include "config/upgrade_config.h"

#include <array>

#include "config/durations.h"
#include "config/settings_tables.h"
#include "formats/json/object.h"
#include "formats/text.h"
#include "formats/upgrade/pending_upgrades.h"

namespace berth {
namespace {

constexpr auto kKeys =
    std::to_array<std::string_view>({"windows",  "time_zone", "pending",     "history",        "worst_case",
                                     "slo",      "max_down",  "group_share", "groups_at_once", "spare_hosts",
                                     "canaries", "soak",      "checks",      "vm_restart",     "exit_wait",
                                     "quorum",   "witnesses", "storage",     "own_host",       "groups",
                                     "models",   "types",     "run",         "commands",       "gates"});
constexpr auto kTypeKeys =
    std::to_array<std::string_view>({"priority", "prerequisites", "subsumes", "reboot", "worst_case"});

std::set<std::string> read_names(const JsonValue& list) {
  std::set<std::string> names;
  for (const JsonValue& item : list.items(limits::kSnapshotHosts)) names.insert(item.name());
  return names;
}

std::vector<std::string> read_type_names(const JsonValue& list) {
  std::vector<std::string> names;
  for (const JsonValue& item : list.items(kMostUpgradesPerHost)) names.push_back(item.name());
  return names;
}

// From `name = [hosts]` to each host's name.
std::map<std::string, std::string> read_memberships(const JsonValue& table) {
  std::map<std::string, std::string> by_host;
  for (const JsonValue& list : table.members(limits::kSnapshotHosts)) {
    for (const std::string& host : read_names(list)) {
      const auto [known, added] = by_host.emplace(host, list.key());
      if (!added) list.fail(in_quotes(host) + " is already in " + in_quotes(known->second));
    }
  }
  return by_host;
}

Millis read_span(const JsonValue& value, Millis least = 0) {
  return duration_within(value, least, limits::kSpan);
}

UpgradeType read_type(const JsonValue& value) {
  const JsonObject table(value, kTypeKeys);
  UpgradeType type;
  if (const auto priority = table.find("priority"))
    type.priority = static_cast<int>(priority->whole_number(-kMostPriority, kMostPriority));
  if (const auto list = table.find("prerequisites")) type.prerequisites = read_type_names(*list);
  if (const auto list = table.find("subsumes")) type.subsumes = read_type_names(*list);
  if (const auto reboot = table.find("reboot")) type.reboot = reboot->boolean();
  if (const auto worst = table.find("worst_case")) type.worst_case_ms = read_span(*worst, kSecond);
  return type;
}

void read_settings(const JsonObject& table, UpgradeSettings& settings) {
  const auto read_count = [&table](std::string_view key, std::int64_t least, std::size_t& count) {
    if (const auto value = table.find(key)) count = value->whole_number(least, limits::kSnapshotHosts);
  };
  const auto read_time = [&table](std::string_view key, Millis& duration) {
    if (const auto value = table.find(key)) duration = read_span(*value);
  };
  read_count("max_down", 1, settings.max_down);
  read_count("groups_at_once", 0, settings.groups_at_once);
  read_count("spare_hosts", 0, settings.spare_hosts);
  read_count("witnesses", 0, settings.witnesses);
  read_time("soak", settings.soak_ms);
  read_time("checks", settings.checks_ms);
  read_time("vm_restart", settings.vm_restart_ms);
  read_time("exit_wait", settings.exit_wait_ms);
  if (const auto slo = table.find("slo"))
    settings.slo = slo->in_place([share = slo->share()] { return checked_slo(share); });
  if (const auto share = table.find("group_share")) {
    settings.group_share = share->share();
    if (settings.group_share > 1) share->fail("must be at most 100%");
  }
  if (const auto canaries = table.find("canaries")) settings.canaries = canaries->boolean();
  if (const auto run = table.find("run")) settings.can_hand_over = run->find("hand_over").has_value();
}

void read_upgrade_table(const JsonValue& value, const ConfigPlace& place, UpgradeConfig& upgrade) {
  const JsonObject table(value, kKeys);
  upgrade.windows = read_timetable(value, "windows");
  if (const auto path = table.find("pending")) upgrade.pending = place.resolve(*path);
  if (const auto path = table.find("history")) upgrade.history = place.resolve(*path);
  if (const auto worst = table.find("worst_case")) upgrade.worst_case_ms = read_span(*worst, kSecond);
  read_settings(table, upgrade.settings);
  if (const auto hosts = table.find("quorum")) upgrade.voters = read_names(*hosts);
  if (const auto hosts = table.find("storage")) upgrade.storage_hosts = read_names(*hosts);
  upgrade.storage_listed = table.find("storage").has_value();
  if (const auto host = table.find("own_host")) upgrade.own_host = host->name();
  if (const auto groups = table.find("groups")) upgrade.groups = read_memberships(*groups);
  if (const auto models = table.find("models")) upgrade.models = read_memberships(*models);
  if (const auto types = table.find("types")) {
    for (const JsonValue& type : types->members()) upgrade.types.emplace(type.key(), read_type(type));
  }
}

}  // namespace

double checked_slo(double share) {
  if (share < 0.5 || share > 0.999) throw InputError("must be from 50% to 99.9%");
  return share;
}

UpgradeConfig read_upgrade_config(const Config& config) {
  UpgradeConfig upgrade{.settings = {.spare_hosts = config.plan.spare_hosts,
                                     .hot_cpu = config.plan.hot_cpu,
                                     .migration = config.plan.migration}};
  if (const auto table = config.table("upgrade")) read_upgrade_table(*table, config.place, upgrade);
  if (const auto apply = config.table("apply")) upgrade.blackouts = read_timetable(*apply, "blackouts");
  if (upgrade.windows.zone.empty()) upgrade.windows.zone = upgrade.blackouts.zone;
  if (const auto vms = config.table("vms")) {
    for (const JsonValue& vm : vms->members()) {
      if (const auto word = vm.find("maintenance"))
        upgrade.maintenance.emplace(vm.key(), static_cast<VmMaintenance>(word->word(kMaintenanceNames)));
    }
  }
  return upgrade;
}

}  // namespace berth
