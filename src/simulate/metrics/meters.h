// Everything that a replay measures, behind one clock.
#pragma once

#include <vector>

#include "simulate/metrics/breach_meter.h"
#include "simulate/metrics/debt_meter.h"
#include "simulate/metrics/load_meter.h"
#include "simulate/metrics/packing_meter.h"
#include "simulate/metrics/wait_meter.h"

namespace berth {

class Meters {
 public:
  Meters(const Schedule& schedule, const Fleet& fleet, const History& history, const Demand& demand,
         const ReplaySettings& settings);

  // Accounts for the fleet having stayed as it is until `time`.
  void advance(Millis time);
  // Call before the fleet applies the event.
  void observe(const Event& event);
  LoadMeter& load() { return load_; }

  // Prices the service results that `result` already has.
  void report(RunResult& result) const;

 private:
  void elapse_to(Millis time);

  const Fleet& fleet_;
  const History& history_;
  Prices prices_;
  Millis now_;
  std::vector<Millis> interval_ends_;
  PackingMeter packing_;
  LoadMeter load_;
  WaitMeter wait_;
  DebtMeter debt_;
  BreachMeter breach_;
  std::size_t power_ons_ = 0;
  std::vector<TimelinePoint> timeline_;
};

}  // namespace berth
