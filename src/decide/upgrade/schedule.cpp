#include "decide/upgrade/schedule.h"

#include <algorithm>

#include "decide/upgrade/scheduler.h"
#include "decide/upgrade/troughs.h"

namespace berth {
namespace {

// Work that waits for a trough keeps half as much time again in reserve.
constexpr double kReserve = 1.5;

// Only the window that finishes the campaign has time to spare.
std::optional<Millis> later_start(const Campaign& campaign, const UpgradeSchedule& schedule) {
  const auto busy = [](const CampaignHost& host) { return host.busy_until.has_value(); };
  if (schedule.visits.empty() || schedule.hosts_unreached > 0 || std::ranges::any_of(campaign.hosts, busy))
    return std::nullopt;
  const std::size_t last = schedule.visits.back().window;
  Stretch work{kNever, -kNever};
  for (const Visit& visit : schedule.visits) {
    if (visit.window == last)
      work = {std::min(work.begin, visit.start), std::max(work.end, visit.latest_end)};
  }
  const auto reserve_ms = static_cast<Millis>((kReserve - 1) * static_cast<double>(work.length()));
  return quieter_start(campaign.load, {work.begin, campaign.windows[last].end - reserve_ms}, work.length());
}

}  // namespace

UpgradeSchedule schedule_upgrades(const Snapshot& snapshot, const Campaign& campaign,
                                  const UpgradeSettings& settings) {
  UpgradeSchedule schedule = Scheduler(snapshot, campaign, settings).run();
  const std::optional<Millis> start = settings.use_troughs ? later_start(campaign, schedule) : std::nullopt;
  if (!start) return schedule;

  const std::size_t last = schedule.visits.back().window;
  UpgradeSchedule later = Scheduler(snapshot, campaign, settings, last, *start).run();
  if (later.left.size() > schedule.left.size() || later.blockers.size() > schedule.blockers.size() ||
      later.visits.back().window != last)
    return schedule;
  later.notes.emplace_back("The last window's work waits for the trough in the forecast load");
  return later;
}

}  // namespace berth
