#include "app/serve/upgrades/calendar.h"

#include <fmt/core.h>

#include "app/upgrade/schedule_view.h"
#include "platforms/connection.h"

namespace berth::serve {
namespace {

namespace wording = schedule_wording;

// The scheduler's remedy is a hand-over, which the service never makes.
void explain_own_host(const Snapshot& snapshot, ScheduledCampaign& scheduled) {
  for (const HostId host : snapshot.hosts.ids()) {
    if (!scheduled.campaign.hosts[host].runs_berth) continue;
    const std::string& name = snapshot.hosts[host].spec.name;
    for (UpgradeBlocker& blocker : scheduled.schedule.blockers) {
      if (blocker.subject != name || !blocker.reason.starts_with("Berth runs on")) continue;
      blocker.reason = fmt::format("the service runs on {}, and does not hand itself over", name);
      blocker.remedy = "upgrade this host with berth upgrade run from another machine, or move the service";
    }
  }
}

Calendar::Offer first_offer(const ScheduleView& view) {
  const std::span<const Visit> visits = wording::by_window(view.schedule).front();
  const wording::Totals totals = wording::totals_of(visits);
  const std::size_t window = visits.front().window;
  std::string document = window_json(view, window);
  UpgradePermit permit = permit_in(document);
  return {.summary = fmt::format("{} on {} in the window of {} ({}), with {}{}.",
                                 count_text(totals.upgrades, "upgrade"), count_text(totals.hosts, "host"),
                                 wording::window_text(view, window), view.zone,
                                 count_text(totals.migrations, "migration"),
                                 totals.outages > 0 ? " and " + count_text(totals.outages, "VM outage") : ""),
          .document = std::move(document),
          .permit = std::move(permit)};
}

}  // namespace

Calendar calendar_of(const Snapshot& snapshot, ScheduledCampaign scheduled, const TimeZone& zone) {
  explain_own_host(snapshot, scheduled);
  const ScheduleView view = view_of(snapshot, scheduled, zone);
  Calendar calendar{.json = calendar_json(view), .windows = scheduled.campaign.windows};
  for (const Upgrade& upgrade : scheduled.campaign.upgrades)
    calendar.pending.emplace(snapshot.hosts[upgrade.host].spec.name, upgrade.type, upgrade.version);
  if (!scheduled.schedule.visits.empty()) calendar.offer = first_offer(view);
  return calendar;
}

UpgradePermit permit_in(const std::string& document) {
  const JsonDocument parsed = parse_json(document, "the stored plan", "a window of upgrades");
  const JsonValue window(parsed);
  const auto text = [](const JsonValue& object, std::string_view key) { return member(object, key).label(); };
  UpgradePermit permit{.window = {member(window, "begin").time(), member(window, "end").time()}};
  for (const JsonValue& visit : member(window, "visits").items()) {
    for (const JsonValue& upgrade : member(visit, "upgrades").items())
      permit.upgrades.emplace(text(visit, "host"), text(upgrade, "type"), text(upgrade, "version"));
    for (const JsonValue& move : member(visit, "migrations").items()) permit.vms.insert(text(move, "vm"));
  }
  return permit;
}

}  // namespace berth::serve
