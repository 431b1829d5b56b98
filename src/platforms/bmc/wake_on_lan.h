// Wake-on-LAN. Nothing answers its packet, so it confirms nothing.
#pragma once

#include <array>
#include <cstdint>

#include "formats/json/value.h"

namespace berth {

struct WakeTarget {
  std::array<std::uint8_t, 6> mac{};
  std::uint32_t broadcast = 0;  // An IPv4 address, in network order.
  std::uint16_t port = 0;
};

WakeTarget read_wake_target(const JsonValue& mac, const JsonValue& broadcast, const JsonValue& port);

// Throws a RemoteError if the packet cannot leave this machine.
void wake(const WakeTarget& target);

}  // namespace berth
