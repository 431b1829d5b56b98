#include "formats/values.h"
#include "report/json.h"
#include "report/upgrade/schedule_report.h"

namespace berth {
namespace {

namespace wording = schedule_wording;

Json upgrade_json(const ScheduleView& view, std::size_t index) {
  const Upgrade& upgrade = view.campaign.upgrades[index];
  Json json = object_with_room(5);
  json["host"] = view.snapshot.hosts[upgrade.host].spec.name;
  json["type"] = upgrade.type;
  json["version"] = upgrade.version;
  json["predicted_s"] = to_seconds(upgrade.duration.bound_ms);
  if (!upgrade.duration.caveat.empty()) json["caveat"] = upgrade.duration.caveat;
  return json;
}

Json upgrades_json(const ScheduleView& view, const std::vector<std::size_t>& indexes) {
  return array_json(indexes, [&view](std::size_t index) { return upgrade_json(view, index); });
}

Json visit_json(const ScheduleView& view, const Visit& visit) {
  const auto host = [&view](HostId id) { return Json(view.snapshot.hosts[id].spec.name); };
  const auto vm = [&view](VmId id) { return Json(view.snapshot.vms[id].spec.name); };
  Json json = object_with_room(16);
  json["host"] = host(visit.host);
  json["start"] = iso_second_text(visit.start);
  json["end"] = iso_second_text(visit.end());
  json["latest_end"] = iso_second_text(visit.latest_end);
  json["drain_s"] = to_seconds(visit.drain_ms);
  json["work_s"] = to_seconds(visit.work_ms);
  json["finish_s"] = to_seconds(visit.finish_ms);
  json["reboots"] = visit.reboots;
  json["canary"] = visit.canary;
  json["asleep"] = visit.asleep;
  json["reason"] = visit.reason;
  json["upgrades"] = upgrades_json(view, visit.upgrades);
  Json& moves = json["migrations"] = Json::array();
  Json& woken = json["woken_hosts"] = Json::array();
  for (const Change& change : visit.drain) {
    if (!change.vm) {
      woken.push_back(host(change.to));
      continue;
    }
    Json& move = moves.emplace_back(object_with_room(3));
    move["vm"] = vm(change.vm);
    move["from"] = host(change.from);
    move["to"] = host(change.to);
  }
  json["awaited_vms"] = array_json(visit.awaited, vm);
  json["outages"] = array_json(visit.outages, [&](const VmOutage& outage) {
    return Json{{"vm", vm(outage.vm)},
                {"maintenance",
                 kMaintenanceNames.at(static_cast<std::size_t>(view.campaign.vms[outage.vm].maintenance))},
                {"to", outage.target ? host(outage.target) : Json()},
                {"downtime_s", to_seconds(outage.downtime_ms)}};
  });
  return json;
}

std::span<const Visit> visits_in(const ScheduleView& view, std::size_t window) {
  return std::ranges::equal_range(view.schedule.visits, window, {}, &Visit::window);
}

Json window_with(const ScheduleView& view, std::size_t window, std::span<const Visit> visits) {
  const Stretch& stretch = view.campaign.windows[window];
  Json json = object_with_room(4);
  json["begin"] = iso_time_text(stretch.begin);
  json["end"] = iso_time_text(stretch.end);
  json["visits"] = array_json(visits, [&view](const Visit& visit) { return visit_json(view, visit); });
  return json;
}

Json blockers_json(std::span<const Row> rows) {
  return array_json(rows, [](const Row& row) {
    return Json{{"subject", row.cells[0]}, {"reason", row.cells[1]}, {"remedy", row.cells[2]}};
  });
}

Json totals_json(const ScheduleView& view) {
  const wording::Totals totals = wording::totals_of(view.schedule.visits);
  return {{"windows", wording::by_window(view.schedule).size()},
          {"hosts", totals.hosts},
          {"upgrades", totals.upgrades},
          {"migrations", totals.migrations},
          {"done", view.done}};
}

}  // namespace

std::string window_json(const ScheduleView& view, std::size_t window) {
  return dump(window_with(view, window, visits_in(view, window)), -1);
}

std::string calendar_json(const ScheduleView& view) {
  constexpr std::size_t kMostWindows = 14;
  constexpr std::size_t kMostVisits = 100;
  constexpr std::size_t kMostBlockers = 100;
  Json json = object_with_room(8);
  json["created"] = iso_second_text(view.campaign.now);
  json["time_zone"] = view.zone;
  json["summary"] = wording::summary(view);
  json["totals"] = totals_json(view);
  json["totals"]["left"] = view.schedule.left.size();
  Json& windows = json["windows"] = Json::array();
  bool omits = false;
  for (std::size_t window = 0; window < std::min(kMostWindows, view.campaign.windows.size()); ++window) {
    const std::span<const Visit> visits = visits_in(view, window);
    windows.push_back(window_with(view, window, visits.first(std::min(kMostVisits, visits.size()))));
    windows.back()["visit_count"] = visits.size();
    omits = omits || visits.size() > kMostVisits;
  }
  const std::vector<Row> blockers = wording::blockers_table(view).rows;
  json["blockers"] = blockers_json(std::span(blockers).first(std::min(kMostBlockers, blockers.size())));
  json["notes"] = wording::notes(view);
  if (omits)
    json["notes"].push_back("Only the first " + std::to_string(kMostVisits) +
                            " visits of a window are listed");
  return dump(json, -1);
}

std::string schedule_json(const ScheduleView& view) {
  const UpgradeSchedule& schedule = view.schedule;
  Json json = object_with_room(16);
  json["version"] = 1;
  json["cluster"] = view.snapshot.cluster;
  json["created"] = iso_time_text(view.campaign.now);
  json["time_zone"] = view.zone;
  json["summary"] = wording::summary(view);
  json["blockers"] = blockers_json(wording::blockers_table(view).rows);
  json["totals"] = totals_json(view);
  json["windows"] = array_json(wording::by_window(schedule), [&view](std::span<const Visit> visits) {
    return window_with(view, visits.front().window, visits);
  });
  json["subsumed"] = upgrades_json(view, schedule.subsumed);
  json["left"] = upgrades_json(view, schedule.left);
  json["notes"] = wording::notes(view);
  return dump(json, 2) + '\n';
}

}  // namespace berth
