#pragma once

#include <vector>

#include "app/serve/upgrades/campaign_watch.h"

namespace berth::serve {

// Of a halt, hosts in repair, cancelled visits and a calendar that cannot be drawn up.
std::vector<Alert> campaign_alerts(const CampaignWatch& watch);

// For a service that may not run upgrades: a visit that nobody attends to holds up every plan.
std::vector<Alert> alerts_of_neglect(const ClusterShift& shift, const CampaignStanding& standing);

}  // namespace berth::serve
