#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "decide/reserve/placement.h"

namespace berth::serve {

struct ReservationRequest {
  std::string id;  // The id or name that the VM will have.
  PlacementQuestion question;
  Millis hold_ms = kMinute;
};

// Only `fulfilled` ever changes, so threads may share it.
struct Reservation {
  std::int64_t number = 0;
  std::string id;
  Newcomer vm;
  std::size_t hosts_digest = 0;  // Of those that were to be chosen among.
  Placement placement;
  Millis expires = 0;
  // A look has shown the VM. It holds no room then, and only answers a repeated request.
  mutable std::atomic<bool> fulfilled = false;
};

}  // namespace berth::serve
