#pragma once

#include <string>
#include <vector>

#include "app/serve/cluster_view.h"
#include "store/alerts.h"

namespace berth {
class Fleet;
}

namespace berth::serve {

// What one look shows to be wrong. `fleet` is made from the view's snapshot.
std::vector<Alert> fleet_alerts(const ClusterView& view, const Fleet& fleet);

Alert unreachable_alert(const std::string& cause);

}  // namespace berth::serve
