#include "app/serve/upgrades/standing.h"

#include <algorithm>

#include "app/serve/upgrades/campaign_board.h"
#include "store/upgrade_journal.h"

namespace berth::serve {

bool is_for_upgrade(const std::string& digest) { return digest.starts_with("upgrade "); }

CampaignStanding read_standing(Database& records, const std::string& cluster, Millis soak_ms) {
  const CampaignRecord record = read_campaign(records, cluster);
  CampaignStanding standing{.progress = progress_of(record.visits), .halt = halt_of(record.state)};
  for (const VisitRecord& visit : record.visits) {
    if (visit.stage != VisitRecord::Stage::kEnded) standing.run_by = visit.run_by;
    if (visit.stage == VisitRecord::Stage::kSoaking)
      standing.soak_end = std::min(standing.soak_end, visit.ended.value_or(0) + soak_ms);
    if (visit.is_busy()) {
      standing.is_under_way = true;
      standing.window_end = std::min(standing.window_end, visit.window_end);
    }
    standing.cancelled.erase(visit.host);
    if (visit.outcome == VisitRecord::Outcome::kCancelled) standing.cancelled[visit.host] = visit.detail;
    if (visit.in_repair) standing.in_repair[visit.host] = visit.detail;
  }
  for (const RunRecord& run : past_runs(records, cluster, {.most = 1})) {
    if (is_for_upgrade(run.digest) && !std::ranges::all_of(run.actions, is_final, &ActionRecord::state))
      standing.is_under_way = true;
  }
  return standing;
}

}  // namespace berth::serve
