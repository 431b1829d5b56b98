#pragma once

#include <functional>
#include <optional>
#include <string>

#include "control/executor.h"

namespace berth {

struct ApplySettings {
  ExecutorSettings limits{.moves_per_cluster = 4, .shutdowns_at_once = 1};
  int max_failures = 3;  // After this many, nothing more is started.
  // A migration is aborted after this, or after three times its estimate if that is longer.
  Millis migration_timeout_ms = 30 * kMinute;
  // An action that cannot be asked about for this long is left unsettled.
  Millis lost_contact_ms = kMinute;
  Millis max_plan_age_ms = kDay;
  // The blackout window that covers a time, in words, if one does. Empty where there are none.
  std::function<std::optional<std::string>(Millis)> blackout_at;
};

}  // namespace berth
