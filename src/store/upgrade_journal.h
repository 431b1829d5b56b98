// What upgrade campaigns have done to a cluster's hosts.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "decide/upgrade/progress.h"
#include "store/database.h"

namespace berth {

CampaignProgress read_progress(Database& records, const std::string& cluster);

struct RecordedDuration {
  Millis start = 0;
  std::string type;
  Millis duration_ms = 0;
  std::vector<std::pair<std::string, std::string>> features;  // In order of name.
};

// Of the commands that ended well, however late, oldest first.
std::vector<RecordedDuration> recorded_durations(Database& records, const std::string& cluster);

}  // namespace berth
