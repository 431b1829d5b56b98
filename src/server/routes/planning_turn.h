#pragma once

#include <chrono>
#include <semaphore>

#include "server/route.h"

namespace berth::serve {

// Planning for a request copies the cluster and can take seconds, so only a few do so at once.
class PlanningTurn {
 public:
  PlanningTurn() {
    if (!turns().try_acquire_for(kPatience))
      throw HttpFailure(503, "too many plans are being made at once; try again");
  }
  PlanningTurn(const PlanningTurn&) = delete;
  PlanningTurn& operator=(const PlanningTurn&) = delete;
  ~PlanningTurn() { turns().release(); }

 private:
  static constexpr int kAtOnce = 2;
  static constexpr std::chrono::seconds kPatience{10};

  static std::counting_semaphore<kAtOnce>& turns() {
    static std::counting_semaphore<kAtOnce> semaphore(kAtOnce);
    return semaphore;
  }
};

}  // namespace berth::serve
