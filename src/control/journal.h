#pragma once

#include <cstdint>
#include <string_view>

#include "fleet/plan.h"

namespace berth {

// Unique among all the actions that one executor was ever given.
using ActionId = Id<struct ActionTag>;

enum class ActionState : std::uint8_t {
  kWaiting,
  kRunning,
  kUnknown,  // It may or may not have happened. It is never retried before that is settled.
  kSucceeded,
  kFailed,
  kSkipped,
};

inline bool under_way(ActionState state) {
  return state == ActionState::kRunning || state == ActionState::kUnknown;
}
inline bool is_final(ActionState state) { return state >= ActionState::kSucceeded; }

// Hears of each change of an action's state before the executor acts on it. If it throws, the
// command is not issued. This base class keeps nothing, which is all that a replay needs.
class Journal {
 public:
  virtual ~Journal() = default;
  virtual void record(Millis /*time*/, ActionId /*id*/, const Action& /*action*/, ActionState /*state*/,
                      std::string_view /*detail*/) {}
};

}  // namespace berth
