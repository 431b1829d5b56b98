// What the journal says of a campaign, as far as the duty goes by it.
#pragma once

#include <map>
#include <string>

#include "decide/upgrade/progress.h"
#include "store/database.h"

namespace berth::serve {

struct CampaignStanding {
  CampaignProgress progress;
  std::string halt;
  bool is_under_way = false;                     // A visit, or a plan of one.
  std::string run_by;                            // Of the latest visit that is not over.
  Millis window_end = kNever;                    // The first of the visits under way.
  Millis soak_end = kNever;                      // The first.
  std::map<std::string, std::string> cancelled;  // Why, for each host whose latest visit was.
  std::map<std::string, std::string> in_repair;  // Why, by host.
};

CampaignStanding read_standing(Database& records, const std::string& cluster, Millis soak_ms);

// Whether a visit made the plan.
bool is_for_upgrade(const std::string& digest);

}  // namespace berth::serve
