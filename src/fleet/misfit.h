#pragma once

#include <cstdint>
#include <string_view>

namespace berth {

// Why a host cannot take a VM.
enum class Misfit : std::uint8_t {
  kNone,
  kHostClosed,
  kHostFailed,
  kHostOff,
  kMissingTag,
  kWiderThanHost,
  kRule,
  kCpus,
  kMemory,
  kUsedMemory,
  kDevices,
  kHugepages,
  kDedicatedCpus,
  kNuma,
  kTopologyUnknown,  // It would fit, as far as is known.
  // A planner adds these, which depend on its settings.
  kHot,
  kUseUnknown,
};

// Completes "the host ...", or with `plural`, "the hosts ...".
std::string_view describe(Misfit reason, bool plural = false);

// A name for programs, such as "missing_tag".
std::string_view misfit_key(Misfit reason);

}  // namespace berth
