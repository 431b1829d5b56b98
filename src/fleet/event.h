#pragma once

#include <cstdint>

#include "base/ids.h"
#include "base/units.h"

namespace berth {

enum class EventType : std::uint8_t {
  kPlace,
  kReject,
  kExit,
  kMigrateStart,
  kMigrateEnd,
  kMigrateAbort,
  kPowerOn,
  kPowerOff,
  // The rest are Berth's own bookkeeping and stay out of event logs.
  kBooted,
  kClose,
  kReserve,
  kRelease,
};

// One thing that happened. For a migration, `host` is the target; for an exit, the VM's host.
struct Event {
  Millis time = 0;
  EventType type = EventType::kPlace;
  VmId vm;
  HostId host;
  bool found_running = false;  // For a placement: the VM was already there, at an unknown age.

  bool operator==(const Event&) const = default;
  bool is_logged() const { return type <= EventType::kPowerOff; }
};

}  // namespace berth
