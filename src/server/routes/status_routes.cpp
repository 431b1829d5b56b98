#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "app/serve/alert_book.h"
#include "app/serve/supervisor.h"
#include "formats/json/object.h"
#include "server/openapi.h"
#include "server/routes/parameters.h"
#include "server/routes/reply.h"
#include "server/routes/routes.h"
#include "store/audit_trail.h"
#include "store/pause.h"
#include "store/proposals.h"
#include "store/storage_error.h"

namespace berth::serve {
namespace {

constexpr std::size_t kLongestReason = 500;

Response plain(int status, const std::string& text) {
  return {.status = status, .body = text + '\n', .content_type = "text/plain; charset=utf-8"};
}

// Anyone may ask, so it names nothing. One dead cluster must not take the whole service out of a balancer.
Response readiness(const Supervisor& supervisor, const Request& /*request*/) {
  try {
    supervisor.records().use(current_pause);
  } catch (const StorageError&) {
    return plain(503, "the records cannot be read");
  }
  for (const auto& board : supervisor.clusters()) {
    if (const ClusterBoard::Status status = board->status(); status.looks + status.failed_looks == 0)
      return plain(503, "a cluster has not been looked at yet");
  }
  return plain(200, "ready");
}

Json pause_json(const std::optional<ServicePause>& pause) {
  return pause ? Json{{"by", pause->by}, {"since", time_json(pause->since)}, {"reason", pause->reason}}
               : Json();
}

Json cluster_json(const ClusterBoard& board, const std::optional<std::vector<PlanProposal>>& open) {
  const ClusterBoard::Status status = board.status();
  const std::shared_ptr<const ClusterView> view = board.view();
  Json autonomy;
  for (const Capability each :
       {Capability::kMoves, Capability::kPower, Capability::kUpgrades, Capability::kLearning})
    autonomy[std::string(kCapabilityNames.at(static_cast<std::size_t>(each)))] =
        autonomy_name(board.settings(), each);
  const auto is_pending = [&board](const PlanProposal& each) {
    return each.cluster == board.name() && each.state == PlanProposal::State::kPending;
  };
  return {
      {"name", board.name()},
      {"platform", board.platform()},
      {"owned", status.owned},
      {"observed", view ? time_json(view->time()) : Json()},
      {"every_s", to_seconds(board.settings().every_ms)},
      {"problem", text_or_null(status.problem)},
      {"autonomy", autonomy},
      {"hosts", view ? Json(view->figures.size()) : Json()},
      {"hosts_on", view ? Json(std::ranges::count_if(view->figures, is_up, &HostFigures::state)) : Json()},
      {"vms", view ? Json(view->snapshot.vms.size()) : Json()},
      {"pending_plans", open ? Json(std::ranges::count_if(*open, is_pending)) : Json()}};
}

Response status(const Supervisor& supervisor, const Request& request) {
  std::optional<ServicePause> pause;
  std::optional<std::vector<PlanProposal>> open;
  std::string records_problem;
  try {
    supervisor.records().use([&](Database& records) {
      pause = current_pause(records);
      open = Proposals(records).list({.open_only = true});
    });
    for (const Alert& alert : supervisor.alerts()) {
      if (alert.kind == kRecordsFailed) records_problem = alert.text;
    }
  } catch (const StorageError& error) {
    records_problem = error.what();
  }
  const std::optional<LoopSettings> services = supervisor.service_settings();
  const bool operates = request.caller.clearance == Clearance::kOperator;
  return reply(
      {{"version", BERTH_VERSION},
       {"time", time_json(supervisor.clock().now())},
       {"demo", supervisor.is_demo()},
       {"speed", supervisor.clock().speed},
       {"replica", supervisor.replica()},
       {"caller", {{"name", text_or_null(request.caller.name)}, {"role", operates ? "operator" : "viewer"}}},
       {"paused", pause_json(pause)},
       {"records_problem", text_or_null(records_problem)},
       {"scaling", services ? Json(autonomy_name(*services, Capability::kScaling)) : Json()},
       {"clusters",
        array_json(supervisor.clusters(), [&](const auto& board) { return cluster_json(*board, open); })}});
}

Response set_pause(const Supervisor& supervisor, const Request& request) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"paused", "reason"});
  const JsonDocument document = request.json();
  const JsonObject body(JsonValue(document), kKeys);
  const bool paused = body.at("paused").boolean();
  ServicePause pause{.since = supervisor.clock().now(), .by = request.caller.name};
  if (const auto reason = body.find("reason")) {
    pause.reason = reason->text();
    if (pause.reason.size() > kLongestReason)
      reason->fail(fmt::format("is longer than {} bytes", kLongestReason));
  }
  // A slow query of another request must not turn the emergency stop away.
  const std::optional<ServicePause> stored = supervisor.records().insist([&](Database& records) {
    paused ? pause_service(records, pause) : resume_service(records, pause.by, pause.since);
    return current_pause(records);
  });
  supervisor.wake();
  return reply({{"paused", pause_json(stored)}});
}

Response alerts(const Supervisor& supervisor, const Request& /*request*/) {
  return reply({{"alerts", array_json(supervisor.alerts(), [](const Alert& alert) {
                   return Json{{"cluster", text_or_null(alert.cluster)},
                               {"kind", alert.kind},
                               {"subject", alert.subject},
                               {"severity", alert.severity_name()},
                               {"text", alert.text},
                               {"since", time_json(alert.since)}};
                 })}});
}

Response audit(const Supervisor& supervisor, const Request& request) {
  constexpr auto kLast = std::numeric_limits<std::int64_t>::max();
  const std::int64_t most = page_limit(request);
  const std::int64_t before = request.whole_number("before", 0, kLast).value_or(kLast);
  const auto entries =
      supervisor.records().use([&](Database& records) { return audit_trail(records, most, before); });
  return reply(
      {{"entries", array_json(entries, [](const AuditEntry& entry) {
          return Json{
              {"number", entry.number}, {"time", time_json(entry.time)},          {"who", entry.who},
              {"deed", entry.deed},     {"cluster", text_or_null(entry.cluster)}, {"detail", entry.detail}};
        })}});
}

}  // namespace

std::vector<Route> status_routes(const Supervisor& supervisor) {
  using enum Clearance;
  return {{"GET", "/healthz", kAnyone, {}, [](const Request&) { return plain(200, "ok"); }},
          {.method = "GET",
           .pattern = "/v1/openapi.json",
           .handle = [](const Request&) { return Response{.body = openapi_json()}; }},
          route(supervisor, "GET", "/readyz", kAnyone, readiness),
          route(supervisor, "GET", "/v1/status", kViewer, status),
          route(supervisor, "PUT", "/v1/pause", kOperator, set_pause),
          route(supervisor, "GET", "/v1/alerts", kViewer, alerts),
          route(supervisor, "GET", "/v1/audit", kViewer, audit, {"limit", "before"})};
}

}  // namespace berth::serve
