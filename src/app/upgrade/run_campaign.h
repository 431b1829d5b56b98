// Drives a rollout on the configured cluster by the real clock. It holds the lease while it works, and
// lets it go while it waits.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "app/upgrade/planned_agenda.h"
#include "control/upgrade/rollout.h"
#include "store/lease.h"

namespace berth {

// Adds what the scheduling side sets, and what this machine knows of itself.
void complete_settings(RolloutConfig& rollout, const UpgradeSettings& upgrade, const PlanSettings& moves);

class CampaignRunner {
 public:
  // `options` need no clock, limits or operator. `own_host` overrides where berth.toml says that Berth runs.
  CampaignRunner(const Config& config, RolloutOptions options, const std::optional<std::string>& own_host);
  CampaignRunner(const CampaignRunner&) = delete;
  CampaignRunner& operator=(const CampaignRunner&) = delete;

  LiveCluster& live() { return live_; }
  PlannedAgenda& agenda() { return agenda_; }
  const std::string& zone() const { return zone_; }

  // Until the campaign ends, or without `across_windows` until the open window has no more for it.
  // Throws Blocked if another process is acting on the cluster, or Berth has handed over.
  RolloutEnd run(bool across_windows, const std::function<void(const RolloutEnd&)>& on_rest);
  // Throws Blocked for a host that is not in repair, or cannot come out of it yet.
  RolloutEnd clear_repair(const std::string& host, bool despite_gates);
  // For a run that nobody was asked about, since nothing was due.
  void begin_no_visit() { options_.may_begin = false; }
  // Lets hosts go back to the listed versions, also where an earlier run left a later one in place.
  void allow_downgrades() { rollout_.settings.may_downgrade = true; }
  // As a run would find it. Nothing is written.
  CampaignRecord campaign() const;

 private:
  CampaignRunner(const Config& config, const UpgradeConfig& upgrade, RolloutOptions options, bool moved);

  RolloutEnd work(Lease& lease, const std::string& host_to_clear);
  void refuse_if_handed_over(const CampaignState& state);
  RolloutEnd hand_over(Lease& lease, const std::string& host);

  LiveCluster live_;
  RolloutConfig rollout_;
  RolloutOptions options_;
  std::string zone_;
  std::string state_file_;
  PlannedAgenda agenda_;
};

// Lifts a halt, and begins the count of failures again. Returns the state as it was.
CampaignState resume_campaign(LiveCluster& live);

}  // namespace berth
