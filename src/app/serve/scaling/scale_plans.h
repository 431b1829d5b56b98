// The open proposals to change a count, of which each service has at most one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/scale/service_loop.h"
#include "app/serve/duty.h"
#include "store/proposals.h"

namespace berth::serve {

class ScalePlans {
 public:
  // Takes over those that an earlier owner left, and ends the ones that have no place any more.
  ScalePlans(const Shift& shift, const std::vector<ScaledService>& services);

  // Learns of approvals and dismissals. Unless there is a `stop`, an approved change is marked as running.
  // Returns those that are.
  std::map<std::string, ScaleChange> take_approvals(const Shift& shift, const std::string& stop);
  // Ends the service's proposal if this round has settled or outdated it, and makes one if one is due.
  void review(const Shift& shift, const ServiceNews& news);
  bool has_pending() const;

 private:
  struct Plan {
    PlanProposal proposal;
    ScaleChange change;
  };

  static void advance(const Shift& shift, Plan& plan, PlanProposal::State state, const std::string& outcome);
  static void judge(const Shift& shift, Plan& plan, const ServiceNews& news);
  void propose(const Shift& shift, const ServiceNews& news);

  std::map<std::string, Plan> open_;
  std::map<std::string, Millis> proposed_at_;
};

}  // namespace berth::serve
