#include <algorithm>

#include "app/serve/supervisor.h"
#include "app/serve/upgrades/campaign_board.h"
#include "report/upgrade/visits.h"
#include "server/routes/reply.h"
#include "server/routes/routes.h"
#include "store/notices.h"
#include "store/proposals.h"
#include "store/upgrade_journal.h"

namespace berth::serve {
namespace {

constexpr std::int64_t kLatestVisits = 50;

Json open_plan(Database& records, const std::string& cluster) {
  const std::vector<PlanProposal> open = Proposals(records).list({.cluster = cluster, .open_only = true});
  const auto found = std::ranges::find(open, PlanProposal::Kind::kUpgrade, &PlanProposal::kind);
  return found == open.end() ? Json() : Json(found->id);
}

Json campaign_reply(Database& records, const ClusterBoard& board, Millis now) {
  const Autonomy autonomy = board.settings().of(Capability::kUpgrades);
  // Notices are renewed at least hourly, so an old one is of upgrades that are no longer configured.
  const auto current = [&](const char* name) {
    const std::optional<Notice> notice = read_notice(records, board.name(), name);
    return notice && autonomy != Autonomy::kOff && now - notice->posted < kDay ? notice->text : "";
  };
  const std::string calendar = current(kCalendarNotice);
  CampaignRecord campaign = read_campaign(records, board.name());
  Json json{{"cluster", board.name()},
            {"autonomy", autonomy_name(board.settings(), Capability::kUpgrades)},
            {"problem", text_or_null(current(kCalendarProblemNotice))},
            {"plan", open_plan(records, board.name())},
            {"halted", text_or_null(halt_of(campaign.state))},
            {"failures", campaign.state.failures},
            {"in_repair", progress_of(campaign.visits).in_repair},
            {"done", visits_tally(campaign.visits)}};
  std::erase_if(campaign.visits, [count = std::ssize(campaign.visits)](const VisitRecord& visit) {
    return visit.number <= count - kLatestVisits && visit.stage == VisitRecord::Stage::kEnded &&
           !visit.in_repair;
  });
  json["visits"] = Json::parse(visits_json(campaign.visits));
  json["calendar"] = calendar.empty() ? Json() : Json::parse(calendar);
  return json;
}

Response show(const Supervisor& supervisor, const Request& request) {
  const std::shared_ptr<ClusterBoard> board = named_cluster(supervisor, request);
  return reply(supervisor.records().use(
      [&](Database& records) { return campaign_reply(records, *board, supervisor.clock().now()); }));
}

Response resume(const Supervisor& supervisor, const Request& request) {
  const std::shared_ptr<ClusterBoard> board = named_cluster(supervisor, request);
  supervisor.records().use([&](Database& records) {
    lift_halt(records, board->name(), request.caller.name, supervisor.clock().now());
  });
  supervisor.wake();
  return show(supervisor, request);
}

}  // namespace

std::vector<Route> upgrade_routes(const Supervisor& supervisor) {
  return {route(supervisor, "GET", of_cluster("upgrades"), Clearance::kViewer, show),
          route(supervisor, "POST", of_cluster("upgrades/resume"), Clearance::kOperator, resume)};
}

}  // namespace berth::serve
