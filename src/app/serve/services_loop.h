// The loop for all the scaled services. It starts no thread.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "app/serve/estate.h"
#include "app/serve/station.h"

namespace berth::serve {

class ServicesLoop {
 public:
  // Through which other threads reach the duty's metrics. It holds null unless this replica has them.
  using Showcase = std::atomic<std::shared_ptr<const ScalingDuty>>;

  ServicesLoop(ServicesSource source, StatePlace state, Showcase& showcase, LoopContext context);
  ServicesLoop(const ServicesLoop&) = delete;
  ServicesLoop& operator=(const ServicesLoop&) = delete;
  ~ServicesLoop() { dismiss_duty(); }

  void step();

 private:
  void dismiss_duty();

  ServicesSource source_;
  StatePlace state_;
  Showcase& showcase_;
  std::optional<Database> records_;
  Station station_;
  std::shared_ptr<ScalingDuty> duty_;
};

}  // namespace berth::serve
