#include "config/settings_tables.h"

#include <fmt/core.h>

#include <array>

#include "config/durations.h"
#include "formats/plan_reader.h"
#include "formats/snapshot/parts.h"

namespace berth {
namespace {

constexpr auto kPlanKeys =
    std::to_array<std::string_view>({"spare_hosts", "hot_cpu", "cooldown", "max_moves", "copy_mode",
                                     "downtime_limit", "memory_margin", "load_window", "placement"});
constexpr auto kPlacements = std::to_array<std::string_view>({"berth", "spread"});
constexpr auto kApplyKeys =
    std::to_array<std::string_view>({"moves_per_host", "parallel_moves", "max_failures", "migration_timeout",
                                     "max_plan_age", "time_zone", "blackouts"});
constexpr std::int64_t kMostCount = 1000;  // Of moves at once, failures and blackouts.

std::function<std::optional<std::string>(Millis)> read_blackouts(const JsonValue& table) {
  const Timetable blackouts = read_timetable(table, "blackouts");
  if (blackouts.windows.empty()) return {};
  return [windows = blackouts.windows,
          zone = TimeZone(blackouts.zone)](Millis time) -> std::optional<std::string> {
    for (const TimeWindow& window : windows) {
      if (window.covers(time, zone)) return fmt::format("{} ({})", window.text(), zone.name());
    }
    return std::nullopt;
  };
}

}  // namespace

Timetable read_timetable(const JsonValue& table, std::string_view key) {
  Timetable timetable;
  if (const auto name = table.find("time_zone"))
    timetable.zone = name->in_place([text = name->name()] { return TimeZone(text); }).name();
  const auto list = table.find(key);
  if (!list) return timetable;
  for (const JsonValue& item : list->items(kMostCount))
    timetable.windows.push_back(item.in_place([text = item.text()] { return TimeWindow(text); }));
  if (!timetable.windows.empty()) list->in_place([&timetable] { return TimeZone(timetable.zone); });
  return timetable;
}

void read_plan_table(const JsonValue& value, Config& config) {
  const JsonObject table(value, kPlanKeys);
  PlanSettings& plan = config.plan;
  if (const auto count = table.find("spare_hosts"))
    plan.spare_hosts = count->whole_number(0, limits::kSnapshotHosts);
  if (const auto share = table.find("hot_cpu")) {
    plan.hot_cpu = share->share();
    if (plan.hot_cpu == 0 || plan.hot_cpu > 1) share->fail("must be above zero and at most 100%");
  }
  if (const auto placement = table.find("placement")) plan.spread = placement->word(kPlacements) == 1;
  if (const auto cooldown = table.find("cooldown")) plan.cooldown_ms = cooldown->duration();
  if (const auto cap = table.find("max_moves")) plan.max_moves = cap->whole_number(0, limits::kSnapshotVms);
  if (const auto mode = table.find("copy_mode"))
    plan.migration.mode = static_cast<CopyMode>(mode->word(kCopyModeNames));
  if (const auto limit = table.find("downtime_limit"))
    plan.migration.downtime_limit_ms = positive_duration(*limit);
  if (const auto margin = table.find("memory_margin")) config.memory_margin = read_memory_margin(*margin);
  if (const auto window = table.find("load_window")) {
    config.load_window_ms = window->duration();
    if (config.load_window_ms != 0 && (config.load_window_ms < 5 * kMinute || config.load_window_ms > kDay))
      window->fail("must be from 5m to 1d, or 0 to go by the platform's present reading");
  }
}

ApplySettings read_apply_table(const JsonValue& value) {
  const JsonObject table(value, kApplyKeys);
  ApplySettings apply{.blackout_at = read_blackouts(value)};
  if (const auto count = table.find("moves_per_host"))
    apply.limits.moves_per_host = count->whole_number(1, kMostCount);
  if (const auto count = table.find("parallel_moves"))
    apply.limits.moves_per_cluster = count->whole_number(1, kMostCount);
  if (const auto count = table.find("max_failures"))
    apply.max_failures = static_cast<int>(count->whole_number(1, kMostCount));
  if (const auto limit = table.find("migration_timeout"))
    apply.migration_timeout_ms = positive_duration(*limit);
  if (const auto age = table.find("max_plan_age")) apply.max_plan_age_ms = positive_duration(*age);
  return apply;
}

}  // namespace berth
