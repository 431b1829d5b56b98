// How long a live migration takes, and for how long it pauses its VM.
// The planner prices moves by this model, and the simulator plays them out by it.
#pragma once

#include <cstdint>

#include "fleet/specs.h"

namespace berth {

enum class CopyMode : std::uint8_t {
  kPreCopy,   // Copies in rounds while the VM runs, then pauses it for the rest.
  kPostCopy,  // Switches at once, and fetches pages on demand.
  kHybrid,    // Pre-copy for as long as the rounds shrink, then post-copy for the rest.
};

struct MigrationSettings {
  CopyMode mode = CopyMode::kPreCopy;
  Millis downtime_limit_ms = 300;  // Pre-copy ends once the rest can be sent in this time.
  int max_rounds = 30;
};

struct MigrationEstimate {
  Millis total_ms = 0;
  Millis downtime_ms = 0;
  Millis post_copy_ms = 0;  // The last part, in which losing either host loses the VM.
  int rounds = 0;
  bool converges = true;  // False when pre-copy has to pause the VM beyond the limit.
};

// The slower of the two links, and of their racks' uplinks if the move crosses racks.
double path_gbps(const HostSpec& from, const HostSpec& to);

// When the move gets `gbps` of the path.
MigrationEstimate estimate_migration(const VmSpec& vm, const HostSpec& from, const HostSpec& to,
                                     const MigrationSettings& settings, double gbps);

// When it has the path to itself.
inline MigrationEstimate estimate_migration(const VmSpec& vm, const HostSpec& from, const HostSpec& to,
                                            const MigrationSettings& settings) {
  return estimate_migration(vm, from, to, settings, path_gbps(from, to));
}

// One figure by which to compare moves: the time taken, and many times any pause that passes the limit.
Millis disturbance_ms(const MigrationEstimate& estimate);

}  // namespace berth
