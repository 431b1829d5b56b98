// The deciding half of a replay's campaign: what is pending, how long it should take, and which hosts to
// visit now. It is told of a duration only once the upgrade has ended.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "decide/upgrade/schedule.h"
#include "formats/upgrade/duration_tables.h"
#include "formats/upgrade/pending_upgrades.h"
#include "predict/lifetime/learned_predictor.h"
#include "simulate/campaign/fleet_view.h"
#include "simulate/settings.h"

namespace berth {

class Agenda {
 public:
  // The hosts that the campaign has taken down, with when each should be back. kNever for one in repair.
  using Absences = std::map<HostId, Millis>;

  struct Due {
    // With the fleet's ids of VMs, and the keys that `add` was given for its upgrades.
    std::vector<Visit> visits;
    Millis next_start = kNever;  // Of the visits that are planned for later in the window.
    // The fewest moves that a host needed, of those that were passed over for lack of them.
    std::size_t moves_wanted = 0;
    // Absent if VMs or hosts were in transit, which passes.
    std::optional<std::vector<UpgradeBlocker>> blockers;
  };

  Agenda(const Fleet& fleet, const History& history, DurationMethod method, const ReplaySettings& settings,
         std::span<const PastUpgrade> past);

  const UpgradeSettings& settings() const { return scheduling_; }
  std::size_t pending() const { return pending_.size(); }
  bool is_pending(std::size_t key) const { return pending_.contains(key); }
  const Upgrade& upgrade(std::size_t key) const { return pending_.at(key).upgrade; }

  // `listed` must outlive the agenda.
  void add(std::size_t key, HostId host, const PendingUpgrade& listed);
  // Also drops what the upgrade subsumes.
  void finish(std::size_t key, Millis start, Millis now);

  // Learns from what has ended.
  void open_window(Stretch window, std::size_t max_down, Millis now);
  // Each of these throws an InputError that names a cycle of prerequisites.
  Due due(Millis now, const Absences& absences, std::size_t most_moves);
  // Another drain for a host that is being visited, which waits for no VM.
  std::optional<Visit> drain_again(HostId host, Millis now, Absences absences);

 private:
  struct Entry {
    const PendingUpgrade* listed = nullptr;
    Upgrade upgrade;
    bool estimated = false;
  };

  NamedFeatures features(const Entry& entry, Millis now) const;
  const Upgrade& estimated(Entry& entry, Millis now) const;
  Due schedule(const FleetView& view, Campaign campaign, std::span<const std::size_t> keys,
               const Absences& absences);

  const Fleet& fleet_;
  const History& history_;
  const ReplaySettings& replay_;
  DurationSettings learning_;
  UpgradeSettings scheduling_;
  DurationHistory runs_;
  DurationModel durations_;
  Millis learned_at_ = -kNever;
  LearnedPredictor lifetimes_;
  std::map<std::size_t, Entry> pending_;
  std::map<std::pair<HostId, std::string>, Millis> last_runs_;
  Stretch window_;
};

}  // namespace berth
