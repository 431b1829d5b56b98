#include "app/serve/upgrades/campaign_alerts.h"

#include <fmt/core.h>

#include "store/lease.h"

namespace berth::serve {
namespace {

bool lacks_upgrades(const std::optional<Calendar>& calendar, const std::string& host) {
  if (!calendar) return false;
  const auto first = calendar->pending.lower_bound({host, "", ""});
  return first != calendar->pending.end() && std::get<0>(*first) == host;
}

}  // namespace

std::vector<Alert> campaign_alerts(const CampaignWatch& watch) {
  using Severity = Alert::Severity;
  const CampaignStanding& standing = watch.standing();
  std::vector<Alert> alerts;
  if (!standing.halt.empty()) {
    alerts.push_back({"upgrade_halted", "", Severity::kCritical,
                      "upgrades are halted until an operator resumes them, as " + standing.halt});
  }
  for (const auto& [host, why] : standing.in_repair) {
    alerts.push_back(
        {"host_in_repair", host, Severity::kCritical,
         fmt::format("the upgrade of {0} failed: {1}. Once it is mended, run berth upgrade clear {0}", host,
                     why)});
  }
  for (const auto& [host, why] : standing.cancelled) {
    if (!lacks_upgrades(watch.calendar(), host)) continue;
    alerts.push_back({"host_not_upgraded", host, Severity::kWarning,
                      fmt::format("the upgrade of {} was cancelled: {}", host, why)});
  }
  if (!watch.problem().empty())
    alerts.push_back({.kind = "upgrade_calendar", .text = "no upgrade can be scheduled: " + watch.problem()});
  return alerts;
}

std::vector<Alert> alerts_of_neglect(const ClusterShift& shift, const CampaignStanding& standing) {
  if (!standing.is_under_way || Lease::holder(shift.records, shift.live.name)) return {};
  return {
      {.kind = "upgrade_left",
       .text = "an upgrade was left unfinished, and the service may not take it up; run berth upgrade run"}};
}

}  // namespace berth::serve
