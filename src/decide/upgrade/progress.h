// What earlier runs of a campaign have established, by names, which outlast any one snapshot.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "decide/upgrade/campaign.h"

namespace berth {

struct CampaignProgress {
  std::set<std::tuple<std::string, std::string, std::string>> done;  // Host, type and version.
  std::map<std::pair<std::string, std::string>, Millis> last_runs;   // By host and type.
  std::set<std::string> in_repair;
  std::map<std::string, Millis> busy_until;  // Hosts whose visits are under way.
  std::map<Release, Millis> canaries;        // As in a Campaign.
};

}  // namespace berth
