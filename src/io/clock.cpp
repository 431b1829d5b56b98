#include "io/clock.h"

#include <chrono>
#include <thread>

namespace berth {

Millis wall_clock() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

void sleep_for(Millis duration) { std::this_thread::sleep_for(std::chrono::milliseconds(duration)); }

}  // namespace berth
