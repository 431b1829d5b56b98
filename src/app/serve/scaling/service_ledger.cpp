#include "app/serve/scaling/service_ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "app/scale/round_json.h"
#include "app/serve/duty.h"
#include "app/serve/scaling/notice_names.h"
#include "config/scale_config.h"
#include "formats/values.h"
#include "store/notices.h"

namespace berth::serve {
namespace {

constexpr Millis kPostEvery = kMinute;
constexpr Millis kPointEvery = 5 * kMinute;
constexpr std::size_t kMostPoints = kDay / kPointEvery;

JsonDocument stored_array(Database& records, const std::string& name) {
  const std::optional<Notice> notice = read_notice(records, kServicesScope, name);
  return parse_json(notice ? notice->text : "[]", "the notice " + name, "a list");
}

std::string point_json(const std::vector<std::optional<double>>& figures) {
  std::vector<std::string> cells;
  for (const std::optional<double>& figure : figures)
    cells.push_back(figure && std::isfinite(*figure) ? fmt::format("{:.10g}", *figure) : "null");
  return fmt::format("[{}]", fmt::join(cells, ","));
}

std::string service_json(const ServiceNews& news) {
  const auto& [service, report] = news;
  return fmt::format(
      R"({{"name": {}, "workload": {}, "mode": "{}", "policy": {}, "capacity": {}, "time": "{}", {}}})",
      json_quoted(service->name), service->workload ? json_quoted(service->workload->text()) : "null",
      service_mode_name(service->mode), json_quoted(service->policy),
      number_json(service->settings.metrics.front().capacity), iso_second_text(report.time),
      round_members(report));
}

// All but what changes in every round.
std::string gist_of_round(ServiceReport report) {
  report.load.reset();
  if (report.decision)
    report.decision = {.replicas = report.decision->replicas, .mode = report.decision->mode};
  for (std::string& problem : report.problems) problem = gist_of(problem);
  return round_members(report);
}

}  // namespace

ServiceLedger::ServiceLedger(Database& records, const std::vector<ScaledService>& services,
                             Millis real_pause_ms)
    : real_pause_ms_(real_pause_ms) {
  for (const ScaledService& service : services) {
    Page& page = pages_[service.name];
    const JsonDocument history = stored_array(records, history_notice(service.name));
    for (const JsonValue& point : JsonValue(history).items()) {
      std::vector<std::optional<double>> figures;
      for (const JsonValue& cell : point.items()) {
        constexpr double kAny = std::numeric_limits<double>::max();
        figures.push_back(cell.kind() == JsonKind::kNull ? std::nullopt
                                                         : std::optional(cell.number(-kAny, kAny)));
      }
      page.history.push_back(point_json(figures));
      page.last_point = point.items().at(0).time();
    }
  }
  const JsonDocument before = stored_array(records, kServicesNotice);
  for (const JsonValue& service : JsonValue(before).items()) {
    const std::optional<JsonValue> name = service.find("name");
    if (name && !pages_.contains(name->label()))
      remove_notice(records, kServicesScope, history_notice(name->label()));
  }
}

void ServiceLedger::add(const ServiceNews& news) {
  const ServiceReport& report = news.report;
  Page& page = pages_.at(news.service->name);
  page.latest = news;
  std::string gist = gist_of_round(report);
  due_at_ = std::min(due_at_, gist == page.gist ? posted_at_ + kPostEvery : -kNever);
  page.gist = std::move(gist);
  const std::string problem = report.problems.empty() ? "" : report.problems.front();
  if (gist_of(problem) != gist_of(page.problem)) page.problem = problem;

  if (report.time / kPointEvery <= page.last_point / kPointEvery) return;
  page.last_point = report.time;
  const std::optional<ScaleDecision>& decision = report.decision;
  page.history.push_back(
      point_json({report.time / kSecond, report.load, decision ? decision->forecast : std::nullopt,
                  report.replicas, decision ? std::optional<double>(decision->replicas) : std::nullopt}));
  while (page.history.size() > kMostPoints) page.history.pop_front();
  page.history_changed = true;
}

void ServiceLedger::post(Database& records, Millis now) {
  // Either clock may have been set back.
  if (due_at_ == kNever || (posted_at_ <= now && now < due_at_)) return;
  if (std::abs(wall_clock() - really_posted_at_) < real_pause_ms_) return;
  really_posted_at_ = wall_clock();
  std::vector<std::string> services;
  records.transaction([&] {
    for (const auto& [name, page] : pages_) {
      if (page.latest.service != nullptr) services.push_back(service_json(page.latest));
      if (page.history_changed)
        post_notice(records, kServicesScope, history_notice(name),
                    {fmt::format("[{}]", fmt::join(page.history, ",")), now});
    }
    post_notice(records, kServicesScope, kServicesNotice,
                {fmt::format("[{}]", fmt::join(services, ",")), now});
  });
  for (auto& [name, page] : pages_) page.history_changed = false;
  posted_at_ = now;
  due_at_ = kNever;
}

std::vector<Alert> ServiceLedger::alerts() const {
  std::vector<Alert> alerts;
  for (const auto& [name, page] : pages_) {
    if (!page.problem.empty())
      alerts.push_back({.kind = "service_problem", .subject = name, .text = name + ": " + page.problem});
  }
  return alerts;
}

}  // namespace berth::serve
