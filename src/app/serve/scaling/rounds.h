// What the duty of scaling works with: real services or made-up ones.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/scale/service_loop.h"
#include "app/serve/duty.h"

namespace berth::serve {

class ServiceRounds {
 public:
  virtual ~ServiceRounds() = default;

  virtual const std::vector<ScaledService>& services() const = 0;
  // Starts whatever is due, and returns the rounds that have ended since the last call, oldest first.
  // The holds bind those under way too.
  virtual std::vector<ServiceNews> poll(const ScaleHolds& holds) = 0;
  // Lets the rounds go on that wait for their writes to be journalled.
  virtual void journal_writes(const WriteJournal& /*journal*/) {}
  // Until the next `poll`, the rounds under way change nothing.
  virtual void hold_still() {}
  // Any thread may ask.
  virtual std::string metrics_page() const = 0;
};

// The notices are written at most once in `real_pause_ms`, however fast the service's clock runs.
std::shared_ptr<ScalingDuty> scaling_duty(std::unique_ptr<ServiceRounds> rounds, Millis real_pause_ms);

}  // namespace berth::serve
