#pragma once

#include "app/upgrade/campaign_planner.h"
#include "report/upgrade/schedule_report.h"

namespace berth {

// All three must outlast it.
inline ScheduleView view_of(const Snapshot& snapshot, const ScheduledCampaign& scheduled,
                            const TimeZone& zone) {
  return {.snapshot = snapshot,
          .campaign = scheduled.campaign,
          .schedule = scheduled.schedule,
          .slo = scheduled.settings.slo,
          .done = scheduled.done,
          .zone = zone.name(),
          .clock_at = [&zone](Millis time) { return zone.clock_at(time); }};
}

}  // namespace berth
