// Carries an upgrade campaign out: whenever a host could be started it plans again from fresh state, and
// it takes each visit through its stages. It never sleeps, reads only the clock that it is given, and
// keeps all that it needs to resume in its journal. For one thread at a time.
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "control/upgrade/visit_run.h"

namespace berth {

struct RolloutEnd {
  enum class Kind : std::uint8_t {
    kComplete,
    kResting,   // There is more to do at `until`, for a new Rollout. Others may act meanwhile.
    kBlocked,   // No window will do for what is left.
    kStopped,   // It was asked to, or the campaign is halted.
    kRemote,    // Something could not be found out.
    kHandOver,  // Only `host` is left, and Berth runs on it.
  };

  Kind kind = Kind::kComplete;
  std::string reason;
  std::vector<std::string> blockers;
  Millis until = 0;
  bool in_later_window = false;
  std::string host;
};

class Rollout {
 public:
  // Throws Blocked for a host to clear that is not in repair, or not yet mended.
  Rollout(RolloutParts parts, RolloutSettings settings, RolloutOptions options, CampaignRecord record);
  Rollout(const Rollout&) = delete;
  Rollout& operator=(const Rollout&) = delete;

  // One round of asking and starting. Returns how long to wait before the next.
  Millis tick();
  // Set once nothing is under way that can still be followed, and nothing will start now.
  const std::optional<RolloutEnd>& end() const { return end_; }

  // No visit and no command begins after this. Hosts that have had a command are seen through, and the
  // others are put back.
  void stop(const std::string& why) { site_.stop(why, false); }

 private:
  void bear(const std::function<void()>& work, std::optional<Millis>& silent_since);
  void extend_windows();
  RolloutEnd early_end() const;
  bool is_working() const;
  bool has_room_to_begin() const;
  std::optional<Millis> next_soak_end() const;

  void plan();
  Snapshot survey();
  Agenda agenda_at(const Snapshot& snapshot, Millis time, AgendaSource::Reach reach);
  std::set<std::string> set_aside(Millis time) const;
  std::optional<std::string> objection(const NextVisit& next, const Snapshot& snapshot) const;
  void begin(NextVisit next);
  RolloutEnd look_ahead(const Snapshot& snapshot, const Agenda& present);

  Worksite site_;
  std::list<VisitRun> runs_;
  std::optional<RolloutEnd> end_;
  std::set<std::string> snapshot_warnings_;
  Millis plan_at_ = 0;
  bool windows_extended_ = false;
  std::optional<Millis> moves_silent_since_;
  std::optional<Millis> planning_silent_since_;
};

}  // namespace berth
