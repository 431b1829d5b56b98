// The one switch that stops every replica of the service from starting anything.
#pragma once

#include <optional>
#include <string>

#include "base/units.h"
#include "store/database.h"

namespace berth {

struct ServicePause {
  Millis since = 0;
  std::string by;
  std::string reason;
};

std::optional<ServicePause> current_pause(Database& records);
// Both are audited, unless they change nothing.
void pause_service(Database& records, const ServicePause& pause);
void resume_service(Database& records, const std::string& who, Millis now);

}  // namespace berth
