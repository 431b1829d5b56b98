#include "store/upgrade_journal.h"

#include <algorithm>

namespace berth {

CampaignProgress read_progress(Database& records, const std::string& cluster) {
  CampaignProgress progress;
  records.run(
      "SELECT host, in_repair, expected_end FROM upgrade_visits WHERE cluster = ? AND (in_repair OR stage != "
      "'ended')",
      {cluster}, [&](const Database::Row& row) {
        if (row.integer(1) != 0) {
          progress.in_repair.insert(row.text(0));
        } else {
          progress.busy_until[row.text(0)] = row.integer(2);
        }
      });
  records.run(
      "SELECT host, type, version, model, state, started, canary, stage, outcome, changed FROM upgrade_steps "
      "JOIN upgrade_visits USING (cluster, visit) WHERE cluster = ? ORDER BY visit",
      {cluster}, [&](const Database::Row& row) {
        const bool done = row.text(4) == "done";
        const bool ended = row.text(7) == "ended";
        if (done) progress.done.emplace(row.text(0), row.text(1), row.text(2));
        if (done && !row.is_null(5)) progress.last_runs[{row.text(0), row.text(1)}] = row.integer(5);
        if (row.integer(6) == 0 || (ended && (!done || row.text(8) != "upgraded"))) return;
        progress.canaries[{row.text(1), row.text(2), row.text(3)}] = ended ? row.integer(9) : kNever;
      });
  return progress;
}

std::vector<RecordedDuration> recorded_durations(Database& records, const std::string& cluster) {
  std::vector<RecordedDuration> durations;
  std::pair<std::int64_t, std::int64_t> last{-1, -1};
  records.run(
      "SELECT visit, step, started, type, duration, name, value FROM upgrade_steps LEFT JOIN "
      "upgrade_features "
      "USING (cluster, visit, step) WHERE cluster = ? AND duration IS NOT NULL ORDER BY started, visit, "
      "step, name",
      {cluster}, [&](const Database::Row& row) {
        const std::pair step{row.integer(0), row.integer(1)};
        if (std::exchange(last, step) != step)
          durations.push_back({.start = row.integer(2), .type = row.text(3), .duration_ms = row.integer(4)});
        if (!row.is_null(5)) durations.back().features.emplace_back(row.text(5), row.text(6));
      });
  return durations;
}

}  // namespace berth
