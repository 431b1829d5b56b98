// Every route of the service. Each group is described by the file of its name in server/api/.
#pragma once

#include <memory>
#include <vector>

#include "server/route.h"

namespace berth::serve {

class ClusterBoard;
struct ClusterView;
class Supervisor;

// The supervisor must outlive them.
std::vector<Route> all_routes(Supervisor& supervisor);

std::vector<Route> status_routes(Supervisor& supervisor);
std::vector<Route> fleet_routes(Supervisor& supervisor);
std::vector<Route> plan_routes(Supervisor& supervisor);
std::vector<Route> placement_routes(Supervisor& supervisor);
std::vector<Route> learning_routes(Supervisor& supervisor);
std::vector<Route> upgrade_routes(Supervisor& supervisor);
std::vector<Route> scaling_routes(Supervisor& supervisor);
std::vector<Route> page_routes();
// Not among `all_routes`, since it also shows the listener that serves them.
Route metrics_route(Supervisor& supervisor, std::function<std::string()> listener_metrics);

// The one that {cluster} names. Otherwise a 404.
std::shared_ptr<ClusterBoard> named_cluster(const Supervisor& supervisor, const Request& request);
// A 503 until a look has succeeded.
std::shared_ptr<const ClusterView> latest_view(const ClusterBoard& board);

}  // namespace berth::serve
