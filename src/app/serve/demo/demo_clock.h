#pragma once

#include <atomic>
#include <chrono>
#include <cmath>
#include <optional>
#include <thread>

#include "app/serve/service_clock.h"

namespace berth::serve {

// At first it is virtual: only sleeping moves it on, and takes no time. Once released it runs by itself.
class DemoClock {
 public:
  explicit DemoClock(Millis start) : time_(start) {}

  // Before a second thread uses it.
  void release(double speed) {
    speed_ = speed;
    released_ = std::chrono::steady_clock::now();
  }

  Millis now() const {
    if (!released_) return time_;
    return time_ + std::llround(RealMillis(std::chrono::steady_clock::now() - *released_).count() * speed_);
  }

  void sleep(Millis duration) {
    if (released_) {
      std::this_thread::sleep_for(RealMillis(duration) / speed_);
    } else {
      time_ += duration;
    }
  }

  // It must outlive the result.
  ServiceClock for_service() {
    return {.now = [this] { return now(); },
            .sleep = [this](Millis duration) { sleep(duration); },
            .speed = speed_};
  }

 private:
  using RealMillis = std::chrono::duration<double, std::milli>;

  std::atomic<Millis> time_;
  std::optional<std::chrono::steady_clock::time_point> released_;
  double speed_ = 1;
};

}  // namespace berth::serve
