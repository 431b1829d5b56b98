#include "server/routes/routes.h"

#include <algorithm>
#include <iterator>

#include "app/serve/supervisor.h"

namespace berth::serve {

std::vector<Route> all_routes(const Supervisor& supervisor) {
  std::vector<Route> routes = page_routes();
  for (const auto group : {status_routes, fleet_routes, plan_routes, placement_routes, learning_routes,
                           history_routes, upgrade_routes, scaling_routes})
    std::ranges::move(group(supervisor), std::back_inserter(routes));
  return routes;
}

Route route(const Supervisor& supervisor, std::string method, std::string pattern, Clearance needs,
            std::function<Response(const Supervisor&, const Request&)> handle,
            std::vector<std::string> query_keys) {
  return {std::move(method), std::move(pattern), needs, std::move(query_keys),
          std::bind_front(std::move(handle), std::cref(supervisor))};
}

std::shared_ptr<ClusterBoard> named_cluster(const Supervisor& supervisor, const Request& request) {
  const std::string& name = request.path.at("cluster");
  std::shared_ptr<ClusterBoard> board = supervisor.cluster(name);
  if (!board) throw HttpFailure(404, "there is no cluster " + json_quoted(name) + "; /v1/status lists them");
  return board;
}

std::shared_ptr<const ClusterView> latest_view(const ClusterBoard& board) {
  std::shared_ptr<const ClusterView> view = board.view();
  if (view) return view;
  const std::string problem = board.status().problem;
  throw HttpFailure(503, board.name() + " has not been seen yet" + (problem.empty() ? "" : ": " + problem));
}

}  // namespace berth::serve
