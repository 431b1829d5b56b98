// Carries out a trace's upgrade campaign during a replay, as `upgrade run` would: it closes the hosts that
// the agenda chooses, has the controller drain them, keeps them down for the true durations and reopens them.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "formats/trace/trace_campaign.h"
#include "simulate/campaign/agenda.h"
#include "simulate/replay.h"

namespace berth {

// `berth` and `acela` have methods of their own. Any other policy gets the conventional one.
DurationMethod usual_upgrade_method(const PolicyInfo& policy);

class CampaignRun {
 public:
  // What the replay lends it.
  struct Stage {
    const Fleet& fleet;
    const History& history;
    Controller& controller;
    SimulatedPlatform& platform;
    EventSink emit;
    VisitSink log;  // May be empty.
  };

  CampaignRun(const TraceCampaign& campaign, DurationMethod method, const ReplaySettings& settings,
              Stage stage);

  // When `step` has work to do, which may be already. The controller has to step after it.
  Millis next() const;
  void step(Millis now);
  // Ends the host's visit or repair, if it has one.
  void host_fails(HostId host, Millis now);

  // Needs the result's timeline.
  void report(RunResult& result, Millis now);

 private:
  enum class Phase : std::uint8_t { kBooting, kDraining, kUpgrading, kChecking, kInRepair };

  struct Stay {
    Visit visit;
    Millis window_end = 0;
    Phase phase = Phase::kDraining;
    Millis since = 0;  // When the upgrade under way began.
    Millis until = 0;  // The phase's end. For a drain, how long it waits for VMs to end.
    // Indexes the trace's upgrades. The first may be under way.
    std::deque<std::size_t> upgrades_left;
    std::vector<std::string> skipped_types;
    int drains = 0;
    bool reboots = false;
    bool upgraded = false;
  };

  Millis due_at(const Stay& stay) const;
  // Returns whether the host is still down.
  bool advance(Stay& stay, Millis now);
  bool follow_drain(Stay& stay, Millis now);
  void submit_drain(Stay& stay, const Visit& planned, Millis now);
  void start_next_upgrade(Stay& stay, Millis now);
  void end_upgrade(Stay& stay, Millis now);
  Millis finish_ms(const Stay& stay, bool reboots) const;
  void reopen(const Stay& stay, Millis now);

  void release(Millis now);
  void plan(Millis now);
  void start_visit(Visit visit, Millis window_end, Millis now);
  Agenda::Absences absences() const;
  void log(Millis now, std::string_view event, HostId host) const;

  const TraceCampaign& campaign_;
  Stage stage_;
  Agenda agenda_;
  std::multimap<Millis, std::size_t> unreleased_;
  std::map<HostId, Stay> stays_;
  std::size_t window_ = 0;  // The one that is open, or the next.
  bool window_opened_ = false;
  Millis plan_at_ = -kNever;
  UpgradeResult result_;
  std::vector<Millis> completions_;
  std::vector<PolicyNote> overruns_;
  std::vector<PolicyNote> blockers_;  // As the latest schedule gave them.
};

}  // namespace berth
