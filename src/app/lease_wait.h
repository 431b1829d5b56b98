#pragma once

#include <functional>
#include <utility>

#include "base/blocked.h"
#include "store/lease.h"

namespace berth {

// Calls `wait` between tries, and gives up once that returns false. `on_busy` hears of the first refusal.
inline bool take_when_free(Lease& lease, const std::function<void(const Blocked&)>& on_busy,
                           const std::function<bool()>& wait) {
  for (bool told = false;;) {
    try {
      lease.take();
      return true;
    } catch (const Blocked& busy) {
      if (!std::exchange(told, true)) on_busy(busy);
    }
    if (!wait()) return false;
  }
}

}  // namespace berth
