// A visit's dealings with the health gates.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "control/upgrade/open_visit.h"

namespace berth {

class VisitGates {
 public:
  VisitGates(Worksite& site, OpenVisit& visit) : site_(site), visit_(visit) {}

  // An objection is waited out for the gate's timeout, and then cancels or fails the visit.
  bool pass(Gate::Moment moment);
  // The first that a gate has now, which changes nothing.
  std::optional<std::string> objection(Gate::Moment moment);
  // The journal has each hold before the gate does.
  void hold();
  // Tries every gate, and returns the error of one that could not be reached.
  std::exception_ptr release();

  // After an error, the gate that could not tell. Empty if the error was no gate's.
  std::string take_culprit() { return std::exchange(asked_, ""); }

 private:
  std::optional<std::string> ask(Gate& gate, Gate::Moment moment);

  Worksite& site_;
  OpenVisit& visit_;
  std::string asked_;
};

}  // namespace berth
