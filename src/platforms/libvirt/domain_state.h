// Where a domain stands on one host, and how far its migration has come.
#pragma once

#include <cstdint>
#include <optional>

#include "platforms/libvirt/api.h"

namespace berth::libvirt {

enum class Phase : std::uint8_t {
  kAbsent,
  kStopped,
  kRunning,
  kPaused,
  kMigrating,       // Paused on a target that is being filled, or on a source that is handing over.
  kPostCopy,        // On either side.
  kPostCopyBroken,  // On either side.
};

inline bool is_active(Phase phase) { return phase > Phase::kStopped; }
inline bool is_in_transit(Phase phase) { return phase >= Phase::kMigrating; }

// From a virDomainState and its reason.
Phase phase_of(std::int64_t state, std::int64_t reason);

struct DomainState {
  int state = 0;
  int reason = 0;

  Phase phase() const { return phase_of(state, reason); }
};

DomainState state_of(virDomain* domain);

// An outgoing migration. Its figures are zero until copying begins.
struct Transfer {
  std::int64_t total_bytes = 0;
  std::int64_t remaining_bytes = 0;
  std::int64_t round = 0;
  double sent_bytes_per_s = 0;
  double dirtied_bytes_per_s = 0;
};

// It waits for any other job on the domain, and on a migration's target that takes until the end.
std::optional<Transfer> transfer_of(virDomain* domain);

}  // namespace berth::libvirt
