// Takes one visit through its stages. It may be new, or left by a process that died.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "control/upgrade/visit_commands.h"
#include "control/upgrade/visit_outages.h"

namespace berth {

class VisitRun {
 public:
  // The visit must be in the site's record. One that is resumed has no drain, and plans its own.
  VisitRun(Worksite& site, NextVisit next);
  VisitRun(const VisitRun&) = delete;
  VisitRun& operator=(const VisitRun&) = delete;

  // Goes as far as it can without waiting.
  void step();
  void extend_window(Millis end);
  // Throws Blocked while a command still runs on the host, the host is down, or a gate objects.
  void clear_repair();

  const VisitRecord& record() const { return visit_; }
  // This process can take it no further.
  bool is_stuck() const { return stuck_; }
  // It is about to need room that no snapshot shows to be taken, or something is in doubt.
  bool holds_others_back() const;
  // Nothing is left to follow, not even a command that overran.
  bool is_over() const { return visit_.stage == Stage::kEnded && commands_.in_flight() == nullptr; }

 private:
  using Stage = VisitRecord::Stage;

  void advance();
  void bear(const RemoteError& error, bool platform);

  void wake();
  void admit();
  void drain();
  void hold();
  void stop_vms();
  void upgrade() { commands_.upgrade(); }
  void reboot() { commands_.reboot(); }
  void check();
  void restore();
  void soak();
  void sleep();
  void follow_overrun() { commands_.follow_overrun(); }

  std::optional<std::string> unapproved_move();
  void require_mended();
  void reopen();
  void submit(ActionType type, const char* reason, Millis estimate_ms = 0);
  HostState host_state() { return site_.state_of(visit_.host); }
  const HostSpec& host_spec() { return site_.view().hosts[site_.find_host(visit_.host)].spec; }
  bool waits_for_moves();
  bool shares_host() const;
  bool is_latest_visit() const;
  std::string with_trouble(const std::string& text) const;

  Worksite& site_;
  OpenVisit visit_;
  VisitGates gates_{site_, visit_};
  VisitOutages outages_{site_, visit_};
  VisitCommands commands_{site_, visit_, gates_};
  std::vector<NamedAction> drain_;
  std::set<std::string> awaited_;
  Millis next_look_ = 0;
  int evacuations_ = 0;
  bool versions_read_ = false;
  bool stuck_ = false;
};

}  // namespace berth
