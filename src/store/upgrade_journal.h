// What upgrade campaigns have done to a cluster's hosts.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "control/upgrade/visit_record.h"
#include "store/action_log.h"

namespace berth {

CampaignRecord read_campaign(Database& records, const std::string& cluster);
CampaignProgress read_progress(Database& records, const std::string& cluster);

// The latest that match, oldest first.
std::vector<VisitRecord> past_visits(Database& records, const std::string& cluster,
                                     const HistoryQuery& query);

struct RecordedDuration {
  Millis start = 0;
  std::string type;
  Millis duration_ms = 0;
  std::vector<std::pair<std::string, std::string>> features;  // In order of name.
};

// Of the commands that ended well, however late, oldest first.
std::vector<RecordedDuration> recorded_durations(Database& records, const std::string& cluster);

// Every write checks the lease in its own transaction.
class UpgradeJournal : public CampaignJournal {
 public:
  explicit UpgradeJournal(Lease& lease) : lease_(lease), log_(lease) {}

  void save(const CampaignState& state, const VisitRecord* visit) override;
  void mark_open(const std::string& host) override;

  RunJournal& actions() override { return log_; }
  std::optional<RunRecord> unfinished_plan() override { return log_.unfinished(); }
  void add_plan(RunRecord& run) override;
  RefusedMoves refused(const Snapshot& snapshot) override;

 private:
  void write_visit(const VisitRecord& visit);

  Lease& lease_;
  ActionLog log_;
};

}  // namespace berth
