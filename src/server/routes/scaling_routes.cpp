#include <map>

#include "app/serve/scaling/notice_names.h"
#include "app/serve/supervisor.h"
#include "server/routes/reply.h"
#include "server/routes/routes.h"
#include "store/notices.h"
#include "store/proposals.h"

namespace berth::serve {
namespace {

constexpr std::int64_t kMostOpenPlans = 100'000;

Json stored_array(const Supervisor& supervisor, const std::string& name) {
  const std::optional<Notice> notice = supervisor.records().use(
      [&name](Database& records) { return read_notice(records, kServicesScope, name); });
  return notice ? Json::parse(notice->text) : Json::array();
}

Json all_services(const Supervisor& supervisor) {
  const std::optional<LoopSettings> settings = supervisor.service_settings();
  if (!settings || settings->of(Capability::kScaling) == Autonomy::kOff) return Json::array();
  std::map<std::string, Json> plans;
  supervisor.records().use([&plans](Database& records) {
    for (const PlanProposal& plan :
         Proposals(records).list({.cluster = kServicesScope, .open_only = true, .most = kMostOpenPlans}))
      plans.emplace(plan.subject, plan.id);
  });
  Json services = stored_array(supervisor, kServicesNotice);
  for (Json& service : services) service["plan"] = plans[service.at("name").get<std::string>()];
  return services;
}

Response list_services(const Supervisor& supervisor, const Request& /*request*/) {
  const std::optional<LoopSettings> settings = supervisor.service_settings();
  Json json = object_with_room(2);
  json["autonomy"] = settings ? Json(autonomy_name(*settings, Capability::kScaling)) : Json();
  json["services"] = all_services(supervisor);
  return reply(json);
}

Response show_service(const Supervisor& supervisor, const Request& request) {
  const std::string& name = request.path.at("service");
  for (Json& service : all_services(supervisor)) {
    if (service.at("name") != name) continue;
    service["history"] = array_json(stored_array(supervisor, history_notice(name)), [](const Json& point) {
      return Json{{"time", time_json(point.at(0).get<Millis>() * kSecond)},
                  {"load", point.at(1)},
                  {"forecast", point.at(2)},
                  {"replicas", point.at(3)},
                  {"wanted", point.at(4)}};
    });
    return reply(service);
  }
  throw HttpFailure(404, "there is no service " + json_quoted(name) + "; /v1/services lists them");
}

}  // namespace

std::vector<Route> scaling_routes(const Supervisor& supervisor) {
  return {route(supervisor, "GET", "/v1/services", Clearance::kViewer, list_services),
          route(supervisor, "GET", "/v1/services/{service}", Clearance::kViewer, show_service)};
}

}  // namespace berth::serve
