// The campaign's schedule, as a rollout asks for it: by names, and only what could begin now.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "app/upgrade/campaign_planner.h"
#include "app/upgrade/permit.h"
#include "config/rollout_config.h"

namespace berth {

// It reads the pending upgrades and learns their durations when it is first asked.
class PlannedAgenda : public AgendaSource {
 public:
  // `live` may be null. It and `rollout` must outlast this.
  PlannedAgenda(UpgradeConfig config, const RolloutConfig& rollout, LiveCluster* live,
                std::function<void(const std::string&)> warn);

  // Throws an InputError for an upgrade that has no command, and whatever the planner and the gates throw.
  ScheduledCampaign schedule(const Snapshot& snapshot, const CampaignProgress& progress, Millis now,
                             std::size_t windows);
  // The same for a schedule that is only looked at, and so needs no commands.
  ScheduledCampaign foresee(const Snapshot& snapshot, const CampaignProgress& progress, Millis now,
                            std::size_t windows);
  // From now on `plan` offers nothing else.
  void keep_to(UpgradePermit permit) { permit_ = std::move(permit); }
  // The next question reads and learns again.
  void forget() { planner_.reset(); }
  const std::string& own_host() const { return config_.own_host; }

  Agenda plan(const Snapshot& snapshot, const CampaignProgress& progress,
              const std::set<std::string>& set_aside, Millis now, Reach reach) override;
  HostDuties duties(const Snapshot& snapshot) const override;
  void runs_on(const std::string& host) override;

 private:
  void learn(const Snapshot& snapshot, Millis now);
  void find_berth(const Snapshot& snapshot);
  std::set<std::string> forbidden_hosts(const Snapshot& snapshot, const ScheduledCampaign& scheduled) const;
  std::size_t permitted_steps(const Snapshot& snapshot, const Campaign& campaign, const Visit& visit) const;
  NextVisit next_visit(const Snapshot& snapshot, const ScheduledCampaign& scheduled,
                       const Visit& visit) const;

  UpgradeConfig config_;
  const RolloutConfig& rollout_;
  LiveCluster* live_;
  std::function<void(const std::string&)> warn_;
  std::unique_ptr<CampaignPlanner> planner_;
  std::optional<UpgradePermit> permit_;
};

}  // namespace berth
