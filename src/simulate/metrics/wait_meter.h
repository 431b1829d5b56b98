// Adds up the time that requests wait for their answers.
#pragma once

#include "fleet/fleet.h"
#include "fleet/history.h"
#include "simulate/results.h"

namespace berth {

class WaitMeter {
 public:
  WaitMeter(const Fleet& fleet, const History& history) : fleet_(fleet), history_(history) {}

  // Call before the fleet and the history apply the event.
  void observe(const Event& event) {
    if (event.type != EventType::kPlace && event.type != EventType::kReject) return;
    if (!fleet_.is_waiting(event.vm) || history_.record(event.vm).ran) return;
    const Millis wait = event.time - history_.record(event.vm).first_seen;
    waited_ += wait > 0 ? 1 : 0;
    wait_s_ += to_seconds(wait);
    if (fleet_.spec(event.vm).profile().service == Service::kBatch) batch_hours_ += to_hours(wait);
  }

  double batch_hours() const { return batch_hours_; }

  void report(RunResult& result) const {
    result.waited = waited_;
    result.wait_s = wait_s_;
  }

 private:
  const Fleet& fleet_;
  const History& history_;
  std::size_t waited_ = 0;
  double wait_s_ = 0;
  double batch_hours_ = 0;
};

}  // namespace berth
