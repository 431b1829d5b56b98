// A cluster's one open proposal of upgrades, from its birth to its end.
#pragma once

#include <optional>
#include <string>

#include "app/serve/duty.h"
#include "app/serve/upgrades/calendar.h"
#include "app/serve/upgrades/standing.h"
#include "store/proposals.h"

namespace berth::serve {

inline bool is_automatic(const LoopSettings& settings) {
  return settings.of(Capability::kUpgrades) == Autonomy::kAuto;
}

class WindowPlan {
 public:
  // The one that an earlier owner left.
  static std::optional<WindowPlan> find_open(const ClusterShift& shift);
  // Absent where a person has turned that window down, and in `auto` until it opens.
  static std::optional<WindowPlan> propose(const ClusterShift& shift, const Calendar::Offer& offer);

  const PlanProposal& proposal() const { return proposal_; }
  const UpgradePermit& permit() const { return permit_; }
  bool is_approved(const LoopSettings& settings) const;

  // Learns of an approval or a dismissal.
  void reread(const Shift& shift);
  // Returns false if it has been dismissed meanwhile.
  bool begin(const Shift& shift);
  void wait(const Shift& shift, const std::string& why);
  // The list of pending upgrades has changed.
  void note_new_list() { has_new_list_ = true; }
  // Nothing of it can be done now.
  void note_stuck(Millis now) { stuck_since_ = std::min(stuck_since_, now); }
  void note_progress() { stuck_since_ = kNever; }

  // Ends it if its time has come. Without a calendar, the list of pending upgrades is unknown.
  void review(const Shift& shift, const CampaignStanding& standing, const std::optional<Calendar>& calendar);
  void end(const Shift& shift, const CampaignProgress& progress, const std::string& why);

 private:
  WindowPlan(PlanProposal proposal, UpgradePermit permit)
      : proposal_(std::move(proposal)), permit_(std::move(permit)) {}

  std::optional<std::string> outdated_by(const Calendar& calendar, Millis now) const;
  bool advance(const Shift& shift, PlanProposal::State state, const std::string& outcome);

  PlanProposal proposal_;
  UpgradePermit permit_;
  bool has_new_list_ = false;
  Millis stuck_since_ = kNever;
};

}  // namespace berth::serve
