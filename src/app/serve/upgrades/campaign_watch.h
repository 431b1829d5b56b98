// Keeps the calendar, and what is known of the journal, up to date at little cost.
#pragma once

#include <optional>
#include <string>

#include "app/serve/upgrades/calendar.h"
#include "app/serve/upgrades/setup.h"
#include "app/serve/upgrades/standing.h"
#include "app/upgrade/planned_agenda.h"

namespace berth::serve {

class CampaignWatch {
 public:
  // Both must outlast it.
  CampaignWatch(LiveCluster& live, const UpgradeSetup& setup);
  CampaignWatch(const CampaignWatch&) = delete;
  CampaignWatch& operator=(const CampaignWatch&) = delete;

  // Both return whether it has changed. The first look at the list finds no change.
  bool check_list(Millis now);
  bool check_journal(const ClusterShift& shift);
  // Draws the calendar up and posts it, if it is an hour old or what it rests on has changed.
  void update_calendar(const ClusterShift& shift, const Snapshot& snapshot);
  // For a large fleet it takes seconds to draw up, so lesser news waits while this holds.
  bool is_calendar_new(Millis now) const;
  void remove_calendar(const ClusterShift& shift);
  // For changes that `check_journal` cannot see.
  void distrust_journal() { stamp_.clear(); }

  PlannedAgenda& agenda() { return agenda_; }
  const CampaignStanding& standing() const { return standing_; }
  const std::optional<Calendar>& calendar() const { return calendar_; }
  // Why there is none.
  const std::string& problem() const { return problem_; }

 private:
  Calendar draw_up(const Snapshot& snapshot, Millis now);
  void post_problem(const ClusterShift& shift, const std::string& problem);

  const UpgradeSetup& setup_;
  TimeZone zone_;
  std::vector<std::string> warnings_;  // Of the latest learning.
  PlannedAgenda agenda_;
  std::optional<std::string> edition_;
  std::string stamp_;
  CampaignStanding standing_;
  std::optional<Calendar> calendar_;
  std::string problem_;
  std::string hosts_out_;
  Millis learned_at_ = 0;
  Millis drawn_at_ = 0;
  Stretch current_;  // For how long the calendar holds.
};

}  // namespace berth::serve
