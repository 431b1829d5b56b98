// The schedule as a page with a Gantt chart, styled by web/styles/gantt.css. It needs no script.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "report/html.h"
#include "report/upgrade/schedule_report.h"

namespace berth {
namespace {

namespace wording = schedule_wording;

// A page stays quick with this many of anything.
constexpr std::size_t kMostShown = 2000;
// A window with more visits shares rows between them.
constexpr std::size_t kMostNamedRows = 40;
constexpr Millis kMostTicks = 12;

Html with_class(const char* tag, const char* css_class, const Html& content) {
  return Html::element(tag, {{"class", css_class}}, content);
}

class WindowChart {
 public:
  WindowChart(const ScheduleView& view, std::span<const Visit> visits)
      : view_(view), visits_(visits), span_(view.campaign.windows[visits.front().window]) {
    span_.begin = std::max(span_.begin, view.campaign.now);
    // The work of a very long window would be a sliver of it.
    const Millis latest = std::ranges::max(visits | std::views::transform(&Visit::latest_end));
    span_.end = std::min(span_.end, std::max(latest + (latest - span_.begin) / 8, span_.begin + 12 * kHour));
  }

  Html html() const {
    Html chart = row("", ticks(), "gantt-row axis");
    if (visits_.size() <= kMostNamedRows) {
      for (const Visit& visit : visits_) chart += row(host_of(visit), bars(visit, true), "gantt-row");
      return with_class("div", "gantt", chart);
    }
    std::vector<std::pair<Millis, Html>> lanes;
    for (const Visit& visit : visits_) {
      auto lane = std::ranges::find_if(lanes, [&](const auto& other) { return other.first <= visit.start; });
      if (lane == lanes.end()) lane = lanes.emplace(lane);
      lane->first = visit.end();
      lane->second += bars(visit, false);
    }
    for (const auto& [end, content] : lanes) chart += row("", content, "gantt-row dense");
    return with_class("div", "gantt", chart);
  }

 private:
  const std::string& host_of(const Visit& visit) const { return view_.snapshot.hosts[visit.host].spec.name; }
  double percent(Millis length) const { return 100 * ratio(length, span_.length()); }

  static Html row(const std::string& label, const Html& track, const char* css_class) {
    return with_class("div", css_class,
                      Html::labelled("span", label, "name") + with_class("div", "track", track));
  }

  Html ticks() const {
    Millis step = 5 * kMinute;
    for (const Millis longer : {15 * kMinute, 30 * kMinute, kHour, 2 * kHour, 6 * kHour, 12 * kHour}) {
      if (span_.length() / step > kMostTicks) step = longer;
    }
    while (span_.length() / step > kMostTicks) step *= 2;
    Html ticks;
    for (Millis time = span_.begin + (step - view_.clock_at(span_.begin) % step) % step; time <= span_.end;
         time += step) {
      const bool names_day = step >= kDay || view_.clock_at(time) % kDay < step;
      ticks += Html::element(
          "span", {{"class", "tick"}, {"style", fmt::format("left:{:.2f}%", percent(time - span_.begin))}},
          Html::text(wording::clock_text(view_, time, names_day ? span_ : Stretch())));
    }
    return ticks;
  }

  Html bars(const Visit& visit, bool named) const {
    const std::string upgrades = wording::upgrades_text(view_, visit);
    const std::string title =
        fmt::format("{}, {} to {}: {}", host_of(visit), wording::clock_text(view_, visit.start, span_),
                    wording::clock_text(view_, visit.end()), upgrades);
    Html bars;
    Millis time = visit.start;
    const auto add = [&](const char* css_class, Millis length, const std::string& label) {
      const std::string style =
          fmt::format("left:{:.2f}%;width:{:.2f}%", percent(time - span_.begin), percent(length));
      if (length > 0)
        bars += Html::element("span", {{"class", css_class}, {"style", style}}, Html::text(label));
      time += length;
    };
    add("bar drain", visit.drain_ms, "");
    add(visit.canary ? "bar canary" : "bar work", visit.work_ms, named ? upgrades : "");
    add("bar finish", visit.finish_ms, "");
    if (named) add("bar margin", visit.latest_end - visit.end(), "");
    return Html::element("span", {{"title", title}}, bars);
  }

  const ScheduleView& view_;
  std::span<const Visit> visits_;
  Stretch span_;
};

Html legend(const ScheduleView& view) {
  const auto entry = [](const char* css_class, const std::string& text) {
    return with_class("span", "entry", with_class("span", css_class, {}) + Html::text(text));
  };
  return with_class("div", "gantt-legend",
                    entry("key drain", "Drain or wake") + entry("key work", "Upgrade") +
                        entry("key canary", "Canary upgrade") + entry("key finish", "Reboot and checks") +
                        entry("key margin", percent_text(view.slo, 0) + " likely to have ended"));
}

Html gantt(const ScheduleView& view) {
  if (view.schedule.visits.empty()) return {};
  Html content = Html::labelled("p", "Times are those of " + view.zone + '.') + legend(view);
  std::size_t shown = 0;
  std::size_t number = 0;
  for (const std::span<const Visit> visits : wording::by_window(view.schedule)) {
    if (shown >= kMostShown) {
      content += Html::labelled(
          "p",
          fmt::format("Later windows are not drawn; --json has all {} visits.", view.schedule.visits.size()),
          "caveat");
      break;
    }
    shown += visits.size();
    content += Html::labelled(
        "h3", fmt::format("{}. {}", ++number, wording::window_text(view, visits.front().window)));
    content += WindowChart(view, visits).html();
  }
  return section_html("gantt", "Schedule", content);
}

Html table_part(const std::string& id, std::string_view title, Table table, std::size_t rows = 0) {
  if (table.rows.empty()) return {};
  rows = std::max(rows, table.rows.size());
  table.rows.resize(std::min(table.rows.size(), kMostShown));
  Html content = table_html(table);
  if (rows > kMostShown)
    content += Html::labelled("p", fmt::format("The first {} of {}.", kMostShown, rows), "caveat");
  return section_html(id, title, content);
}

}  // namespace

std::string schedule_html(const ScheduleView& view) {
  const std::string name = view.snapshot.cluster.empty() ? "Upgrade schedule" : view.snapshot.cluster;
  Html body =
      opening_html({.kind = "upgrade plan", .title = name, .conclusion = wording::summary(view)}) +
      table_part("blockers", "Blockers", wording::blockers_table(view)) + gantt(view) +
      table_part("outages", "VMs that will be down", wording::outages_table(view)) +
      table_part("durations", "Durations", wording::durations_table(view)) +
      table_part("windows", "Windows", wording::windows_table(view)) +
      table_part("visits", "Visits", wording::visits_table(view, kMostShown), view.schedule.visits.size());
  Html notes;
  for (const std::string& note : wording::notes(view)) notes += Html::labelled("p", note + '.');
  if (!notes.markup().empty()) body += section_html("notes", "Notes", notes);
  return page_text({.title = name + " · Berth", .body = body, .data_json = "{}"});
}

}  // namespace berth
