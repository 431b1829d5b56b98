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
  kPowerOff,  // It has stopped drawing power.
  kCrash,     // The VM went down with its host, and waits for another.
  kHostFail,
  kHostRepair,  // It is off, and can be powered on again.
  // The rest are Berth's own bookkeeping and stay out of event logs.
  kBooted,
  kShutdown,  // It has begun to power off.
  kHostWarn,  // It reports that it is failing, and takes no more VMs.
  kQueue,     // The request waits for room.
  kClose,
  kReserve,
  kRelease,
};

// One thing that happened. For a migration, `host` is the target; for an exit, the VM's host,
// or none if it was waiting to restart.
struct Event {
  Millis time = 0;
  EventType type = EventType::kPlace;
  VmId vm;
  HostId host;
  bool found_running = false;  // For a placement: the VM was already there, at an unknown age.

  bool operator==(const Event&) const = default;
  bool is_logged() const { return type <= EventType::kHostRepair; }
};

}  // namespace berth
