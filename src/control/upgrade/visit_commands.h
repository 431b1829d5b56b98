// Runs a visit's upgrades and its reboot on the host, each at most once, and reads the versions back.
#pragma once

#include <optional>
#include <string>

#include "control/upgrade/visit_gates.h"

namespace berth {

class VisitCommands {
 public:
  VisitCommands(Worksite& site, OpenVisit& visit, VisitGates& gates)
      : site_(site), visit_(visit), gates_(gates) {}

  // Also finds out whether the commands could be started.
  void skip_present_versions();
  // The work of the stages of these names.
  void upgrade();
  void reboot();
  // False if a version is wrong, which fails the visit.
  bool read_back();

  // Null if no command may be running.
  const StepRecord* in_flight() const;
  void fail_if_overrun(const StepRecord& step);
  // Leaving such durations out would teach the predictions that nothing overruns.
  void follow_overrun();

 private:
  void begin(StepRecord& step);
  std::optional<std::string> follow(StepRecord& step);
  bool read_back(StepRecord& step);
  void await_boot();
  bool confirm_empty();
  HostJob job_of(const StepRecord& step) const { return {visit_.host, step.marker, step.type, step.version}; }
  std::string new_marker() const;

  Worksite& site_;
  OpenVisit& visit_;
  VisitGates& gates_;
  int false_starts_ = 0;
};

}  // namespace berth
