// Joins the pending upgrades, the predictions and the campaign's progress into a schedule.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/live_cluster.h"
#include "config/upgrade_config.h"
#include "decide/upgrade/progress.h"
#include "decide/upgrade/schedule.h"
#include "formats/plan_reader.h"

namespace berth {

struct ScheduledCampaign {
  Campaign campaign;
  UpgradeSettings settings;
  UpgradeSchedule schedule;
  std::size_t done = 0;  // Listed upgrades that earlier runs have finished, and the campaign leaves out.
};

class CampaignPlanner {
 public:
  // Reads the pending upgrades and learns their durations, from the history file and from the cluster's
  // records. With a cluster it also learns lifetimes and load, where they are known. `live` may be null.
  CampaignPlanner(UpgradeConfig config, LiveCluster* live, const Snapshot& snapshot, Millis now,
                  std::vector<std::string>& warnings);
  ~CampaignPlanner();
  CampaignPlanner(const CampaignPlanner&) = delete;
  CampaignPlanner& operator=(const CampaignPlanner&) = delete;

  // Looks as many windows ahead as given, counting one that is open. Throws an InputError for a cycle of
  // prerequisites, and for an upgrade that is longer than any window.
  ScheduledCampaign plan(const Snapshot& snapshot, const CampaignProgress& progress, Millis now,
                         std::size_t windows) const;

  // The columns beside start, type and duration that the history should keep for an upgrade.
  std::vector<std::pair<std::string, std::string>> features(const Snapshot& snapshot,
                                                            const Upgrade& upgrade) const;

 private:
  struct Knowledge;
  std::unique_ptr<const Knowledge> known_;
};

// The visit's closing and live migrations, as a plan for the executor.
NamedPlan drain_plan(const Snapshot& snapshot, const ScheduledCampaign& scheduled, const Visit& visit);

}  // namespace berth
