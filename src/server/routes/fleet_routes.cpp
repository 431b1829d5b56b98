#include <algorithm>
#include <array>

#include "app/serve/supervisor.h"
#include "app/snapshot_lookup.h"
#include "decide/explain/questions.h"
#include "fleet/fit.h"
#include "formats/snapshot/snapshot_writer.h"
#include "report/answers/answers.h"
#include "report/answers/figures_json.h"
#include "report/runs.h"
#include "server/routes/parameters.h"
#include "server/routes/planning_turn.h"
#include "server/routes/reply.h"
#include "server/routes/routes.h"
#include "server/routes/search.h"
#include "store/upgrade_journal.h"

namespace berth::serve {
namespace {

constexpr std::int64_t kMostBareHosts = 100'000;
constexpr std::size_t kAlternatives = 5;

Json guest_json(const SnapshotVm& vm, const Search& search) {
  constexpr std::array kStates{"running", "paused", "stopped", "template"};
  const VmSpec& spec = vm.spec;
  return {{"id", spec.name},
          {"name", spec.display_name.empty() ? spec.name : spec.display_name},
          {"state", kStates.at(static_cast<std::size_t>(spec.state))},
          {"cpus", to_cpus(spec.size.cpus)},
          {"memory_gib", to_gib(spec.size.memory)},
          {"cpus_used", vm.cpu_used ? Json(to_cpus(*vm.cpu_used)) : Json()},
          {"tenant", text_or_null(vm.tenant)},
          {"moving", vm.moving},
          {"movable", may_migrate(spec)},
          {"matches", search.finds(vm)}};
}

Json host_json(const ClusterView& view, HostId id) {
  const SnapshotHost& host = view.snapshot.hosts[id];
  Json json = figures_json(view.figures[id]);
  json["id"] = host.spec.name;
  json["rack"] = text_or_null(host.spec.rack);
  json["cpus"] = to_cpus(host.spec.size.cpus);
  json["memory_gib"] = to_gib(host.spec.size.memory);
  json["degraded"] = text_or_null(host.degraded);
  return json;
}

Json hosts_with_guests(const ClusterView& view, std::span<const HostId> hosts, const Search& search) {
  std::map<HostId, Json> guests;
  for (const HostId host : hosts) guests[host] = Json::array();
  for (const SnapshotVm& vm : view.snapshot.vms) {
    if (const auto found = guests.find(vm.host); found != guests.end())
      found->second.push_back(guest_json(vm, search));
  }
  return array_json(hosts, [&](HostId host) {
    Json json = host_json(view, host);
    json["guests"] = std::move(guests[host]);
    return json;
  });
}

std::vector<HostId> matching_hosts(const Snapshot& snapshot, const Search& search) {
  IdVector<HostId, bool> has_match(snapshot.hosts.size());
  for (const SnapshotVm& vm : snapshot.vms) {
    if (vm.host && search.finds(vm)) has_match[vm.host] = true;
  }
  std::vector<HostId> hosts;
  for (const HostId host : snapshot.hosts.ids()) {
    if (search.is_empty() || has_match[host] || search.finds(snapshot.hosts[host].spec))
      hosts.push_back(host);
  }
  return hosts;
}

Response fleet(const Supervisor& supervisor, const Request& request) {
  const auto view = latest_view(*named_cluster(supervisor, request));
  const bool with_guests = flag(request, "vms").value_or(true);
  const std::size_t most = with_guests ? page_limit(request) : page_limit(request, kMostBareHosts);

  const Search search(request.text("q").value_or(""));
  const std::vector<HostId> matching = matching_hosts(view->snapshot, search);
  const std::span<const HostId> page = page_of<HostId>(matching, request, most);

  Json json{{"cluster", view->snapshot.cluster},
            {"observed", time_json(view->time())},
            {"hot_cpu", view->settings.hot_cpu},
            {"warnings", view->warnings},
            {"matching", matching.size()}};
  json["hosts"] = with_guests ? hosts_with_guests(*view, page, search)
                              : array_json(page, [&](HostId host) { return host_json(*view, host); });
  return reply(json);
}

Response host(const Supervisor& supervisor, const Request& request) {
  const auto view = latest_view(*named_cluster(supervisor, request));
  const HostId id = named_host(*view, request);
  return reply(hosts_with_guests(*view, {&id, 1}, Search("")).front());
}

Response explain(const Supervisor& supervisor, const Request& request) {
  const auto view = latest_view(*named_cluster(supervisor, request));
  const VmId vm = or_not_found([&] { return find_vm(view->snapshot, request.path.at("vm")); });
  const PlanningTurn turn;
  return {.body = explanation_json({.snapshot = view->snapshot, .settings = view->settings},
                                   explain_vm(view->snapshot, vm, view->settings, kAlternatives))};
}

Response snapshot(const Supervisor& supervisor, const Request& request) {
  return {.body = snapshot_json(latest_view(*named_cluster(supervisor, request))->snapshot)};
}

Response history(const Supervisor& supervisor, const Request& request) {
  const std::string cluster = named_cluster(supervisor, request)->name();
  const HistoryQuery query{.subject = request.text("subject").value_or(""), .most = page_limit(request)};
  return {.body = supervisor.records().use([&](Database& records) {
    return history_json(past_runs(records, cluster, query), past_lone_actions(records, cluster, query),
                        cluster, past_visits(records, cluster, query));
  })};
}

}  // namespace

std::vector<Route> fleet_routes(const Supervisor& supervisor) {
  using enum Clearance;
  return {route(supervisor, "GET", of_cluster("fleet"), kViewer, fleet, {"q", "offset", "limit", "vms"}),
          route(supervisor, "GET", of_cluster("hosts/{host}"), kViewer, host),
          route(supervisor, "GET", of_cluster("vms/{vm}"), kViewer, explain),
          route(supervisor, "GET", of_cluster("snapshot"), kViewer, snapshot),
          route(supervisor, "GET", of_cluster("history"), kViewer, history, {"limit", "subject"})};
}

}  // namespace berth::serve
