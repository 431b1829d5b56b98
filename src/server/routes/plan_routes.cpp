#include <fmt/core.h>

#include "app/serve/plans/draft_plan.h"
#include "app/serve/plans/plan_duties.h"
#include "app/serve/supervisor.h"
#include "base/blocked.h"
#include "report/runs.h"
#include "server/routes/parameters.h"
#include "server/routes/planning_turn.h"
#include "server/routes/reply.h"
#include "server/routes/routes.h"
#include "store/action_log.h"
#include "store/audit_trail.h"

namespace berth::serve {
namespace {

using Kind = PlanProposal::Kind;
using State = PlanProposal::State;

Json proposal_json(const PlanProposal& proposal) {
  return {{"id", proposal.id},
          {"cluster", text_or_null(proposal.cluster)},
          {"kind", proposal.kind_name()},
          {"subject", text_or_null(proposal.subject)},
          {"state", proposal.state_name()},
          {"summary", proposal.summary},
          {"created", time_json(proposal.created)},
          {"created_by", proposal.created_by},
          {"changed", time_json(proposal.changed)},
          {"decided_by", text_or_null(proposal.decided_by)},
          {"outcome", text_or_null(proposal.outcome)},
          {"history_number", proposal.run > 0 ? Json(proposal.run) : Json()}};
}

Response whole_plan(Database& records, const PlanProposal& proposal, int status = 200) {
  Json json = proposal_json(proposal);
  const std::string document = Proposals(records).document(proposal.id);
  json["detail"] = document.empty() ? Json() : Json::parse(document);
  json["progress"] = Json();
  if (const RunRecord run = read_run(records, proposal.cluster, proposal.run); !run.actions.empty())
    json["progress"] = Json::parse(runs_json({&run, 1}, proposal.cluster))["plans"].front();
  return reply(json, status);
}

PlanProposal named_proposal(Database& records, const Request& request) {
  const std::optional<std::int64_t> id = path_id(request);
  const auto proposal = id ? Proposals(records).find(*id) : std::nullopt;
  if (!proposal) throw HttpFailure(404, "there is no plan " + json_quoted(request.path.at("id")));
  return *proposal;
}

Response list(const Supervisor& supervisor, const Request& request) {
  const ProposalQuery query{.cluster = request.text("cluster"),
                            .open_only = flag(request, "open").value_or(false),
                            .most = page_limit(request)};
  const auto proposals =
      supervisor.records().use([&](Database& records) { return Proposals(records).list(query); });
  return reply({{"plans", array_json(proposals, proposal_json)}});
}

Response show(const Supervisor& supervisor, const Request& request) {
  return supervisor.records().use(
      [&](Database& records) { return whole_plan(records, named_proposal(records, request)); });
}

Response decide(decltype(&Proposals::approve) verdict, const Supervisor& supervisor, const Request& request) {
  Response response = supervisor.records().use([&](Database& records) {
    const std::int64_t id = named_proposal(records, request).id;
    return whole_plan(records,
                      (Proposals(records).*verdict)(id, request.caller.name, supervisor.clock().now()));
  });
  supervisor.wake();
  return response;
}

DraftPlan drain_of(const ClusterBoard& board, const Request& request) {
  const auto view = latest_view(board);
  named_host(*view, request);
  const PlanningTurn turn;
  return draft_drain(inquiry_about(*view, *board.desk(), board.settings()), request.path.at("host"));
}

Response what_if_drained(const Supervisor& supervisor, const Request& request) {
  return {.body = drain_of(*named_cluster(supervisor, request), request).document()};
}

std::shared_ptr<ClusterBoard> movable_cluster(const Supervisor& supervisor, const Request& request) {
  std::shared_ptr<ClusterBoard> board = named_cluster(supervisor, request);
  if (board->settings().of(Capability::kMoves) == Autonomy::kOff)
    throw Blocked(fmt::format("moves are off for {}; see [serve] in its berth.toml", board->name()));
  return board;
}

// A host has one open request at a time, so a repeated click or a retry asks for nothing twice.
void make_way_for(Database& records, const PlanProposal& next) {
  const Proposals proposals(records);
  for (PlanProposal other : proposals.list({.cluster = next.cluster, .open_only = true})) {
    if (!is_moving(other) || other.subject != next.subject) continue;
    if (other.state != State::kPending)
      throw Blocked(fmt::format("plan {} is already {} for {}", other.id, other.state_name(), next.subject));
    proposals.move_to(other, State::kSuperseded, "a later request for the host took its place", next.created);
  }
}

Response submit(const Supervisor& supervisor, PlanProposal proposal, const std::string& document,
                int status) {
  Response response = supervisor.records().use([&](Database& records) {
    records.transaction([&] {
      make_way_for(records, proposal);
      Proposals(records).add(proposal, document);
    });
    return whole_plan(records, proposal, status);
  });
  response.headers.emplace_back("Location", fmt::format("/v1/plans/{}", proposal.id));
  supervisor.wake();
  return response;
}

Response drain(const Supervisor& supervisor, const Request& request) {
  const auto board = movable_cluster(supervisor, request);
  if (const std::string problem = board->status().problem; !problem.empty())
    throw HttpFailure(503, fmt::format("{} cannot be read now: {}", board->name(), problem));
  const DraftPlan draft = drain_of(*board, request);
  if (draft.is_empty()) {
    const SnapshotHost& host = draft.inquiry.snapshot.hosts[draft.inquiry.settings.drain.front()];
    throw Blocked(draft.answer.blockers.empty()
                      ? host.spec.name + " is out of service already, and runs no VM"
                      : draft.answer.summary);
  }
  return submit(supervisor, draft.proposal(Kind::kDrain, request.caller.name, supervisor.clock().now()),
                draft.document(), 201);
}

Response reopen(const Supervisor& supervisor, const Request& request) {
  const auto board = movable_cluster(supervisor, request);
  named_host(*latest_view(*board), request);
  const std::string& host = request.path.at("host");
  return submit(supervisor,
                {.cluster = board->name(),
                 .kind = Kind::kOpen,
                 .subject = host,
                 .state = State::kApproved,
                 .summary = fmt::format("Open {} to VMs.", host),
                 .created = supervisor.clock().now(),
                 .created_by = request.caller.name,
                 .decided_by = request.caller.name},
                "", 202);
}

}  // namespace

std::vector<Route> plan_routes(const Supervisor& supervisor) {
  using enum Clearance;
  return {route(supervisor, "GET", "/v1/plans", kViewer, list, {"cluster", "open", "limit"}),
          route(supervisor, "GET", "/v1/plans/{id}", kViewer, show),
          route(supervisor, "POST", "/v1/plans/{id}/approve", kOperator,
                std::bind_front(decide, &Proposals::approve)),
          route(supervisor, "POST", "/v1/plans/{id}/dismiss", kOperator,
                std::bind_front(decide, &Proposals::dismiss)),
          route(supervisor, "GET", of_cluster("hosts/{host}/drain"), kViewer, what_if_drained),
          route(supervisor, "POST", of_cluster("hosts/{host}/drain"), kOperator, drain),
          route(supervisor, "POST", of_cluster("hosts/{host}/open"), kOperator, reopen)};
}

}  // namespace berth::serve
