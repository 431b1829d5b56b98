// Stops, cold-moves and starts the VMs of a visit that cannot migrate live. One that cannot go to its
// target, or does not start there, is started where it was.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "control/upgrade/open_visit.h"

namespace berth {

class VisitOutages {
 public:
  VisitOutages(Worksite& site, OpenVisit& visit) : site_(site), visit_(visit) {}

  // Why one of them cannot be stopped or moved, as far as that can be told while they all run.
  std::optional<std::string> objection();
  // True once each is stopped, or runs on its target. It may cancel the visit.
  bool take_down();
  // True once none is down. It may fail the visit.
  bool bring_back();

 private:
  std::optional<std::string> own_objection(const OutageRecord& outage, const SnapshotVm& vm);
  void take_down(OutageRecord& outage);
  void ask_to_stop(OutageRecord& outage);
  void settle_shutdown(OutageRecord& outage);
  void move(OutageRecord& outage);
  void start(OutageRecord& outage);
  bool turn_back(OutageRecord& outage, const std::string& why);
  void give_up(const std::string& why);
  bool rests_on(const std::string& vm, const std::string& host);
  bool prepare_to_ask(const std::string& request);

  Worksite& site_;
  OpenVisit& visit_;
  std::map<std::string, Millis> last_asked_;   // By request.
  std::map<std::string, Millis> first_start_;  // By VM.
  std::set<std::string> turned_back_;
};

}  // namespace berth
