// Every route of the service. The files in server/api/ describe them.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/route.h"

namespace berth::serve {

class ClusterBoard;
struct ClusterView;
class Supervisor;

// The supervisor must outlive them.
std::vector<Route> all_routes(const Supervisor& supervisor);

std::vector<Route> status_routes(const Supervisor& supervisor);
std::vector<Route> fleet_routes(const Supervisor& supervisor);
std::vector<Route> plan_routes(const Supervisor& supervisor);
std::vector<Route> placement_routes(const Supervisor& supervisor);
std::vector<Route> learning_routes(const Supervisor& supervisor);
std::vector<Route> history_routes(const Supervisor& supervisor);
std::vector<Route> upgrade_routes(const Supervisor& supervisor);
std::vector<Route> scaling_routes(const Supervisor& supervisor);
std::vector<Route> page_routes();
// Not among `all_routes`, since it also shows the listener that serves them.
Route metrics_route(const Supervisor& supervisor, std::function<std::string()> listener_metrics);

Route route(const Supervisor& supervisor, std::string method, std::string pattern, Clearance needs,
            std::function<Response(const Supervisor&, const Request&)> handle,
            std::vector<std::string> query_keys = {});
inline std::string of_cluster(const std::string& rest) { return "/v1/clusters/{cluster}/" + rest; }

// The one that {cluster} names. Otherwise a 404.
std::shared_ptr<ClusterBoard> named_cluster(const Supervisor& supervisor, const Request& request);
// A 503 until a look has succeeded.
std::shared_ptr<const ClusterView> latest_view(const ClusterBoard& board);

}  // namespace berth::serve
