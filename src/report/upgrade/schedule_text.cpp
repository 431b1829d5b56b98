// The schedule in words and tables.
#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "decide/explain/wording.h"
#include "report/answers/layout.h"
#include "report/figures.h"
#include "report/upgrade/schedule_report.h"

namespace berth {
namespace schedule_wording {
namespace {

std::tm calendar(const ScheduleView& view, Millis time) { return fmt::gmtime(view.clock_at(time) / kSecond); }

std::string day_text(const ScheduleView& view, Millis time) {
  return fmt::format("{:%a %d %b %Y}", calendar(view, time));
}

// To the minute, once it is long enough for that.
std::string span_text(Millis duration) {
  if (duration < 90 * kSecond) return fmt::format("{}s", (duration + kSecond - 1) / kSecond);
  const Millis minutes = (duration + kMinute / 2) / kMinute;
  return minutes < 60 ? fmt::format("{}m", minutes) : fmt::format("{}h{:02}m", minutes / 60, minutes % 60);
}

const std::string& host_name(const ScheduleView& view, HostId host) {
  return view.snapshot.hosts[host].spec.name;
}

std::string upgrade_text(const Upgrade& upgrade) { return upgrade.type + ' ' + upgrade.version; }

std::vector<std::string> advised_vms(const ScheduleView& view) {
  std::set<std::string> names;
  for (const Visit& visit : view.schedule.visits) {
    for (const Change& change : visit.drain) {
      if (change.vm && view.snapshot.vms[change.vm].spec.automation == Automation::kAdvise)
        names.insert(view.snapshot.vms[change.vm].spec.label());
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace

Totals totals_of(std::span<const Visit> visits) {
  Totals totals;
  std::set<HostId> hosts;
  for (const Visit& visit : visits) {
    hosts.insert(visit.host);
    totals.upgrades += visit.upgrades.size();
    totals.migrations += visit.migrations();
    totals.awaited += visit.awaited.size();
    totals.outages += visit.outages.size();
  }
  totals.hosts = hosts.size();
  return totals;
}

std::vector<std::span<const Visit>> by_window(const UpgradeSchedule& schedule) {
  std::vector<std::span<const Visit>> windows;
  for (auto first = schedule.visits.begin(); first != schedule.visits.end();) {
    const auto last =
        std::ranges::upper_bound(first, schedule.visits.end(), first->window, {}, &Visit::window);
    windows.emplace_back(first, last);
    first = last;
  }
  return windows;
}

std::string clock_text(const ScheduleView& view, Millis time, const Stretch& span) {
  if (span.length() > kDay) return fmt::format("{:%a %d %H:%M}", calendar(view, time));
  return fmt::format("{:%H:%M}", calendar(view, time));
}

std::string window_text(const ScheduleView& view, std::size_t window) {
  const Stretch& stretch = view.campaign.windows[window];
  const Millis begin = std::max(stretch.begin, view.campaign.now);
  const Millis shift = view.clock_at(stretch.end) - view.clock_at(begin) - (stretch.end - begin);
  const char* change = shift < 0 ? " (clocks go back)" : " (clocks go forward)";
  return fmt::format("{} {} to {}{}{}", day_text(view, begin), clock_text(view, begin),
                     stretch.end - begin >= kDay ? day_text(view, stretch.end) + ' ' : "",
                     clock_text(view, stretch.end), shift == 0 ? "" : change);
}

std::string upgrades_text(const ScheduleView& view, const Visit& visit) {
  std::string text;
  for (const std::size_t index : visit.upgrades)
    text += (text.empty() ? "" : ", ") + upgrade_text(view.campaign.upgrades[index]);
  return text;
}

std::string summary(const ScheduleView& view) {
  const UpgradeSchedule& schedule = view.schedule;
  if (view.campaign.upgrades.empty())
    return view.done > 0 ? "Every listed upgrade is done." : "No upgrade is pending.";
  const std::string left = quantity_text(schedule.left.size(), "upgrade");
  if (schedule.visits.empty()) return fmt::format("Nothing can be scheduled; {} left.", left);
  const Totals totals = totals_of(schedule.visits);
  const Millis end = std::ranges::max(schedule.visits | std::views::transform(&Visit::end));
  return fmt::format("{} on {} take{} {}, until about {} {} ({}), with {}{}.{}",
                     quantity_text(totals.upgrades, "upgrade"), quantity_text(totals.hosts, "host"),
                     totals.upgrades == 1 ? "s" : "", count_text(by_window(schedule).size(), "window"),
                     day_text(view, end), clock_text(view, end), view.zone,
                     quantity_text(totals.migrations, "migration"),
                     totals.outages > 0 ? " and " + count_text(totals.outages, "VM outage") : "",
                     schedule.left.empty() ? "" : fmt::format(" That leaves {}.", left));
}

std::vector<std::string> notes(const ScheduleView& view) {
  const UpgradeSchedule& schedule = view.schedule;
  std::vector<std::string> notes = schedule.notes;
  if (view.done > 0) notes.push_back("Earlier runs finished " + count_text(view.done, "listed upgrade"));
  std::set<std::string> subsumed;
  for (const std::size_t index : schedule.subsumed)
    subsumed.insert(upgrade_text(view.campaign.upgrades[index]));
  if (!subsumed.empty()) {
    notes.push_back(fmt::format("Left out as subsumed: {} ({})",
                                count_text(schedule.subsumed.size(), "upgrade"),
                                names_text({subsumed.begin(), subsumed.end()})));
  }
  if (const std::size_t awaited = totals_of(schedule.visits).awaited; awaited > 0)
    notes.push_back(count_text(awaited, "VM") + " should end in time, and will move only if still running");
  if (const auto advised = advised_vms(view); !advised.empty())
    notes.push_back("A run needs approval to move " + names_text(advised));
  return notes;
}

Table blockers_table(const ScheduleView& view) {
  Table table{.columns = {{"Subject", Align::kLeft}, {"Reason", Align::kLeft}, {"Remedy", Align::kLeft}}};
  for (const UpgradeBlocker& blocker : view.schedule.blockers)
    table.rows.push_back({{blocker.subject, blocker.reason, blocker.remedy}, RowKind::kFlagged});
  if (const std::size_t hosts = view.schedule.hosts_unreached; hosts > 0) {
    table.rows.push_back(
        {{"windows", "the windows run out with " + count_text(hosts, "host") + " still to visit",
          "add windows, or raise max_down"},
         RowKind::kFlagged});
  }
  return table;
}

Table windows_table(const ScheduleView& view) {
  Table table{
      .columns = {{"Window"}, {"When", Align::kLeft}, {"Hosts"}, {"Upgrades"}, {"Moves"}, {"Work ends"}}};
  for (const std::span<const Visit> visits : by_window(view.schedule)) {
    const Totals totals = totals_of(visits);
    table.rows.push_back(
        {{std::to_string(table.rows.size() + 1), window_text(view, visits.front().window),
          number_text(totals.hosts, 0), number_text(totals.upgrades, 0), number_text(totals.migrations, 0),
          clock_text(view, std::ranges::max(visits | std::views::transform(&Visit::end)),
                     view.campaign.windows[visits.front().window])}});
  }
  return table;
}

Table visits_table(const ScheduleView& view, std::size_t limit) {
  Table table{.columns = {{"Window"},
                          {"Host", Align::kLeft},
                          {"Start"},
                          {"End"},
                          {percent_text(view.slo, 0) + " by"},
                          {"Moves"},
                          {"Upgrades", Align::kLeft},
                          {"Why then", Align::kLeft}}};
  std::size_t window = 0;
  for (const std::span<const Visit> visits : by_window(view.schedule)) {
    ++window;
    const Stretch& span = view.campaign.windows[visits.front().window];
    for (const Visit& visit : visits) {
      if (table.rows.size() == limit) return table;
      table.rows.push_back({{std::to_string(window), host_name(view, visit.host),
                             clock_text(view, visit.start, span), clock_text(view, visit.end()),
                             clock_text(view, visit.latest_end), std::to_string(visit.migrations()),
                             upgrades_text(view, visit), (visit.canary ? "canary; " : "") + visit.reason}});
    }
  }
  return table;
}

Table outages_table(const ScheduleView& view) {
  Table table{.columns = {{"VM", Align::kLeft}, {"How", Align::kLeft}, {"When"}, {"Down for about"}}};
  for (const Visit& visit : view.schedule.visits) {
    for (const VmOutage& outage : visit.outages) {
      const std::string& host = host_name(view, visit.host);
      table.rows.push_back(
          {{view.snapshot.vms[outage.vm].spec.label(),
            outage.target ? fmt::format("cold-migrate from {} to {}", host, host_name(view, outage.target))
                          : "stop-and-start on " + host,
            day_text(view, visit.start) + ' ' + clock_text(view, visit.start),
            span_text(outage.downtime_ms)}});
    }
  }
  return table;
}

Table durations_table(const ScheduleView& view) {
  struct Kind {
    std::size_t hosts = 0;
    Millis least_ms = kNever;
    Millis most_ms = 0;
    std::string caveat;
  };
  std::map<std::string, Kind> kinds;
  for (const Upgrade& upgrade : view.campaign.upgrades) {
    Kind& kind = kinds[upgrade_text(upgrade)];
    ++kind.hosts;
    kind.least_ms = std::min(kind.least_ms, upgrade.duration.bound_ms);
    kind.most_ms = std::max(kind.most_ms, upgrade.duration.bound_ms);
    if (kind.caveat.empty()) kind.caveat = upgrade.duration.caveat;
  }
  Table table{.columns = {{"Upgrade", Align::kLeft},
                          {"Hosts"},
                          {percent_text(view.slo, 0) + " within"},
                          {"Basis", Align::kLeft}}};
  for (const auto& [name, kind] : kinds) {
    const std::string least = span_text(kind.least_ms);
    const std::string most = span_text(kind.most_ms);
    table.rows.push_back(
        {{name, number_text(kind.hosts, 0), least == most ? most : fmt::format("{} to {}", least, most),
          kind.caveat.empty() ? "its history" : "cautious: " + kind.caveat}});
  }
  return table;
}

}  // namespace schedule_wording

std::string schedule_text(const ScheduleView& view) {
  namespace wording = schedule_wording;
  const std::size_t limit = view.list_all ? std::numeric_limits<std::size_t>::max() : 30;
  const Table blockers = wording::blockers_table(view);
  const auto blocker_text = [&blockers](std::size_t index) {
    const std::vector<std::string>& cells = blockers.rows[index].cells;
    return paragraph(cells[1], "  - ") + paragraph("Remedy: " + cells[2], "    ");
  };
  return paragraph(wording::summary(view)) +
         list_section("Blockers", blockers.rows.size(), limit, blocker_text) +
         capped_table_section("Windows", wording::windows_table(view), limit) +
         table_section("Visits", wording::visits_table(view, limit)) +
         omission_text(view.schedule.visits.size(), limit) +
         capped_table_section("VMs that will be down", wording::outages_table(view), limit) +
         capped_table_section("Durations", wording::durations_table(view), limit) +
         bullet_section("Notes", wording::notes(view), limit);
}

}  // namespace berth
