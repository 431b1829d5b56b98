// An upgrade schedule for people and for programs.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "decide/upgrade/schedule.h"
#include "report/table.h"

namespace berth {

struct ScheduleView {
  const Snapshot& snapshot;
  const Campaign& campaign;
  const UpgradeSchedule& schedule;
  double slo = 0;
  std::size_t done = 0;  // By earlier runs.
  std::string zone;
  std::function<Millis(Millis)> clock_at;  // What that zone's clocks show at a time.
  bool list_all = false;
};

std::string schedule_text(const ScheduleView& view);
std::string schedule_json(const ScheduleView& view);
std::string schedule_html(const ScheduleView& view);
// For the service's API: the coming windows, and one of them.
std::string calendar_json(const ScheduleView& view);
std::string window_json(const ScheduleView& view, std::size_t window);

// The parts that those share.
namespace schedule_wording {

struct Totals {
  std::size_t upgrades = 0;
  std::size_t hosts = 0;
  std::size_t migrations = 0;
  std::size_t awaited = 0;
  std::size_t outages = 0;
};

Totals totals_of(std::span<const Visit> visits);
// The visits of each window that has any.
std::vector<std::span<const Visit>> by_window(const UpgradeSchedule& schedule);

// "22:00", or "Sat 02 22:00" if `span` is so long that the hour comes twice.
std::string clock_text(const ScheduleView& view, Millis time, const Stretch& span = {});
// "Mon 28 Dec 2026 22:00 to 06:00"
std::string window_text(const ScheduleView& view, std::size_t window);
std::string upgrades_text(const ScheduleView& view, const Visit& visit);
std::string summary(const ScheduleView& view);
std::vector<std::string> notes(const ScheduleView& view);

Table blockers_table(const ScheduleView& view);
Table windows_table(const ScheduleView& view);
Table visits_table(const ScheduleView& view, std::size_t limit);
Table outages_table(const ScheduleView& view);
Table durations_table(const ScheduleView& view);

}  // namespace schedule_wording
}  // namespace berth
